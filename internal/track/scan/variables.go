package scan

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/zeebo/xxh3"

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
	MetOrigin = -1

	// This number less a listed object's key stands for that object.
	FirstListedOrigin = -2
)

// keyOf leaves room for the numbers above.
func keyOf(name string, number uint64) int { return int(xxh3.HashStringSeed(name, number) >> 34) }

// ListedVariables are the objects that the values of sim.Shared lead to.
type ListedVariables struct {
	objectSet

	// An object's key comes from its type, and from how many of that type precede it. So
	// it is the same on every target, and survives most changes of the list.
	keys  []int
	ByKey map[int]int

	// Graph has a block for each object.
	Graph func() *graph.Graph
}

// metVariables are those that the worlds of one game have pointed to, without listing them.
type metVariables struct {
	mu    sync.Mutex
	byKey map[int]Object

	// fields names those that led to them, as Type.Field.
	fields []string
}

// add returns the key of a span that lies in a variable.
func (m *metVariables) add(sc *scanner, sp *Span, id uint64) (key int) {
	key = keyOf(sp.Shape.Image.Name, id)
	m.mu.Lock()
	defer m.mu.Unlock()
	if known, ok := m.byKey[key]; ok && known.Identity == sp.Identity && known.Count >= sp.Count {
		return key
	}
	if m.byKey == nil {
		m.byKey = map[int]Object{}
	}
	m.byKey[key] = Object{sp.Run, sp.Identity}
	if field := sc.FieldLeadingTo(sp); !slices.Contains(m.fields, field) {
		m.fields = append(m.fields, field)
	}
	return key
}

func (m *metVariables) Get(key int) Object {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.byKey[key]
}

func (sc *scanner) FieldLeadingTo(sp *Span) string {
	return Refusal{Path: sc.pathTo(sp.Parent, sp.slot), owners: sc.ownersOf(sp.Parent, sp.slot)}.Field()
}

// listVariables scans what the game has listed.
func (v *Values) listVariables(values []any) error {
	v.Listed = &ListedVariables{ByKey: map[int]int{}}
	if len(values) == 0 {
		return nil
	}
	sc, list := v.sideScanner(v.constLimit), listOf(v.planner, []Root{{Name: "sim.Shared", Pointer: reflect.ValueOf(&values)}})
	if err := sc.scanRoot(list, unsafe.Pointer(&values)); err != nil {
		return err
	}
	v.Listed.objectSet = sc.objects()
	v.Listed.Graph = sync.OnceValue(func() *graph.Graph {
		g, _ := graph.Parse(sc.Image) // A scanner has made it, so it is sound.
		return g
	})
	counts := map[string]uint64{}
	for index, object := range v.Listed.Objects {
		var key int
		if object.Shape != nil {
			key = keyOf(object.Shape.Image.Name, counts[object.Shape.Image.Name])
			counts[object.Shape.Image.Name]++
			v.Listed.ByKey[key] = index
		}
		v.Listed.keys = append(v.Listed.keys, key)
	}
	return nil
}

// Unlisted names the fields, as Type.Field, that have led into a package variable which a new
// process could not find. It covers the saves and snapshots of all this game's worlds.
func (v *Values) Unlisted() []string {
	met := &v.Names.Variables
	met.mu.Lock()
	defer met.mu.Unlock()
	return slices.Sorted(slices.Values(met.fields))
}

// variableOrigin returns the origin of a span that Setup did not make, if it lies in a package variable.
func (v *Values) variableOrigin(sp *Span, finder *linked.Finder) (object, offset int, ok bool) {
	if index, offset, ok := v.Listed.Locate(Object{sp.Run, sp.Identity}); ok {
		return FirstListedOrigin - v.Listed.keys[index], offset, true
	}
	if id, ok := finder.Find(sp.Identity); ok && !sp.IsFiltered {
		return MetOrigin, v.Names.Variables.add(&v.scanner, sp, id), true
	}
	return 0, 0, false
}

// IsVariable reports whether an object of the world belongs to a package variable that Setup does not lead to.
func (v *Values) IsVariable(object Object) bool {
	if _, _, ok := v.Setup.Locate(object); ok {
		return false
	}
	finder := linked.NewFinder()
	_, isFound := finder.Find(object.Identity)
	_, _, isListed := v.Listed.Locate(object)
	return isFound || isListed
}
