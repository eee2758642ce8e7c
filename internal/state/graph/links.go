package graph

import (
	"github.com/laige-go/laige/internal/state/fields"
)

// A Link is a reference from one block to another.
type Link struct {
	From, To int
	// Path may have only its kind.
	Path fields.Path

	// Owns is set for the one link that gives the block its name.
	Owns bool
}

// Links yields all the links, and that which owns a block before any from it.
func (g *Graph) Links(yield func(Link) bool) {
	tree := g.claims()
	for _, block := range tree.order {
		for _, r := range g.refsOf(block) {
			p := Place{block, int(r.offset)}
			if !yield(Link{From: block, To: int(r.target), Path: g.kindAt(p, r.Type), Owns: tree.claims[r.target].Place == p}) {
				return
			}
		}
	}
}

// BlockSize returns the bytes that a block takes in the image, with its strings.
func (g *Graph) BlockSize(block int) int {
	b := &g.Blocks[block]
	size := b.size()
	for i := 0; i < b.Count && b.Type.hasText; i++ {
		b.Type.leaves(g.element(block, i), func(t *Type) bool { return t.hasText }, func(l leaf) bool {
			size += len(g.Image.TextAt(g.Bytes(l.Place)))
			return true
		})
	}
	return size
}
