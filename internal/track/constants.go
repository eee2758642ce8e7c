package track

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
)

// A game's assets and rules are often most of what it leads to, and never change.
// A Const rule freezes them when Setup ends. They are scanned once, and the image has
// only a digest of that scan, as one more root. A reference to one of them is its number.

// constants are the frozen objects of one world.
type constants struct {
	// The number of an object is its index plus 1.
	objects   []setupObject
	byAddress []item
	maps      map[unsafe.Pointer]int

	// mayHold marks, by id, the shapes that lie in some object. It spares other references the search.
	mayHold []bool

	groups []*constGroup

	// isMet marks the objects to which a scan of the state has led. names has those that were asked for.
	isMet []bool
	names []string
}

// A constGroup is what one rule has frozen through fields of one type.
type constGroup struct {
	rule Rule

	// name is the path of the first such field, and slot is where that lay.
	name string
	slot unsafe.Pointer

	// values points to a slice, with what each of the fields held. holders has their paths.
	values  reflect.Value
	holders []string

	// spans are those of the first scan, and spanOf has the index of each frozen object's.
	spans  []span
	spanOf []int32

	// first is how many objects were frozen before. sums has a hash of each block of the group's image.
	first int
	sums  []uint64
	size  int

	digest string
}

// constSuffix ends the name of the root that holds a digest.
const constSuffix = ".(const)"

// find returns the reference to a run, if that lies in one of the first so many objects.
func (c *constants) find(start unsafe.Pointer, r run, limit int) (ref uint64, ok bool) {
	if limit == 0 || r.shape.id >= len(c.mayHold) || !c.mayHold[r.shape.id] || r.count == 0 {
		return 0, false
	}
	return c.search(start, r, limit)
}

func (c *constants) search(start unsafe.Pointer, r run, limit int) (ref uint64, ok bool) {
	i := lastAtOrBefore(c.byAddress, uintptr(start))
	if i < 0 || int(c.byAddress[i].index) >= limit {
		return 0, false
	}
	index := int(c.byAddress[i].index)
	object := c.objects[index]
	distance := uintptr(start) - uintptr(object.identity)
	if distance >= uintptr(object.size().memory) {
		return 0, false
	}
	offset, ok := object.find(r, int(distance), inMemory)
	return constRef(index, offset.image), ok
}

func (c *constants) findMap(identity unsafe.Pointer, limit int) (ref uint64, ok bool) {
	index, ok := c.maps[identity]
	return constRef(index, 0), ok && index < limit
}

func constRef(index, offset int) uint64 { return uint64(uint32(-index-1)) | uint64(offset)<<32 }

func (sc *scanner) constTarget(ref uint64) int32 {
	sc.constants.isMet[^int32(ref)] = true
	sc.constRefs = append(sc.constRefs, ref)
	return firstConstTarget - int32(len(sc.constRefs)-1)
}

// freeze makes constants of what the latest scan has met behind the fields of Const rules.
func (t *Tracker) freeze() error {
	c := t.scanner.constants
	c.groups = t.scanner.constGroups()
	for _, g := range c.groups {
		g.first = len(c.objects)
		sc, err := t.scanGroup(g)
		if err != nil {
			return err
		}
		g.sums = sc.blockSums()
		g.size = len(sc.image[graph.Data]) + len(sc.image[graph.Text])
		g.digest = fmt.Sprintf("%016x", xxh3.HashSeed(sc.image[graph.Types], sumOf(g.sums)))
		c.add(g, sc)
		if slices.ContainsFunc(append(slices.Clip(t.pointers), g.slot), func(p unsafe.Pointer) bool { return c.hasSince(g.first, p) }) {
			return fault.Invalid.Errorf("%v would freeze the game itself, because %s leads back to it; skip the field that does so, or choose another", g.rule, g.name)
		}
		t.roots = append(t.roots, Root{Name: asWord(g.name + constSuffix), Pointer: reflect.ValueOf(&g.digest)})
	}
	t.scanner.constLimit = len(c.objects)
	return nil
}

// constGroups gathers the values of the fields that have Const rules.
func (sc *scanner) constGroups() (groups []*constGroup) {
	var gather func(index int32, r run, start unsafe.Pointer)
	gather = func(index int32, r run, start unsafe.Pointer) {
		for i := 0; i < r.count && r.shape.hasConst; i++ {
			value := r.shape.at(start, i)
			if r.shape.image.Kind == graph.Array {
				gather(index, run{r.shape.elem, r.shape.image.Len}, value)
			}
			for _, f := range r.shape.fields {
				slot := unsafe.Add(value, f.offset.memory)
				if f.constRule == (Rule{}) {
					gather(index, run{f.shape, 1}, slot)
					continue
				}
				list := reflect.SliceOf(f.shape.goType)
				at := slices.IndexFunc(groups, func(g *constGroup) bool { return g.rule == f.constRule && g.values.Elem().Type() == list })
				if at < 0 {
					at = len(groups)
					groups = append(groups, &constGroup{rule: f.constRule, name: sc.pathTo(index, slot), slot: slot, values: reflect.New(list)})
				}
				values := groups[at].values.Elem()
				values.Set(reflect.Append(values, f.shape.value(slot)))
				groups[at].holders = append(groups[at].holders, sc.pathTo(index, slot))
			}
		}
	}
	for _, index := range sc.blocks {
		sp := &sc.spans[index]
		for i := 0; i < sp.count && sp.shape.hasConst; i++ {
			gather(index, run{sp.shape, 1}, sc.element(sp, i))
		}
	}
	return groups
}

