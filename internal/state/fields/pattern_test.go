package fields_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/state/fields"
)

func TestAMatcherAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	random := func(letters string) string {
		b := make([]byte, r.IntN(6))
		for i := range b {
			b[i] = letters[r.IntN(len(letters))]
		}
		return string(b)
	}
	for range 500 {
		var f fields.Filter
		for range r.IntN(3) {
			f.Only = append(f.Only, random("a[.**"))
		}
		for range r.IntN(3) {
			f.Ignore = append(f.Ignore, random("a[.*"))
		}
		m := fields.NewMatcher(f)
		for range 20 {
			name := random("a[.b")
			matches := func(p string) bool {
				isKind := fields.Named(name).Kind() == p && !strings.ContainsAny(p, "*[")
				return isKind || regexp.MustCompile("^"+strings.ReplaceAll(regexp.QuoteMeta(p), `\*`, ".*")+"$").MatchString(name)
			}
			want := (len(f.Only) == 0 || slices.ContainsFunc(f.Only, matches)) && !slices.ContainsFunc(f.Ignore, matches)
			if m.Keeps(fields.Named(name)) != want || (want && len(m.Kinds()) == 0 && !m.Start().After(name[:len(name)/2]).MayKeep()) {
				t.Fatalf("%q under %+v should give %t", name, f, want)
			}
		}
	}
}

func TestMissesSuggestNearNames(t *testing.T) {
	names := []string{"entity[3].Position.X", "entity[4].Position.X", `game.Owners["ann"].Gold`, "rng[dig].draws"}
	m := fields.NewMatcher(fields.Filter{Only: []string{"*.Postion", "*.Gold", "rng*"}, Ignore: []string{"*.draws", "*.gld"}})
	var list []fields.Field
	for _, name := range names {
		list = append(list, fields.Field{Path: fields.Named(name)})
		m.Keeps(fields.Named(name))
	}
	var got []string
	for _, miss := range m.Misses(slices.Values(list)) {
		got = append(got, miss.Pattern+" "+miss.Near[0])
	}
	if want := []string{"*.Postion *.Position.X", "rng* rng[dig].draws", "*.gld game.Owners[*].Gold"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
