package diff

import (
	"cmp"
	"encoding/hex"
	"iter"
	"strconv"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/fields"
)

// SectionsOf yields the tick as version 1 of the step protocol prints it: the
// input, and then the whole state after each system.
func SectionsOf(r journal.Transition) iter.Seq[fields.Section] {
	return func(yield func(fields.Section) bool) {
		if !yield(fields.Section{Step: explain.StepStart, Fields: inputFields(r.Tick.Input)}) {
			return
		}
		c := newCursor(r)
		for i, name := range r.State.Schema.Steps {
			c.advanceTo(journal.FirstSystem + journal.Label(i)) // This process recorded it, so it is sound.
			if !yield(fields.Section{Step: name, Fields: r.State.Fields()}) {
				return
			}
		}
	}
}

// inputFields splits a long input, to keep lines short.
func inputFields(input []byte) fields.List {
	const chunk = 32
	return func(yield func(fields.Field) bool) {
		for offset := 0; offset == 0 || offset < len(input); offset += chunk {
			name := "input"
			if offset > 0 {
				name += "+" + strconv.Itoa(offset)
			}
			value := cmp.Or(hex.EncodeToString(input[offset:min(offset+chunk, len(input))]), "empty")
			if !yield(fields.Field{Path: fields.Named(name), Value: fields.Describe(value), Role: fields.Input}) {
				return
			}
		}
	}
}
