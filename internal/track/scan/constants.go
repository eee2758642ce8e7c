package scan

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A game's assets and rules are often most of what it leads to, and never change.
// A Const rule freezes them when Setup ends. They are scanned once, and the image has
// only a digest of that scan, as one more root. A reference to one of them is its number.

// constants are the frozen objects of one world.
type constants struct {
	// The number of an object is its index plus 1.
	Objects   []Object
	byAddress []Item
	maps      map[unsafe.Pointer]int

	// mayHold marks, by id, the shapes that lie in some object. It spares other references the search.
	mayHold []bool

	Groups []*constGroup

	// isMet marks the objects to which a scan of the state has led. names has those that were asked for.
	isMet []bool
	names []string
}

// A constGroup is what one rule has frozen through fields of one type.
type constGroup struct {
	rule shape.Rule

	// Name is the path of the first such field, and slot is where that lay.
	Name string
	slot unsafe.Pointer

	// values points to a slice, with what each of the fields held. holders has their paths.
	values  reflect.Value
	holders []string

	// spans come from the first scan, and spanOf has the index of each frozen object's.
	spans  []Span
	spanOf []int32

	// first is how many objects were frozen before. sums has a hash of each block of the group's image.
	first int
	sums  []uint64
	size  int

	Digest string

	// image is kept from the first check that finds it unchanged, so that a later one can name the fields.
	image *graph.Image
}

// find returns the reference to a run, if that lies in one of the first limit objects.
func (c *constants) find(start unsafe.Pointer, r shape.Run, limit int) (ref uint64, ok bool) {
	if limit == 0 || r.Shape.ID >= len(c.mayHold) || !c.mayHold[r.Shape.ID] || r.Count == 0 {
		return 0, false
	}
	return c.search(start, r, limit)
}

func (c *constants) search(start unsafe.Pointer, r shape.Run, limit int) (ref uint64, ok bool) {
	i := lastAtOrBefore(c.byAddress, uintptr(start))
	if i < 0 || int(c.byAddress[i].Index) >= limit {
		return 0, false
	}
	index := int(c.byAddress[i].Index)
	object := c.Objects[index]
	distance := uintptr(start) - uintptr(object.Identity)
	if distance >= uintptr(object.Size().Memory) {
		return 0, false
	}
	offset, ok := object.Find(r, int(distance), shape.InMemory)
	return constRef(index, offset.Image), ok
}

func (c *constants) findMap(identity unsafe.Pointer, limit int) (ref uint64, ok bool) {
	index, ok := c.maps[identity]
	return constRef(index, 0), ok && index < limit
}

func constRef(index, offset int) uint64 { return uint64(uint32(-index-1)) | uint64(offset)<<32 }

// meet notes that the state leads to a constant.
func (c *constants) meet(ref uint64) target {
	c.isMet[^int32(ref)] = true
	return target{ref: ref}
}

// constGroups gathers the values of the fields that have Const rules.
func (sc *scanner) constGroups() (groups []*constGroup) {
	var gather func(index int32, r shape.Run, start unsafe.Pointer)
	gather = func(index int32, r shape.Run, start unsafe.Pointer) {
		for i := 0; i < r.Count && r.Shape.HasConst; i++ {
			value := r.Shape.At(start, i)
			if r.Shape.Image.Kind == graph.Array {
				gather(index, shape.Run{Shape: r.Shape.Elem, Count: r.Shape.Image.Len}, value)
			}
			for _, f := range r.Shape.Fields {
				slot := unsafe.Add(value, f.Offset.Memory)
				if f.ConstRule == (shape.Rule{}) {
					gather(index, shape.Run{Shape: f.Shape, Count: 1}, slot)
					continue
				}
				list := reflect.SliceOf(f.Shape.GoType)
				at := slices.IndexFunc(groups, func(g *constGroup) bool { return g.rule == f.ConstRule && g.values.Elem().Type() == list })
				if at < 0 {
					at = len(groups)
					groups = append(groups, &constGroup{rule: f.ConstRule, Name: sc.pathTo(index, slot), slot: slot, values: reflect.New(list)})
				}
				values := groups[at].values.Elem()
				values.Set(reflect.Append(values, f.Shape.Value(slot)))
				groups[at].holders = append(groups[at].holders, sc.pathTo(index, slot))
			}
		}
	}
	for _, index := range sc.Blocks {
		sp := &sc.Spans[index]
		for i := 0; i < sp.Count && sp.Shape.HasConst; i++ {
			gather(index, shape.Run{Shape: sp.Shape, Count: 1}, sp.Element(i))
		}
	}
	return groups
}

