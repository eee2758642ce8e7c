package load

import (
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// constAt returns what a reference of a shape holds, if it leads to a constant.
func (l *Loader) constAt(p graph.Place, ref graph.Ref, s *shape.Shape) unsafe.Pointer {
	if index := -(ref.Block + 1); index < len(l.Constants.Objects) {
		object := l.Constants.Objects[index]
		if object.Shape.MapType != nil && object.Shape == s.Elem {
			return object.Identity
		}
		if found, ok := object.Find(shape.Run{Shape: s.Elem, Count: ref.Len}, ref.Offset, shape.InImage); ok && object.Shape.MapType == nil {
			return unsafe.Add(object.Identity, found.Memory)
		}
	}
	l.Fail(fault.Invalid.Errorf("the save does not fit: %s leads to a constant that this world lacks; load it with the data that made it", l.graph.NameAt(p, nil)))
	return nil
}

// checkConstants refuses a load that would change a digest.
func (l *Loader) checkConstants(changed []int) error {
	for _, g := range l.Constants.Groups {
		if slices.ContainsFunc(changed, func(block int) bool { return l.loaded[block].identity == unsafe.Pointer(&g.Digest) }) {
			return fault.Invalid.Errorf("the save does not fit: %s had other contents; load it with the data that made it", g.Name)
		}
	}
	return nil
}
