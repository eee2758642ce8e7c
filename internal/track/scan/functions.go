package scan

import (
	"reflect"
	"unsafe"

	"github.com/laige-go/laige/internal/track/shape"
)

// A SavedFunction is what one function was at some moment.
type SavedFunction struct {
	Shape *shape.Shape
	ID    uint64

	// Value is a copy of it, and slot is where it lay. One in a map or an
	// interface has no slot.
	Value reflect.Value
	Slot  unsafe.Pointer

	// It lay Offset bytes into a run of owners, which is a block of that moment's image.
	Owner         *shape.Shape
	Block, Offset int
}

// AppendFunctions appends the functions of a span that is a block, with copies in an arena.
func (sp *Span) AppendFunctions(list []SavedFunction, block int, copies *shape.Arena) []SavedFunction {
	sp.EachHintOp(shape.Extent{}, func(o *shape.Op, offset shape.Extent) {
		if o.Kind == shape.OpFunction {
			f := saveFunction(o.Shape, unsafe.Add(sp.Start, offset.Memory), copies)
			f.Owner, f.Block, f.Offset = sp.Shape, block, offset.Memory
			list = append(list, f)
		}
	})
	return list
}

func saveFunction(s *shape.Shape, slot unsafe.Pointer, copies *shape.Arena) SavedFunction {
	_, values, i := copies.Take(shape.Run{Shape: s, Count: 1})
	value := values.Index(i)
	value.Set(s.Value(slot))
	return SavedFunction{Shape: s, ID: shape.FunctionID(s, slot), Value: value, Slot: slot}
}

func (f *SavedFunction) HasChanged() bool { return shape.FunctionID(f.Shape, f.Slot) != f.ID }
