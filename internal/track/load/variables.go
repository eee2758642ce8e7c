package load

import (
	"cmp"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/scan"
)

// placeInVariables places each block that lay in a package variable, or fails the load.
func (l *Loader) placeInVariables() {
	for block := 1; block < len(l.loaded) && l.Err == nil; block++ {
		origin, offset := l.hints.origin(block)
		if origin >= 0 || offset < 0 || l.loaded[block].inPlace {
			continue
		}
		var variable scan.Object
		if index, isListed := l.Listed.ByKey[scan.FirstListedOrigin-origin]; isListed {
			variable = l.Listed.Objects[index]
		} else if origin == scan.MetOrigin {
			variable, offset = l.Names.Variables.Get(offset), 0
		}
		if variable.Shape == nil {
			variable, offset = l.findListedLike(l.Listed, block)
		}
		if !l.placeIn(block, variable, offset) {
			l.Fail(fault.Invalid.Errorf("%s points into a package variable, which a load must not copy and this process cannot find; "+
				"list that variable in sim.Shared", l.graph.HolderName(block)))
		}
		l.loaded[block].isVariable = true
	}
}

// findListedLike is for a save from before the game listed a variable. It returns the one listed
// place that holds a block's values, apart from what they lead to, or the zero object.
func (l *Loader) findListedLike(listed *scan.ListedVariables, block int) (found scan.Object, offset int) {
	if l.graph.Blocks[block].Count == 0 {
		return scan.Object{}, 0
	}
	want, matches := l.graph.ShallowSum(graph.Place{Block: block}, l.graph.Blocks[block].Type), 0
	for index, object := range listed.Objects {
		if object.Shape == nil {
			continue
		}
		for place, t := range listed.Graph().ValuesOf(index, l.graph.Blocks[block].Type.Name) {
			if listed.Graph().ShallowSum(place, t) == want {
				found, offset = object, place.Offset
				matches++
			}
		}
	}
	if matches != 1 {
		return scan.Object{}, 0
	}
	return found, offset
}

// checkVariables comes after a load that has pointed to package variables. It fails
// unless those are as the save has them.
func (l *Loader) checkVariables() error {
	if err := l.ScanRoots(); err != nil || l.Image.Equal(&l.graph.Image) {
		return err
	}
	now, err := graph.Parse(l.Image)
	if err != nil {
		return err
	}
	var first fields.Path
	graph.Pair(l.graph, now).Differences(func(p fields.Pair) { first = cmp.Or(first, p.Path) })
	return fault.Invalid.Errorf("the save does not fit: %s lies in a package variable, which is otherwise here; "+
		"list that variable in sim.Shared if it never changes, and give it to sim.Track if it does", cmp.Or(first.String(), "a tracked value"))
}