// scanGroup scans what a group's fields led to, as far as earlier groups have not.
func (t *Tracker) scanGroup(g *constGroup) (*scanner, error) {
	sc, list := t.sideScanner(g.first), listOf(t.scanner.planner, []Root{{Name: g.name, Pointer: g.values}})
	if len(list.fields[0].shape.elem.elem.refOps) == 0 {
		return nil, fault.Invalid.Errorf("%v has nothing to freeze, because %s holds no pointer, slice, map or interface; put its value behind a pointer", g.rule, g.name)
	}
	return sc, sc.scanRoot(list, g.values.UnsafePointer())
}

// sideScanner returns a scanner for other values than the roots, which stops at the first so many constants.
func (t *Tracker) sideScanner(constLimit int) *scanner {
	own := &t.scanner
	return &scanner{
		planner: own.planner, known: own.known, names: own.names, reserved: own.reserved, boxed: own.boxed, boxedPointers: own.boxedPointers,
		constants: own.constants, constLimit: constLimit, skipping: skipping{skipsTypes: own.skipsTypes, isSkipped: own.isSkipped},
	}
}

// scanRoot is scan for a list of one root.
func (sc *scanner) scanRoot(list *shape, pointer unsafe.Pointer) error {
	if err := sc.known.add(list.fields[0].shape, list.fields[0].name, nil); err != nil {
		return err
	}
	return sc.scan(list, unsafe.Pointer(&[]unsafe.Pointer{pointer}[0]))
}

// blockSums returns a hash of each block of the latest image, and then one of its text.
func (sc *scanner) blockSums() (sums []uint64) {
	data := sc.image[graph.Data]
	for _, index := range sc.blocks {
		size := sc.spans[index].size().image
		sums = append(sums, xxh3.Hash(data[:size]))
		data = data[size:]
	}
	return append(sums, xxh3.Hash(sc.image[graph.Text]))
}

func sumOf(sums []uint64) (all uint64) {
	for _, sum := range sums {
		all = xxh3.HashSeed(le.AppendUint64(nil, sum), all)
	}
	return all
}

// add freezes the objects of a group's scan.
func (c *constants) add(g *constGroup, sc *scanner) {
	freeze := func(r run, identity unsafe.Pointer) {
		if r.shape.mapType != nil {
			c.maps[identity] = len(c.objects)
		} else {
			c.byAddress = append(c.byAddress, item{uint64(uintptr(identity)), int32(len(c.objects))})
			c.markShapes(r.shape)
		}
		c.objects = append(c.objects, setupObject{r, identity})
	}
	for _, index := range sc.blocks {
		if sp := &sc.spans[index]; sp.role == graph.Entries || (sp.role == graph.Memory && !sp.isFiltered) {
			freeze(sp.run, sp.identity)
			g.spanOf = append(g.spanOf, index)
		}
	}
	g.spans = sc.spans
	c.isMet = append(c.isMet, make([]bool, len(g.spanOf))...)
	slices.SortStableFunc(c.byAddress, func(a, b item) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(b.index, a.index)) })
}

func (c *constants) markShapes(s *shape) {
	c.mayHold = append(c.mayHold, make([]bool, max(s.id+1-len(c.mayHold), 0))...)
	if c.mayHold[s.id] {
		return
	}
	c.mayHold[s.id] = true
	if s.image.Kind == graph.Array {
		c.markShapes(s.elem)
	}
	for _, f := range s.fields {
		c.markShapes(f.shape)
	}
}

// hasSince reports whether an address lies in one of the objects from an index on.
func (c *constants) hasSince(first int, p unsafe.Pointer) bool {
	return slices.ContainsFunc(c.objects[first:], func(o setupObject) bool {
		return o.shape.mapType == nil && uintptr(p)-uintptr(o.identity) < uintptr(o.size().memory)
	})
}

// ConstSize returns the bytes that the constants would take in an image.
func (t *Tracker) ConstSize() (size int) {
	for _, g := range t.scanner.constants.groups {
		size += g.size
	}
	return size
}

// ChangedConstant scans the constants again. It returns the first that has changed,
// with the rule that froze it, or "" if none has.
func (t *Tracker) ChangedConstant() (path string, rule Rule) {
	for _, g := range t.scanner.constants.groups {
		sc, err := t.scanGroup(g)
		if err != nil {
			return g.name, g.rule
		}
		for block, sum := range sc.blockSums() {
			switch {
			case block < len(g.sums) && sum == g.sums[block]:
			case block >= len(sc.blocks) || g.values.Elem().Len() > 1:
				// The scan's own paths are right only for a single field.
				return g.name, g.rule
			default:
				return sc.pathToSpan(sc.blocks[block]), g.rule
			}
		}
	}
	return "", Rule{}
}

// constAt returns what a reference of a shape holds, if it leads to a constant.
func (l *loader) constAt(p graph.Place, ref graph.Ref, s *shape) unsafe.Pointer {
	if index := -(ref.Block + 1); index < len(l.constants.objects) {
		object := l.constants.objects[index]
		if object.shape.mapType != nil && object.shape == s.elem {
			return object.identity
		}
		if found, ok := object.find(run{s.elem, ref.Len}, ref.Offset, inImage); ok && object.shape.mapType == nil {
			return unsafe.Add(object.identity, found.memory)
		}
	}
	l.fail(fault.Invalid.Errorf("the save does not fit: %s leads to a constant that this world lacks; load it with the data that made it", l.graph.NameAt(p, nil)))
	return nil
}

// checkConstants refuses a load that would change a digest.
func (l *loader) checkConstants(changed []int) error {
	for _, g := range l.constants.groups {
		if slices.ContainsFunc(changed, func(block int) bool { return l.loaded[block].identity == unsafe.Pointer(&g.digest) }) {
			return fault.Invalid.Errorf("the save does not fit: %s had other contents; load it with the data that made it", g.name)
		}
	}
	return nil
}
