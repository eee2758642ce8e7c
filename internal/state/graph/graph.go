// Package graph reads the canonical form of tracked values: any graph of Go
// values, as bytes that hold no address and describe their own types. It checks
// such an image, names its fields and compares two, all without the game.
//
// An image is a list of blocks. A block is a run of values of one type: an
// object, the elements of a slice, the entries of a map, or what an interface
// holds. Memory that overlaps is one block, and a reference gives a block and an
// offset in it. Block 0 has a pointer to each tracked value. docs/formats.md
// specifies the bytes, and package track makes them.
package graph

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/laige-go/laige/internal/state/fields"
)

var le = binary.LittleEndian

// An Image is a graph in canonical form. Its parts grow apart, so that a
// journal sees a change in one as no change in the others.
type Image [Parts][]byte

// The parts of an image, by index.
const (
	// Types describes every type. The first is the type of block 0.
	Types = iota
	// Blocks has a type's index and a count for each block, as u32s.
	Blocks
	// Data has the values of all blocks, end to end.
	Data
	// Text has the bytes of all strings, in the order in which Data has them.
	Text
	// Parts is how many parts there are.
	Parts
)

// ConstSuffix ends the name of a root that holds the digest of some constants.
const ConstSuffix = ".(const)"

// ObjectWork is how many bytes take as long to compare as it takes to go through one object.
const ObjectWork = 256

// MaxBytes is the most that one part may have.
const MaxBytes = 1 << 30

// Equal reports whether two images have the same bytes.
func (m *Image) Equal(other *Image) bool {
	for i := range m {
		if !bytes.Equal(m[i], other[i]) {
			return false
		}
	}
	return true
}

// CopyFrom makes m a copy of src, in its own memory where that is large enough.
func (m *Image) CopyFrom(src *Image) {
	for i := range m {
		m[i] = append(m[i][:0], src[i]...)
	}
}

// A Graph is an image that [Parse] has found sound.
type Graph struct {
	Image  Image
	Blocks []Block

	// Constants[i] is the name of the constant with the number i+1, if the caller knows that.
	// One more constant shifts the numbers, and no name.
	Constants []string

	// refs has the references that lead to a block, in the order of the image.
	refs []reference

	// These are worked out when they are first needed.
	tree   *tree
	names  []*name
	kinds  []fields.Path
	sums   []uint64
	wanted *wanted
}

// A Block is Count values of one type.
type Block struct {
	Type  *Type
	Count int
	Role  Role

	// start is the block's offset in the image's data.
	start int
	// firstRef is where its references start among those of the graph.
	firstRef int
}

func (b *Block) size() int { return b.Count * b.Type.Size }

// A Role says what sort of reference leads to a block.
type Role uint8

// The roles.
const (
	Roots   Role = iota + 1 // Block 0 has this role, and nothing leads to it.
	Memory                  // Pointers and slices lead into it.
	Entries                 // It is a map, in the order of its keys.
	Box                     // It is the one value of one interface.
)

// A Place is a position in a block, in bytes.
type Place struct{ Block, Offset int }

// Plus returns the place n bytes further on.
func (p Place) Plus(n int) Place { return Place{p.Block, p.Offset + n} }

// A Ref is what a pointer, a slice, a map or an interface holds.
type Ref struct {
	Place

	// Len is the length of a slice, and 1 for the other kinds.
	Len int
}

// These stand for a block in a reference that leads to none.
const (
	Nil = 0
	// Empty is for a slice without elements, or a pointer to a value without size.
	Empty = math.MaxInt32
)

// Leads reports whether the reference leads to a block.
func (r Ref) Leads() bool { return r.Block > Nil && r.Block != Empty }

// IsConst reports whether the reference leads to a constant, which no image holds.
// The block is then the negative of its number.
func (r Ref) IsConst() bool { return r.Block < 0 }

// Ref returns the reference of a kind that lies at a place.
func (g *Graph) Ref(p Place, kind Kind) Ref {
	b := g.Bytes(p)
	r := Ref{Place: Place{Block: readInt(b)}, Len: 1}
	if kind == Pointer || kind == Slice {
		r.Offset = readInt(b[4:])
	}
	if kind == Slice {
		r.Len = readInt(b[8:])
	}
	return r
}

// readInt reads a u32 alike on every target: one of 2^31 or more is negative.
func readInt(b []byte) int { return int(int32(le.Uint32(b))) }

// Bytes returns the image's data from a place on.
func (g *Graph) Bytes(p Place) []byte { return g.Image[Data][g.Blocks[p.Block].start+p.Offset:] }

// TextAt returns the bytes of the string whose offset and length start slot.
func (m *Image) TextAt(slot []byte) []byte { return m[Text][readInt(slot):][:readInt(slot[4:])] }

// element returns the place of a block's value with the given index.
func (g *Graph) element(block, index int) Place {
	return Place{block, index * g.Blocks[block].Type.Size}
}

// covers reports whether a reference of type t leads to all of a block.
func (g *Graph) covers(r Ref, t *Type) bool {
	b := &g.Blocks[r.Block]
	return b.Role != Memory || (t.Elem == b.Type && r.Len == b.Count)
}
