package track

import (
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/scan"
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
		for _, b := range a.start.Blocks {
			a.later[b.Identity] = false
		}
	}
	v := a.Latest
	for _, index := range v.Blocks {
		sp := &v.Spans[index]
		if _, isKnown := a.later[sp.Identity]; !isKnown && sp.Identity != nil && len(a.later) < maxLater {
			a.later[sp.Identity] = true
		}
	}
}

// SharedWith adds to a list the fields, as Type.Field, that lead to one of another world's later objects.
func (a *Audit) SharedWith(other *Audit, found []string) []string {
	v := a.Latest
	for _, index := range v.Blocks {
		sp := &v.Spans[index]
		holder := &v.Spans[sp.Parent]
		for holder.Role == graph.Box {
			holder = &v.Spans[holder.Parent]
		}
		if !other.later[sp.Identity] || other.later[holder.Identity] {
			continue
		}
		_, _, isListed := a.Latest.Listed.Locate(scan.Object{Run: sp.Run, Identity: sp.Identity})
		if field := v.FieldLeadingTo(sp); !isListed && !slices.Contains(found, field) {
			found = append(found, field)
		}
	}
	return found
}
