package graph

import (
	"strconv"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/state/fields"
)

// Fields lists the graph. Two graphs of one game have the same fields exactly
// when they have the same image, so the fields also show what is shared:
//
//	game.Units             len=2
//	game.Units[0]          &main.Unit
//	game.Units[0].Name     "ann"
//	game.Target            &game.Units[0]
//	game.Shape.(type)      main.Circle
//	game.Head.Next{57}.HP  3
//	game.Node#4.Left       nil
//
// Next{57} is Next 57 times over. Node#4 is a value whose path would be too
// long, or to which only pointers into its parts lead.
func (g *Graph) Fields(yield func(fields.Field) bool) {
	for block, index := range g.elements {
		if !g.fieldsOf(block, index, yield) {
			return
		}
	}
}

// fieldsOf yields the fields of one value of a block.
func (g *Graph) fieldsOf(block, index int, yield func(fields.Field) bool) bool {
	return g.listAll(g.listed(block, index), yield)
}

func (g *Graph) listAll(value leaf, yield func(fields.Field) bool) bool {
	return value.leaves(value.Place, anyType, func(l leaf) bool {
		v := g.value(l)
		return !v.Exists() || yield(fields.Field{Path: g.path(l), Value: v})
	})
}

func (g *Graph) path(l leaf) fields.Path {
	path := g.PathAt(l.Place, l.Type)
	if l.Kind == Interface {
		return path.Member("(type)")
	}
	return path
}

// value returns what a leaf holds, which is the missing value if there is nothing to say.
func (g *Graph) value(l leaf) fields.Value {
	switch {
	case l.Kind.IsRef():
		return fields.Describe(g.refText(l))
	case l.Kind == Number:
		return l.Number.Value(g.Bytes(l.Place))
	case l.hasText:
		s, isWord := g.text(l)
		if isWord {
			return fields.Describe(text.Clip(s, fields.MaxText))
		}
		return fields.Value{Kind: fields.String, Text: s}
	case g.Blocks[l.Block].Role == Entries:
		// In a set, the names are all there is.
		return fields.Describe("present")
	}
	return fields.Value{}
}

// text returns the text of a leaf, and whether that prints without quotes, as a time does.
func (g *Graph) text(l leaf) (s string, isWord bool) {
	s = string(g.Image.TextAt(g.Bytes(l.Place)))
	return s, l.Kind == Printed && text.IsWord(s)
}

// isInline reports whether what a reference leads to is listed under its path.
// A numbered block is not, and neither is one that another reference owns.
func (g *Graph) isInline(l leaf) bool {
	block, owns := g.owned(l)
	return g.Ref(l.Place, l.Kind).Block == Empty || (owns && !g.nameOf(block).numbered)
}

func (g *Graph) refText(l leaf) string {
	r, inline := g.Ref(l.Place, l.Kind), g.isInline(l)
	switch {
	case r.Block == Nil:
		return "nil"
	case r.IsConst():
		return g.constText(r, l.Kind)
	case l.Kind == Interface && inline:
		return g.Blocks[r.Block].Type.Name
	case l.Kind == Interface:
		return g.Blocks[r.Block].Type.Name + ",at=" + g.nameOf(r.Block).path.String()
	case l.Kind == Pointer && !inline:
		return "&" + g.targetName(r, l.Type)
	case l.Kind == Pointer && l.Block == 0:
		return ""
	case l.Kind == Pointer:
		return "&" + l.Elem.Name
	case l.Kind == Map:
		r.Len = g.Blocks[r.Block].Count
	}
	if inline {
		return "len=" + strconv.Itoa(r.Len)
	}
	return "len=" + strconv.Itoa(r.Len) + ",at=" + g.targetName(r, l.Type)
}

// constName names a constant by where Setup had it. Without the names, it has only its number.
func (g *Graph) constName(r Ref) string {
	if index := -(r.Block + 1); index < len(g.Constants) && g.Constants[index] != "" {
		return g.Constants[index]
	}
	return "#" + strconv.FormatInt(-int64(r.Block), 10)
}

// sameConstant reports whether a reference of this graph and one of another lead to the same part of a constant.
func (g *Graph) sameConstant(own Ref, other *Graph, others Ref) bool {
	if own.Offset != others.Offset || own.Len != others.Len {
		return false
	}
	return (own == others && g.Constants == nil && other.Constants == nil) || g.constName(own) == other.constName(others)
}

func (g *Graph) constText(r Ref, kind Kind) string {
	target := "const" + g.constName(r)
	if name := g.constName(r); name[0] != '#' {
		target = "const(" + name + ")"
	}
	if r.Offset > 0 {
		target += "+" + strconv.Itoa(r.Offset)
	}
	if kind == Slice {
		return "len=" + strconv.Itoa(r.Len) + ",at=" + target
	}
	return "&" + target
}
