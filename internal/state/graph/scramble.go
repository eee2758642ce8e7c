package graph

import (
	"math"

	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/layout"
)

// A Scramble gives other values to the fields of some kinds, and to all that only those lead to. That is
// what a skip would leave out. If a game plays on as before, it has not used them.
type Scramble struct {
	// IsChosen picks the kinds, and Changed is told of each field that gets another value. Both get paths that may be unnamed.
	IsChosen func(kind fields.Path) bool
	Changed  func(kind fields.Path)

	// A number becomes 0 or 1, or a larger one if IsLarge is set. So it comes to lie on either side of most thresholds.
	IsLarge bool
}

// Apply returns a scrambled copy of a graph's image.
func (s Scramble) Apply(g *Graph) *Image {
	// A block comes after the first that leads to it, but that may be by a chosen field.
	isLeft, isSeen := make([]bool, len(g.Blocks)), make([]bool, len(g.Blocks))
	isLeft[0] = true
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		g.eachLeaf(queue[0], func(l leaf, kind fields.Path) {
			if !l.Kind.IsRef() || s.IsChosen(kind) {
				return
			}
			if r := g.Ref(l.Place, l.Kind); r.Leads() && !isLeft[r.Block] {
				isLeft[r.Block], queue = true, append(queue, r.Block)
			}
		})
	}
	image := new(Image)
	image.CopyFrom(&g.Image)
	for block := range g.Blocks {
		g.eachLeaf(block, func(l leaf, kind fields.Path) {
			slot := image[Data][g.Blocks[block].start+l.Offset:][:l.Size]
			var r Ref
			if l.Kind.IsRef() {
				r = g.Ref(l.Place, l.Kind)
			}
			switch isChosen := !isLeft[block] || s.IsChosen(kind); {
			case isChosen && l.Kind == Number:
				s.scrambleNumber(l.Number, slot)
				s.Changed(kind)
			case isChosen && (r.IsConst() || (r.Leads() && isSeen[r.Block])):
				// The first reference to a block must stay, or the image would not be sound.
				clear(slot)
				s.Changed(kind)
			case r.Leads():
				isSeen[r.Block] = true
			}
		})
	}
	return image
}

func (s Scramble) scrambleNumber(kind layout.Kind, slot []byte) {
	var wide [8]byte
	copy(wide[:], slot)
	bits := le.Uint64(wide[:])
	grown := func(x float64) float64 { return math.Abs(x)*3 + 100 }
	switch {
	case kind == layout.Bool:
		bits ^= 1
	case !s.IsLarge && bits != 0:
		bits = 0
	case kind == layout.Float32 || kind == layout.Pinned:
		bits = uint64(math.Float32bits(float32(grown(float64(math.Float32frombits(uint32(bits)))))))
	case kind == layout.Float64:
		bits = math.Float64bits(grown(math.Float64frombits(bits)))
	case !s.IsLarge:
		bits = 1
	case kind == layout.Fixed:
		bits += 100 << 16
	default:
		// A count that is far larger could keep a loop busy for hours.
		bits += 101
	}
	le.PutUint64(wide[:], bits)
	copy(slot, wide[:])
}

// eachLeaf visits the leaves of a block with their kinds. It leaves out the keys of a map.
func (g *Graph) eachLeaf(block int, visit func(l leaf, kind fields.Path)) {
	var within func(leaf, fields.Path)
	within = func(l leaf, kind fields.Path) {
		if !l.isComposite() {
			visit(l, kind)
		}
		for i := range l.Len {
			within(leaf{l.Plus(i * l.Elem.Size), l.Elem}, kind)
		}
		for _, f := range l.Fields {
			within(leaf{l.Plus(f.Offset), f.Type}, l.member(kind, f))
		}
	}
	for i := range g.Blocks[block].Count {
		within(g.listed(block, i), g.kindOf(block))
	}
}
