package load

import (
	"reflect"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A keptValue is what an interface, or a list of them, holds now of skipped values.
// No save has those, so a load puts them back in the slot that takes its place.
type keptValue struct {
	slot, value reflect.Value
}

// findSkipped returns the skipped values that a load would otherwise drop.
func (l *Loader) findSkipped() (kept []keptValue) {
	for block := 1; block < len(l.loaded) && l.SkipsTypes; block++ {
		b := &l.loaded[block]
		if l.graph.Blocks[block].Role != graph.Memory || b.Shape.Image.Kind == graph.Interface {
			continue
		}
		for i := 0; i < b.Count && len(b.Shape.RefOps) > 0; i++ {
			to := b.Shape.At(b.identity, i)
			from := to
			if !b.inPlace {
				from = l.counterpart(block, i)
			}
			shape.Run{Shape: b.Shape, Count: 1}.EachRef(0, func(o *shape.Op, offset int) {
				if from == nil {
					return
				}
				if value := l.SkippedAt(o, unsafe.Add(from, offset)); value.IsValid() {
					kept = append(kept, keptValue{o.Shape.Value(unsafe.Add(to, offset)), value})
				}
			})
		}
	}
	return kept
}

// putBack comes after the load has filled the slot.
func (k keptValue) putBack() {
	switch {
	case k.slot.Kind() == reflect.Slice:
		n := k.slot.Len()
		k.slot.Set(reflect.AppendSlice(k.slot.Slice3(0, n, n), k.value))
	case k.slot.IsNil():
		k.slot.Set(k.value)
	}
}
