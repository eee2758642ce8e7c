package graph

import (
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/internal/text"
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
	value := g.listed(block, index)
	return value.leaves(value.Place, anyType, func(l leaf) bool {
		f := g.field(l)
		return f.Value == "" || yield(f)
	})
}

// field returns a leaf as a field. Its value is empty if there is nothing to say.
func (g *Graph) field(l leaf) fields.Field {
	f := fields.Field{Kind: fields.Exact}
	switch {
	case l.Kind.IsRef():
		f.Value = g.refText(l)
	case l.Kind != Struct:
		f = g.scalar(l)
		if clipped := Clip(f.Value, 256); clipped != f.Value && f.Value[0] == '"' {
			f.Value = clipped + `"`
		} else {
			f.Value = clipped
		}
	case g.Blocks[l.Block].Role == Entries:
		// In a set, the names are all there is.
		f.Value = "present"
	}
	f.Name = g.NameAt(l.Place, l.Type)
	if l.Kind == Interface {
		f.Name += ".(type)"
	}
	return f
}

// scalar prints a number or a string, and leaves the name empty.
func (g *Graph) scalar(l leaf) fields.Field {
	if l.Kind == Number {
		return l.Number.Field("", g.Bytes(l.Place))
	}
	value := string(g.Image.TextAt(g.Bytes(l.Place)))
	if l.Kind == String || !text.IsWord(value) {
		// Reports put spaces between values, so a value has none.
		value = strings.ReplaceAll(strconv.Quote(value), " ", `\x20`)
	}
	return fields.Field{Value: value, Kind: fields.Exact}
}

func (g *Graph) refText(l leaf) string {
	r := g.Ref(l.Place, l.Kind)
	_, owns := g.owned(l)
	// A numbered block does not show by its name whose it is.
	inline := r.Block == Empty || owns && !g.nameOf(r.Block).numbered
	switch {
	case r.Block == Nil:
		return "nil"
	case l.Kind == Interface && inline:
		return g.Blocks[r.Block].Type.Name
	case l.Kind == Interface:
		return g.Blocks[r.Block].Type.Name + ",at=" + g.nameOf(r.Block).text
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
