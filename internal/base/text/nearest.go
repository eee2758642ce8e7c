package text

import "strings"

// Nearest returns the index of the candidate that word most likely misspells,
// or -1 if none is close. Case, hyphens and underscores do not count.
func Nearest(word string, candidates []string) int {
	plain := strings.NewReplacer("_", "", "-", "", " ", "")
	word = plain.Replace(strings.ToLower(word))
	best := -1
	least := len(word)
	for i, candidate := range candidates {
		candidate = plain.Replace(strings.ToLower(candidate))
		// So long a word cannot be close, and its distance would be slow to find.
		if len(word) > 2*len(candidate) {
			continue
		}
		d := Distance(word, candidate)
		if len(word) >= 4 && strings.HasPrefix(candidate, word) {
			// A shortened name is close, however much it leaves out.
			d = min(d, 2)
		}
		// About a third of the letters may be wrong.
		if d < least && d <= (max(len(word), len(candidate))+2)/3 {
			best = i
			least = d
		}
	}
	return best
}

// Distance counts the single-byte edits that turn a into b.
func Distance(a, b string) int {
	// This is Levenshtein's table, one row at a time: row[j] is the distance
	// from the part of a read so far to b[:j].
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
