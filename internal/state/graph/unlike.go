package graph

import (
	"bytes"

	"github.com/laige-go/laige/internal/state/fields"
)

// Most of a large graph is tables of numbers, and most of those stay as they are.
// To name each of their elements would take far longer than to compare their bytes.

// minTable is the size of the smallest table that is compared as bytes.
const minTable = 128

// A table is a block or an array of flat values.
type table struct {
	elem  *Type
	bytes []byte
}

// FieldsUnlike lists the graph, but leaves out most of the numbers that another has alike.
// It may also leave out the fields whose names start with a text for which mayKeep is false.
func (g *Graph) FieldsUnlike(other *Graph, mayKeep func(start string) bool) fields.List {
	return func(yield func(fields.Field) bool) {
		l := lister{Graph: g, others: other.tables(), mayKeep: mayKeep, yield: yield, block: -1}
		g.someElements(l.nextIndex, func(block, index int) bool {
			if g.Blocks[block].isTable() {
				return g.fieldsOf(block, index, yield)
			}
			return !l.isKept || l.list(g.listed(block, index))
		})
	}
}

// tables returns them by the names of their first values.
func (g *Graph) tables() map[string]table {
	all := map[string]table{}
	var search func(l leaf)
	search = func(l leaf) {
		switch {
		case l.Size < minTable:
		case l.Kind == Array && l.isFlat():
			all[g.NameAt(l.Place, l.Elem)] = table{l.Elem, g.Bytes(l.Place)[:l.Size]}
		default:
			for part := range l.members {
				search(part)
			}
		}
	}
	for block := range g.Blocks {
		b := &g.Blocks[block]
		if b.isTable() {
			all[g.NameAt(Place{block, 0}, b.Type)] = table{b.Type, g.Bytes(Place{block, 0})[:b.size()]}
			continue
		}
		for i := 0; i < b.Count && b.Type.Size >= minTable; i++ {
			search(g.listed(block, i))
		}
	}
	return all
}

func (b *Block) isTable() bool {
	return b.Role == Memory && b.Count > 1 && b.Type.isFlat() && b.size() >= minTable
}

// members yields the elements of an array, or the fields of a struct.
func (l leaf) members(yield func(leaf) bool) {
	for i := range l.Len {
		if !yield(leaf{l.Plus(i * l.Elem.Size), l.Elem}) {
			return
		}
	}
	for _, f := range l.Fields {
		if !yield(leaf{l.Plus(f.Offset), f.Type}) {
			return
		}
	}
}

// nextUnlike returns the index of the first value of t, from one on, that other lacks or has otherwise.
func (t table) nextUnlike(other table, index int) int {
	size := t.elem.Size
	if other.elem == nil || other.elem.Name != t.elem.Name || other.elem.Size != size {
		return index
	}
	common := min(len(t.bytes), len(other.bytes)) / size
	for _, stride := range [...]int{1024, 32, 1} {
		for index+stride <= common && bytes.Equal(t.bytes[index*size:(index+stride)*size], other.bytes[index*size:(index+stride)*size]) {
			index += stride
		}
	}
	return index
}

type lister struct {
	*Graph
	others  map[string]table
	mayKeep func(string) bool
	yield   func(fields.Field) bool

	// isKept and counterpart describe the latest block.
	block       int
	isKept      bool
	counterpart table
}

func (l *lister) nextIndex(block, index int) int {
	b, first := &l.Blocks[block], Place{block, 0}
	if block != l.block {
		l.block, l.isKept = block, l.mayKeep(l.nameOf(block).path.String())
		if b.isTable() {
			l.counterpart = l.others[l.NameAt(first, b.Type)]
		}
	}
	switch {
	case !l.isKept && !b.Type.hasRefs:
		return b.Count
	case b.isTable():
		return table{b.Type, l.Bytes(first)[:b.size()]}.nextUnlike(l.counterpart, index)
	}
	return index
}

func (l *lister) list(value leaf) bool {
	if !value.isComposite() {
		return l.listAll(value, l.yield)
	}
	if value.Size >= minTable && !l.mayKeep(l.NameAt(value.Place, value.Type)) {
		return true
	}
	if value.Kind != Array || !value.isFlat() || value.Size < minTable {
		for part := range value.members {
			if !l.list(part) {
				return false
			}
		}
		return true
	}
	own, other := table{value.Elem, l.Bytes(value.Place)[:value.Size]}, l.others[l.NameAt(value.Place, value.Elem)]
	for i := own.nextUnlike(other, 0); i < value.Len; i = own.nextUnlike(other, i+1) {
		if !l.listAll(leaf{value.Plus(i * value.Elem.Size), value.Elem}, l.yield) {
			return false
		}
	}
	return true
}
