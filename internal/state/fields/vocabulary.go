package fields

import (
	"regexp"
	"slices"
	"strings"
)

// A Vocabulary has all the words from which the names of a game's fields can be made.
type Vocabulary struct {
	// Roots are the words that a name can start with. Members has the fields of structs, as Type.Field.
	Roots, Members []string
}

var (
	// firstWord matches a whole word at the start of a pattern, and laterWord one that follows a dot.
	firstWord = regexp.MustCompile(`^([\pL\pN_-]+)(?:[.[]|$)`)
	laterWord = regexp.MustCompile(`^([\pL_][\pL\pN_]*)(?:[[{]|$)`)
)

// Impossible returns those of some patterns that have a word which no name or kind has in that place.
func (v Vocabulary) Impossible(patterns []string) []string {
	isMember := map[string]bool{}
	for _, member := range v.Members {
		_, field, _ := strings.Cut(member, ".")
		isMember[field] = true
	}
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool {
		if slices.Contains(v.Members, pattern) {
			return true
		}
		if word := firstWord.FindStringSubmatch(pattern); word != nil && !slices.Contains(v.Roots, word[1]) {
			return false
		}
		// Any text may be a key.
		known, _, _ := strings.Cut(index.ReplaceAllString(strings.ReplaceAll(pattern, "[*]", ""), ""), "[")
		return !slices.ContainsFunc(strings.Split(known, ".")[1:], func(part string) bool {
			word := laterWord.FindStringSubmatch(part)
			return word != nil && !isMember[word[1]]
		})
	})
}
