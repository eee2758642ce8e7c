package graph

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/state/fields"
)

// A name is what a block is called.
type name struct {
	path fields.Path

	// root is the tracked value from which the block is reached.
	root string

	// numbered is set if the path ends in a type and a number, and does not lead through an owner.
	numbered bool

	// indexed is set if the block's values take an index. first is then the
	// position in the block of the one that is called [0].
	indexed bool
	first   int

	// The last repeats hops to the block were all by one path, hop, and path
	// is stem followed by them.
	stem    fields.Path
	hop     string
	repeats int
}

// longestName is the length at which a block is numbered, and no longer named by its path.
const longestName = 96

// nameOf names a block, and only as many others as it must.
func (g *Graph) nameOf(block int) *name {
	if g.names == nil {
		g.names = make([]*name, len(g.Blocks))
		g.names[0] = new(name)
	}
	if g.names[block] == nil && !g.nameByPath(block) {
		g.nameAll()
	}
	return g.names[block]
}

// nameByPath names a block and its owners, and reports whether that was possible. A number
// depends on all the blocks before, and so may the name of what a key leads to.
func (g *Graph) nameByPath(block int) bool {
	var unnamed []int
	for ; g.names[block] == nil; block = g.claims().claims[block].Block {
		unnamed = append(unnamed, block)
	}
	for _, block := range slices.Backward(unnamed) {
		c := g.claims().claims[block]
		if holder := &g.Blocks[c.Block]; c.rank == nameless || (holder.Role == Entries && holder.Type.key().Type.hasRefs) {
			return false
		}
		n := g.newName(block, nil)
		if n.numbered {
			return false
		}
		g.names[block] = &n
	}
	return true
}

func (g *Graph) nameAll() {
	numbers, all := map[string]int{}, make([]name, len(g.Blocks))
	for block := range all {
		g.names[block] = &all[block]
	}
	for _, block := range g.claims().order[1:] {
		all[block] = g.newName(block, numbers)
	}
}

// newName names a block after its owner, whose own block has a name already.
// The numbers count the blocks that have been numbered, by the start of their name. They may be nil, and the name then lacks its number.
func (g *Graph) newName(block int, numbers map[string]int) name {
	c, b := g.claims().claims[block], &g.Blocks[block]
	holder := g.names[c.Block]
	root := holder.root
	if c.Block == 0 {
		root = g.NameAt(c.Place, c.Type)
	}
	if b.Role == Box && c.inKey {
		return name{root: root}
	}
	if c.rank != nameless && g.hasNamedKey(c.Place) {
		n := g.pathTo(block, c)
		if len(n.path.String()) <= longestName {
			n.root = root
			return n
		}
	}
	if numbers == nil {
		return name{numbered: true}
	}
	family := root + "." + shortName(b.Type)
	numbers[family]++
	path := fields.Named(root).Member(shortName(b.Type) + "#" + strconv.Itoa(numbers[family]))
	return name{path: path.WithKindOf(g.kindOf(block)), root: root, numbered: true, indexed: b.Count > 1}
}

// pathTo names a block by the path through its owner.
func (g *Graph) pathTo(block int, owner claim) name {
	b, holder := &g.Blocks[block], g.names[owner.Block]
	n := name{path: g.PathAt(owner.Place, owner.Type)}
	switch {
	case owner.Block == 0:
		return n
	case owner.Kind == Slice:
		n.indexed = true
		n.first = g.Ref(owner.Place, Slice).Offset / b.Type.Size
	case owner.Kind == Pointer && b.Type.Kind != Struct && b.Type.Kind != Array:
		// Without this, the value would have the name of the pointer.
		n.path = n.path.At(0)
	}
	switch hop := n.path.String()[len(holder.path.String()):]; hop {
	case "":
		n.stem, n.hop, n.repeats = holder.stem, holder.hop, holder.repeats
	case holder.hop:
		n.stem, n.hop, n.repeats = holder.stem, hop, holder.repeats+1
		if n.repeats >= 3 && strings.LastIndexAny(hop, ".[") == 0 {
			n.path = n.stem.Repeated(hop, n.repeats)
		}
	default:
		n.stem, n.hop, n.repeats = holder.path, hop, 1
	}
	return n
}

