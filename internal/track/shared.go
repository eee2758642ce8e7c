package track

import (
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
)

// This file finds the objects that all worlds share, and that a game first points
// to during play, such as a package's table of unit kinds. Two worlds show
// all of those, also the ones that package linked cannot find.

// maxLater bounds the objects that an audit keeps from being collected.
const maxLater = 1 << 20

// NoteLater remembers the objects of the latest look that Setup's image lacks.
func (a *Audit) NoteLater() {
	if a.later == nil {
		a.later = map[unsafe.Pointer]bool{}
		for _, b := range a.start.blocks {
			a.later[b.identity] = false
		}
	}
	sc := &a.Latest.scanner
	for _, index := range sc.blocks {
		sp := &sc.spans[index]
		if _, isKnown := a.later[sp.identity]; !isKnown && sp.identity != nil && len(a.later) < maxLater {
			a.later[sp.identity] = true
		}
	}
}

// SharedWith adds to a list the fields, as Type.Field, that lead to one of another world's later objects.
func (a *Audit) SharedWith(other *Audit, found []string) []string {
	sc := &a.Latest.scanner
	for _, index := range sc.blocks {
		sp := &sc.spans[index]
		holder := &sc.spans[sp.parent]
		for holder.role == graph.Box {
			holder = &sc.spans[holder.parent]
		}
		if !other.later[sp.identity] || other.later[holder.identity] {
			continue
		}
		_, _, isListed := a.Latest.listed.locate(setupObject{sp.run, sp.identity})
		if field := sc.fieldLeadingTo(sp); !isListed && !slices.Contains(found, field) {
			found = append(found, field)
		}
	}
	return found
}
