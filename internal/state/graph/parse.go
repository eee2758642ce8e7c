package graph

import (
	"errors"
	"fmt"
)

// Parse checks an image, which may come from anyone. The graph goes on using
// the image's memory.
//
// Every reference of the result stays within its block. Whether a value of the
// right type lies there is for package track to check, which knows the Go types.
func Parse(image Image) (*Graph, error) {
	types, err := knownTypes(image[Types])
	if err != nil {
		return nil, err
	}
	g := &Graph{Image: image}
	if err := g.readBlocks(types); err != nil {
		return nil, err
	}
	c := checker{Graph: g}
	for i := range g.Blocks {
		c.checkBlock(i)
		if c.err != nil {
			return nil, fmt.Errorf("block %d %w", i, c.err)
		}
	}
	if c.textEnd != len(image[Text]) {
		return nil, errors.New("some text belongs to no string")
	}
	return g, nil
}

func (g *Graph) readBlocks(types []*Type) error {
	list, data := g.Image[Blocks], g.Image[Data]
	count := len(list) / 8
	// Every block but the first needs a reference, of at least four bytes.
	if len(list)%8 != 0 || count == 0 || count > 1+len(data)/4 {
		return errors.New("the list of blocks has a wrong length")
	}
	g.Blocks = make([]Block, count)
	end := 0
	for i := range g.Blocks {
		index, count := readInt(list[8*i:]), readInt(list[8*i+4:])
		if index < 0 || index >= len(types) || count < 0 || count > (len(data)-end)/types[index].Size {
			return fmt.Errorf("block %d has no type, or more values than there is data", i)
		}
		g.Blocks[i] = Block{Type: types[index], Count: count, start: end}
		end += g.Blocks[i].size()
	}
	if end != len(data) {
		return errors.New("some data belongs to no block")
	}
	roots := &g.Blocks[0]
	if roots.Type != types[0] || roots.Type.Kind != Struct || roots.Count != 1 {
		return errors.New("block 0 is not a list of tracked values")
	}
	roots.Role = Roots
	return nil
}

// A checker goes through the blocks in order, and gives each its role.
type checker struct {
	*Graph
	err error

	// textEnd is where the next string must start.
	textEnd int
}

func (c *checker) checkBlock(index int) {
	b := &c.Blocks[index]
	if b.Role == 0 {
		c.err = errors.New("is not reached from an earlier one")
		return
	}
	for i := 0; i < b.Count && b.Type.hasRules && c.err == nil; i++ {
		b.Type.leavesWith(c.element(index, i), withRules, func(l leaf) bool {
			c.err = c.checkLeaf(l)
			return c.err == nil
		})
	}
}

func (c *checker) checkLeaf(l leaf) error {
	b := c.Bytes(l.Place)
	switch l.Kind {
	case Number:
		if b[0] > 1 {
			return errors.New("has a bool that is neither 0 nor 1")
		}
	case Struct:
		if b[0] != 0 {
			return errors.New("has an empty struct that is not zero")
		}
	case String, Printed:
		start, length := readInt(b), readInt(b[4:])
		if start != c.textEnd || length < 0 || length > len(c.Image[Text])-start {
			return errors.New("has a string that does not follow the one before it")
		}
		c.textEnd += length
	default:
		return c.checkRef(l, c.Ref(l.Place, l.Kind))
	}
	return nil
}

var errBadRef = errors.New("has a reference that does not fit what it leads to")

func (c *checker) checkRef(l leaf, r Ref) error {
	role := Memory
	switch l.Kind {
	case Map:
		role = Entries
	case Interface:
		role = Box
	}
	switch {
	case r.Block == Nil && r.Offset == 0 && (l.Kind != Slice || r.Len == 0):
		return nil
	case r.Block == Empty && r.Offset == 0 && role == Memory && r.Len >= 0:
		return nil
	case r.IsConst() && role != Box && r.Offset >= 0 && r.Len > 0:
		return nil
	case r.Block <= 0 || r.Block >= len(c.Blocks):
		return errBadRef
	}
	target := &c.Blocks[r.Block]
	fits := target.Role == 0 || target.Role == role
	switch role {
	case Memory:
		fits = fits && r.Offset >= 0 && r.Len > 0 && r.Len <= (target.size()-r.Offset)/l.Elem.Size
	case Entries:
		fits = fits && target.Type == l.Elem
	case Box:
		// A box that had a role already would be shared, or would hold itself.
		fits = target.Role == 0 && target.Count == 1 && target.Type.Kind != Interface
	}
	if !fits {
		return errBadRef
	}
	target.Role = role
	return nil
}