// scanRoot is scan for a list of one root.
func (sc *scanner) scanRoot(list *shape.Shape, pointer unsafe.Pointer) error {
	if err := sc.Known.add(list.Fields[0].Shape, list.Fields[0].Name, nil); err != nil {
		return err
	}
	return sc.look(list, unsafe.Pointer(&[]unsafe.Pointer{pointer}[0]))
}

// blockSums returns a hash of each block of the latest image, and then one of its text.
func (sc *scanner) blockSums() (sums []uint64) {
	data := sc.Image[graph.Data]
	for _, index := range sc.Blocks {
		size := sc.Spans[index].Size().Image
		sums = append(sums, xxh3.Hash(data[:size]))
		data = data[size:]
	}
	return append(sums, xxh3.Hash(sc.Image[graph.Text]))
}

func sumOf(sums []uint64) (all uint64) {
	for _, sum := range sums {
		all = xxh3.HashSeed(le.AppendUint64(nil, sum), all)
	}
	return all
}

// add freezes the objects of a group's scan.
func (c *constants) add(g *constGroup, sc *scanner) {
	freeze := func(r shape.Run, identity unsafe.Pointer) {
		if r.Shape.MapType != nil {
			c.maps[identity] = len(c.Objects)
		} else {
			c.byAddress = append(c.byAddress, Item{uint64(uintptr(identity)), int32(len(c.Objects))})
			c.markShapes(r.Shape)
		}
		c.Objects = append(c.Objects, Object{r, identity})
	}
	for _, index := range sc.Blocks {
		if sp := &sc.Spans[index]; sp.Role == graph.Entries || (sp.Role == graph.Memory && !sp.IsFiltered) {
			freeze(sp.Run, sp.Identity)
			g.spanOf = append(g.spanOf, index)
		}
	}
	g.spans = sc.Spans
	c.isMet = append(c.isMet, make([]bool, len(g.spanOf))...)
	slices.SortStableFunc(c.byAddress, func(a, b Item) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(b.Index, a.Index)) })
}

func (c *constants) markShapes(s *shape.Shape) {
	c.mayHold = append(c.mayHold, make([]bool, max(s.ID+1-len(c.mayHold), 0))...)
	if c.mayHold[s.ID] {
		return
	}
	c.mayHold[s.ID] = true
	if s.Image.Kind == graph.Array {
		c.markShapes(s.Elem)
	}
	for _, f := range s.Fields {
		c.markShapes(f.Shape)
	}
}

// hasSince reports whether an address lies in one of the objects from an index on.
func (c *constants) hasSince(first int, p unsafe.Pointer) bool {
	return slices.ContainsFunc(c.Objects[first:], func(o Object) bool {
		return o.Shape.MapType == nil && uintptr(p)-uintptr(o.Identity) < uintptr(o.Size().Memory)
	})
}

