package track

import (
	"cmp"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/linked"
)

// During play, a game may come to point to a package variable, such as a sentinel error or a
// row of a table. A load must point to that very variable, because the game compares with it.
//
// The hints mark such a block. They cannot give its address: a save may come from anyone, and
// nothing would prove what type lies there. So a load finds the variable among those whose
// types it knows, which are the ones that the game has listed and the ones that this process
// has met in a world. It never writes to one.

// In place of one of Setup's objects, the origin of a block may be one of these.
const (
	// The origin's offset is then a key among the variables that have been met.
	metOrigin = -1

	// This number less a listed object's key stands for that object.
	firstListedOrigin = -2
)

// keyOf leaves room for the numbers above.
func keyOf(name string, number uint64) int { return int(xxh3.HashStringSeed(name, number) >> 34) }

// listedVariables are the objects that the values of sim.Shared lead to.
type listedVariables struct {
	objectSet

	// An object's key comes from its type, and from how many of that type precede it. So
	// it is the same on every target, and survives most changes of the list.
	keys  []int
	byKey map[int]int

	// graph has a block for each object.
	graph func() *graph.Graph
}

// listVariables scans what the game has listed.
func (t *Tracker) listVariables(values []any) error {
	t.listed = &listedVariables{byKey: map[int]int{}}
	if len(values) == 0 {
		return nil
	}
	sc, list := t.sideScanner(t.scanner.constLimit), listOf(t.scanner.planner, []Root{{Name: "sim.Shared", Pointer: reflect.ValueOf(&values)}})
	if err := sc.scanRoot(list, unsafe.Pointer(&values)); err != nil {
		return err
	}
	t.listed.objectSet = sc.objects()
	t.listed.graph = sync.OnceValue(func() *graph.Graph {
		g, _ := graph.Parse(sc.image) // A scanner has made it, so it is sound.
		return g
	})
	counts := map[string]uint64{}
	for index, object := range t.listed.objects {
		var key int
		if object.shape != nil {
			key = keyOf(object.shape.image.Name, counts[object.shape.image.Name])
			counts[object.shape.image.Name]++
			t.listed.byKey[key] = index
		}
		t.listed.keys = append(t.listed.keys, key)
	}
	return nil
}

// metVariables are those that the worlds of one game have pointed to, without listing them.
type metVariables struct {
	mu    sync.Mutex
	byKey map[int]setupObject

	// fields names those that led to them, as Type.Field.
	fields []string
}

// add returns the key of a span that lies in a variable.
func (m *metVariables) add(sc *scanner, sp *span, id uint64) (key int) {
	key = keyOf(sp.shape.image.Name, id)
	m.mu.Lock()
	defer m.mu.Unlock()
	if known, ok := m.byKey[key]; ok && known.identity == sp.identity && known.count >= sp.count {
		return key
	}
	if m.byKey == nil {
		m.byKey = map[int]setupObject{}
	}
	m.byKey[key] = setupObject{sp.run, sp.identity}
	if field := sc.fieldLeadingTo(sp); !slices.Contains(m.fields, field) {
		m.fields = append(m.fields, field)
	}
	return key
}

func (m *metVariables) get(key int) setupObject {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.byKey[key]
}

// Unlisted names the fields, as Type.Field, that have led into a package variable which a new
// process could not find. It covers the saves and snapshots of all this game's worlds.
func (t *Tracker) Unlisted() []string {
	met := &t.scanner.names.variables
	met.mu.Lock()
	defer met.mu.Unlock()
	return slices.Sorted(slices.Values(met.fields))
}

func (sc *scanner) fieldLeadingTo(sp *span) string {
	return Refusal{Path: sc.pathTo(sp.parent, sp.slot), owners: sc.ownersOf(sp.parent, sp.slot)}.Field()
}

// variableOrigin returns the origin of a span that Setup did not make, if it lies in a package variable.
func (t *Tracker) variableOrigin(sp *span, finder *linked.Finder) (object, offset int, ok bool) {
	if index, offset, ok := t.listed.locate(setupObject{sp.run, sp.identity}); ok {
		return firstListedOrigin - t.listed.keys[index], offset, true
	}
	if id, ok := finder.Find(sp.identity); ok && !sp.isFiltered {
		return metOrigin, t.scanner.names.variables.add(&t.scanner, sp, id), true
	}
	return 0, 0, false
}

// isVariable reports whether an object of the world belongs to a package variable that Setup does not lead to.
func (t *Tracker) isVariable(object setupObject) bool {
	if _, _, ok := t.setup.locate(object); ok {
		return false
	}
	finder := linked.NewFinder()
	_, isFound := finder.Find(object.identity)
	_, _, isListed := t.listed.locate(object)
	return isFound || isListed
}

// placeInVariables places each block that lay in a package variable, or fails the load.
func (l *loader) placeInVariables(t *Tracker) {
	for block := 1; block < len(l.loaded) && l.err == nil; block++ {
		origin, offset := l.hints.origin(block)
		if origin >= 0 || offset < 0 || l.loaded[block].inPlace {
			continue
		}
		var variable setupObject
		if index, isListed := t.listed.byKey[firstListedOrigin-origin]; isListed {
			variable = t.listed.objects[index]
		} else if origin == metOrigin {
			variable, offset = l.names.variables.get(offset), 0
		}
		if variable.shape == nil {
			variable, offset = l.findListedLike(t.listed, block)
		}
		if !l.placeIn(block, variable, offset) {
			l.fail(fault.Invalid.Errorf("%s points into a package variable, which a load must not copy and this process cannot find; "+
				"list that variable in sim.Shared", l.graph.HolderName(block)))
		}
		l.loaded[block].isVariable = true
	}
}

// findListedLike is for a save from before the game listed a variable. It returns the one listed
// place that holds a block's values, apart from what they lead to, or the zero object.
func (l *loader) findListedLike(listed *listedVariables, block int) (found setupObject, offset int) {
	if l.graph.Blocks[block].Count == 0 {
		return setupObject{}, 0
	}
	want, matches := l.graph.ShallowSum(graph.Place{Block: block}, l.graph.Blocks[block].Type), 0
	for index, object := range listed.objects {
		if object.shape == nil {
			continue
		}
		for place, t := range listed.graph().ValuesOf(index, l.graph.Blocks[block].Type.Name) {
			if listed.graph().ShallowSum(place, t) == want {
				found, offset = object, place.Offset
				matches++
			}
		}
	}
	if matches != 1 {
		return setupObject{}, 0
	}
	return found, offset
}

// checkVariables comes after a load that has pointed to package variables. It fails
// unless those are as the save has them.
func (l *loader) checkVariables(t *Tracker) error {
	if err := l.scan(t.rootList, unsafe.Pointer(unsafe.SliceData(t.pointers))); err != nil || l.image.Equal(&l.graph.Image) {
		return err
	}
	now, err := graph.Parse(l.image)
	if err != nil {
		return err
	}
	var first fields.Path
	graph.Pair(l.graph, now).Differences(func(p fields.Pair) { first = cmp.Or(first, p.Path) })
	return fault.Invalid.Errorf("the save does not fit: %s lies in a package variable, which is otherwise here; "+
		"list that variable in sim.Shared if it never changes, and give it to sim.Track if it does", cmp.Or(first.String(), "a tracked value"))
}
