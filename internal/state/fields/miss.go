package fields

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
)

// A Miss is a pattern that matches no field, with some that would.
type Miss struct {
	Pattern string   `json:"pattern"`
	Near    []string `json:"near"`
}

// Misses returns the patterns that have been of no use, with suggestions from a list.
func (m *Matcher) Misses(list List) (misses []Miss) {
	var families []string
	for _, p := range m.Unused() {
		if families == nil {
			families = familiesOf(list)
		}
		misses = append(misses, Miss{p, nearest(p, families)})
	}
	return misses
}

// RefuseMisses returns an error for the first of some misses, or nil if there is none.
func RefuseMisses(misses []Miss) error {
	if len(misses) == 0 {
		return nil
	}
	advice := "a pattern must match a whole name"
	if near := misses[0].Near; len(near) > 0 {
		advice = "the nearest are " + strings.Join(near, ", ")
	}
	return fault.Invalid.Errorf("the pattern %q matches no field, or leaves none; %s", misses[0].Pattern, advice)
}

var index = regexp.MustCompile(`\[(?:\d+|".*?")\]`)

// familiesOf returns the names with a star for each index, and their kinds.
func familiesOf(list List) (families []string) {
	const maxFamilies = 50_000
	seen, isListed := map[string]bool{}, map[string]bool{}
	for f := range list {
		name := f.Path.String()
		// Most names differ from an earlier one only in their digits, which is quick to see.
		key := strings.Map(func(c rune) rune {
			if '0' <= c && c <= '9' {
				return -1
			}
			return c
		}, name)
		if seen[key] {
			continue
		}
		seen[key] = true
		family := strings.Replace(index.ReplaceAllString(name, "[*]"), "entity[*]", "*", 1)
		for _, name := range []string{family, f.Path.Kind()} {
			if !isListed[name] && (name == family || f.Path.Owner() != "") {
				isListed[name] = true
				families = append(families, name)
			}
		}
		if len(families) >= maxFamilies {
			break
		}
	}
	return families
}

// nearest ranks families by how well they spell each word of a pattern.
func nearest(pattern string, families []string) []string {
	words := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s), func(c rune) bool { return strings.ContainsRune(`*.[]"0123456789`, c) })
	}
	costs := map[string]int{}
	for _, family := range families {
		// A kind is offered for a kind, and a name for a name.
		if mayBeKind(family) != mayBeKind(pattern) {
			costs[family] = 1
		}
		for _, word := range words(pattern) {
			least := len(word)
			for _, other := range words(family) {
				least = min(least, text.Distance(word[:min(len(word), 64)], other))
			}
			costs[family] += least
		}
	}
	ranked := slices.SortedStableFunc(slices.Values(families), func(a, b string) int { return cmp.Compare(costs[a], costs[b]) })
	ranked = slices.DeleteFunc(slices.Clone(ranked), func(family string) bool { return costs[family] > costs[ranked[0]]+1 })
	return ranked[:min(len(ranked), 3)]
}