// hasNamedKey is false for a place in a map's entry whose key leads to a block
// that has no name yet.
func (g *Graph) hasNamedKey(p Place) bool {
	b := &g.Blocks[p.Block]
	named := true
	if b.Role == Entries && b.Type.key().Type.hasRefs {
		g.keyText(g.element(p.Block, p.Offset/b.Type.Size), func(r Ref, _ *Type) string {
			named = named && g.names[r.Block].path != fields.Path{}
			return ""
		})
	}
	return named
}

// shortName returns the name of a type without its package, or "value" if it has none.
func shortName(t *Type) string {
	base, _, _ := strings.Cut(t.Name, "[")
	base = base[strings.LastIndex(base, ".")+1:]
	if base == "" || strings.ContainsFunc(base, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		return "value"
	}
	return base
}

// findOwner works out what a struct gives to the kinds of its fields. A vector or
// a generator gives nothing, because Unit.Position says more than Vec.X, and
// World.CosmeticRand more than rngSource.vec.
func (t *Type) findOwner() {
	if t.Kind != Struct || !strings.Contains(t.Name, ".") {
		return
	}
	t.owner = shortName(t)
	isVector := len(t.Fields) > 1 && !slices.ContainsFunc(t.Fields, func(f Field) bool { return len(f.Name) > 1 || f.Type.Kind != Number })
	isWrapper := len(t.Fields) == 1 && isUtility(t.Fields[0].Type)
	t.isPart = isVector || isWrapper || isUtility(t)
}

// utilities are the packages of the standard library whose structs games hold.
var utilities = []string{"rand", "chacha8rand", "bytes", "strings", "list", "ring", "atomic"}

func isUtility(t *Type) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(t.Name, "*"), ".")
	return slices.Contains(utilities, name)
}

// NameAt is [Graph.PathAt] for a message.
func (g *Graph) NameAt(p Place, t *Type) string { return g.PathAt(p, t).String() }

// PathAt returns the path of the value of type t at a place. If t is nil or
// not there, it names the innermost value.
func (g *Graph) PathAt(p Place, t *Type) fields.Path {
	b, n := &g.Blocks[p.Block], g.nameOf(p.Block)
	index := p.Offset / b.Type.Size
	path := n.path
	switch {
	case b.Role == Entries:
		path = g.entryPath(path, g.element(p.Block, index))
	case n.indexed:
		path = path.At(index - n.first)
	}
	return g.pathWithin(path, p, t)
}

// kindAt returns a path that has the kind of [Graph.PathAt]. It is unnamed if a named type gives that.
func (g *Graph) kindAt(p Place, t *Type) fields.Path {
	if path := g.pathWithin(g.kindOf(p.Block), p, t); path.Owner() != "" {
		return path
	}
	return g.PathAt(p, t)
}

// kindOf returns an unnamed path for a block. Its values have that kind, unless their types give them another.
func (g *Graph) kindOf(block int) fields.Path {
	if g.kinds == nil {
		g.kinds = make([]fields.Path, len(g.Blocks))
		g.kinds[0] = fields.Unnamed()
	}
	claims := g.claims().claims
	var unknown []int
	for next := block; !g.kinds[next].IsUnnamed(); next = claims[next].Block {
		unknown = append(unknown, next)
	}
	for _, next := range slices.Backward(unknown) {
		if c := claims[next]; c.rank == nameless || c.inKey {
			g.kinds[next] = fields.Unnamed()
		} else {
			g.kinds[next] = g.pathWithin(g.kinds[c.Block], c.Place, c.Type)
		}
	}
	return g.kinds[block]
}

// pathWithin is PathAt, given the path of the block's value in which the place lies.
func (g *Graph) pathWithin(path fields.Path, p Place, t *Type) fields.Path {
	value := g.listed(p.Block, p.Offset/g.Blocks[p.Block].Type.Size)
	offset, inner := p.Offset-value.Offset, value.Type
	for offset >= 0 && inner.isComposite() && (inner != t || offset > 0) {
		if inner.Kind == Array {
			inner = inner.Elem
			path = path.At(offset / inner.Size)
			offset %= inner.Size
			continue
		}
		f := inner.fieldAt(offset)
		path = inner.member(path, f)
		offset, inner = offset-f.Offset, f.Type
	}
	return path
}