// freeze makes constants of what the latest scan has met behind the fields of Const rules.
func (v *Values) freeze() error {
	c := v.Constants
	c.Groups = v.constGroups()
	for _, g := range c.Groups {
		g.first = len(c.Objects)
		sc, err := v.scanGroup(g)
		if err != nil {
			return err
		}
		g.sums = sc.blockSums()
		g.size = len(sc.Image[graph.Data]) + len(sc.Image[graph.Text])
		g.Digest = fmt.Sprintf("%016x", xxh3.HashSeed(sc.Image[graph.Types], sumOf(g.sums)))
		c.add(g, sc)
		if slices.ContainsFunc(append(slices.Clip(v.Pointers), g.slot), func(p unsafe.Pointer) bool { return c.hasSince(g.first, p) }) {
			return fault.Invalid.Errorf("%v would freeze the game itself, because %s leads back to it; skip the field that does so, or choose another", g.rule, g.Name)
		}
		v.roots = append(v.roots, Root{Name: shape.AsWord(g.Name + graph.ConstSuffix), Pointer: reflect.ValueOf(&g.Digest)})
	}
	v.constLimit = len(c.Objects)
	return nil
}

// scanGroup scans what a group's fields led to, as far as earlier groups have not.
func (v *Values) scanGroup(g *constGroup) (*scanner, error) {
	sc, list := v.sideScanner(g.first), listOf(v.planner, []Root{{Name: g.Name, Pointer: g.values}})
	if len(list.Fields[0].Shape.Elem.Elem.RefOps) == 0 {
		return nil, fault.Invalid.Errorf("%v has nothing to freeze, because %s holds no pointer, slice, map or interface; put its value behind a pointer", g.rule, g.Name)
	}
	return sc, sc.scanRoot(list, g.values.UnsafePointer())
}

// sideScanner returns a scanner for other values than the roots, which stops at the first constLimit constants.
func (v *Values) sideScanner(constLimit int) *scanner {
	own := &v.scanner
	return &scanner{
		planner: own.planner, Known: own.Known, Names: own.Names, reserved: own.reserved, Boxed: own.Boxed, held: own.held,
		Constants: own.Constants, constLimit: constLimit, skipping: skipping{SkipsTypes: own.SkipsTypes, isSkipped: own.isSkipped},
	}
}

// ConstSize returns the bytes that the constants would take in an image.
func (v *Values) ConstSize() (size int) {
	for _, g := range v.Constants.Groups {
		size += g.size
	}
	return size
}

// ChangedConstant scans the constants again.
func (v *Values) ChangedConstant() (thaw fields.Thaw) {
	for _, g := range v.Constants.Groups {
		path, kinds := v.checkGroup(g)
		if thaw.Path == "" && path != "" {
			thaw.Path, thaw.Option = path, g.rule.String()
		}
		thaw.Kinds = append(thaw.Kinds, kinds...)
	}
	slices.Sort(thaw.Kinds)
	thaw.Kinds = slices.Compact(thaw.Kinds)
	return thaw
}

func (v *Values) checkGroup(g *constGroup) (path string, kinds []string) {
	sc, err := v.scanGroup(g)
	if err != nil {
		return g.Name, nil
	}
	sums := sc.blockSums()
	if slices.Equal(sums, g.sums) {
		if g.image == nil {
			g.image = new(sc.Image)
		}
		return "", nil
	}
	block := 0
	for block < min(len(sums), len(g.sums)) && sums[block] == g.sums[block] {
		block++
	}
	// The scan's own paths are right only for a single field.
	path = g.Name
	if block < len(sc.Blocks) && g.values.Elem().Len() == 1 {
		path = sc.pathToSpan(sc.Blocks[block])
	}
	if g.image != nil {
		kinds = changedKinds(g.image, &sc.Image)
	}
	return path, kinds
}

func changedKinds(before, after *graph.Image) (kinds []string) {
	a, errA := graph.Parse(*before)
	b, errB := graph.Parse(*after)
	if errA != nil || errB != nil {
		return nil
	}
	graph.Census{
		Field: func(kind fields.Path, _ func() fields.Pair) {
			if kind.Owner() != "" && !slices.ContainsFunc(kinds, kind.HasKind) {
				kinds = append(kinds, kind.Kind())
			}
		},
		Object: func(_, _ string) {},
	}.Take(a, b)
	return kinds
}
