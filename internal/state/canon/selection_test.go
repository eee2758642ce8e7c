package canon_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/track"
	"github.com/laige-go/laige/internal/track/scan"
)

// The changes of a selection pass over equal tables, and must still be all that the full lists have.
func TestTheChangesOfTablesAreThoseOfTheirFields(t *testing.T) {
	type cell struct{ Height, Water int16 }
	type land struct {
		Inline [3][100]uint8
		Cells  []cell
		Rows   [][]int32
		Score  int
	}
	for _, filter := range []fields.Filter{{}, {Only: []string{"land.Score"}}, {Only: []string{"*.Water", "land.Rows[1]*"}}, {Ignore: []string{"land.Inline*"}}} {
		r := rand.New(rand.NewPCG(1, 2))
		l := &land{Cells: make([]cell, 2000), Rows: [][]int32{make([]int32, 50), make([]int32, 40)}}
		tracker, err := track.New([]scan.Root{{Name: "land", Pointer: reflect.ValueOf(l)}}, scan.Options{})
		if err != nil {
			t.Fatal(err)
		}
		schema := (&canon.Schema{Tracked: []string{"land"}}).Seal()
		look := func() *canon.State { return (&canon.State{Schema: schema, Regions: tracker.View()[:]}).Clone() }
		matcher := fields.NewMatcher(filter)
		selection := schema.Select(matcher)
		for range 40 {
			before := look()
			l.Score += r.IntN(2)
			l.Inline[r.IntN(3)][r.IntN(100)]++
			l.Cells[r.IntN(len(l.Cells))].Water++
			l.Cells = append(l.Cells[:len(l.Cells)-r.IntN(3)], cell{})
			l.Rows[0][r.IntN(40)]++
			slices.Reverse(l.Rows)
			after := look()
			var got, want []fields.Pair
			selection.Changes(before, after, func(p fields.Pair) { got = append(got, p) })
			fields.Changes(fields.Where(before.Fields(), matcher.Keeps), fields.Where(after.Fields(), matcher.Keeps), func(p fields.Pair) { want = append(want, p) })
			if !slices.Equal(got, want) {
				t.Fatalf("%+v: got %v, want %v", filter, got, want)
			}
		}
	}
}