// member returns the path of a struct's field, given that of the struct.
func (t *Type) member(path fields.Path, f Field) fields.Path {
	if t.owner != "" && (!t.isPart || path.Owner() == "") {
		path = path.OfType(t.owner)
	}
	return path.Member(f.Name)
}

// entryPath returns the path of a map's entry. Integer keys are in order, as the indexes of a list are.
func (g *Graph) entryPath(owner fields.Path, entry Place) fields.Path {
	if key := g.Blocks[entry.Block].Type.key().Type; key.Kind == Number {
		if v := g.value(leaf{entry, key}); (v.Kind == fields.Int || v.Kind == fields.Uint) && v.Bits <= math.MaxInt32 {
			return owner.At(int(v.Bits))
		}
	}
	return owner.Key(g.keyText(entry, g.targetName))
}

// targetName names what a reference of type t leads to.
func (g *Graph) targetName(r Ref, t *Type) string {
	if t.Kind == Map {
		return g.nameOf(r.Block).path.String()
	}
	return g.NameAt(r.Place, t.Elem)
}

// keyText prints the key of the entry at a place, without spaces. Pointers in
// it are printed by target.
func (g *Graph) keyText(entry Place, target func(Ref, *Type) string) string {
	key := leaf{entry, g.Blocks[entry.Block].Type.key().Type}
	return text.Clip(string(g.appendKey(nil, key, target, 0)), 64)
}

func (g *Graph) appendKey(b []byte, l leaf, target func(Ref, *Type) string, depth int) []byte {
	if l.Kind == Array || l.Kind == Struct {
		b = append(b, '{')
		for i := range l.Len {
			b = append(g.appendKey(b, leaf{l.Plus(i * l.Elem.Size), l.Elem}, target, depth), ',')
		}
		for _, f := range l.Fields {
			b = append(g.appendKey(b, leaf{l.Plus(f.Offset), f.Type}, target, depth), ',')
		}
		if l.isComposite() {
			b = b[:len(b)-1]
		}
		return append(b, '}')
	}
	if l.Kind == Number {
		return append(b, g.value(l).String()...)
	}
	if l.hasText {
		s, isWord := g.text(l)
		if !isWord {
			s = fields.Quote(s)
		}
		return append(b, s...)
	}
	switch r := g.Ref(l.Place, l.Kind); {
	case r.Block == Nil:
		return append(b, "nil"...)
	case r.Block == Empty:
		return append(b, "&{}"...)
	case r.IsConst():
		return append(b, g.refText(l)...)
	case l.Kind != Interface:
		return append(b, "&"+target(r, l.Type)...)
	case depth == maxDepth:
		// No Go key is like this, but a file may be, and must not overflow the stack.
		return fmt.Appendf(b, "[%d]", r.Block)
	default:
		held := g.Blocks[r.Block].Type
		b = append(b, held.Name+"("...)
		return append(g.appendKey(b, leaf{r.Place, held}, target, depth+1), ')')
	}
}

// HolderName names the reference that leads to a block.
func (g *Graph) HolderName(block int) string {
	c := g.claims().claims[block]
	return g.NameAt(c.Place, c.Type)
}

// Members yields the short name of each named struct that the graph may hold, with the name of each of its fields.
func (g *Graph) Members(yield func(owner, field string) bool) {
	types, _ := knownTypes(g.Image[Types]) // Parse has read them.
	for _, t := range types {
		for _, f := range t.Fields {
			if t.owner != "" && !yield(t.owner, f.Name) {
				return
			}
		}
	}
}

// Vocabulary returns each field of each struct that the graph may hold as Type.Field, and reports whether it may hold an interface.
func (g *Graph) Vocabulary() (members []string, hasInterfaces bool) {
	types, _ := knownTypes(g.Image[Types]) // Parse has read them.
	for _, t := range types {
		hasInterfaces = hasInterfaces || t.Kind == Interface
		for _, f := range t.Fields {
			members = append(members, t.owner+"."+f.Name)
		}
	}
	return members, hasInterfaces
}
