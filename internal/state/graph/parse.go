package graph

import (
	"errors"
	"fmt"
	"math"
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
	g.refs = make([]reference, 0, len(g.Blocks)+len(g.Blocks)/4)
	c := checker{Graph: g, boxes: make([]int32, len(g.Blocks))}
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

// A checker goes through the blocks in order. It gives each its role, and lists the references between them.
type checker struct {
	*Graph
	err error

	// textEnd is where the next string must start.
	textEnd int

	// block is the one that is being checked, and data has its bytes.
	block int
	data  []byte
	// boxes has, for each box, the index among the references of its interface.
	boxes []int32
}

func (c *checker) checkBlock(index int) {
	b := &c.Blocks[index]
	c.block, c.data, b.firstRef = index, c.Bytes(Place{Block: index}), len(c.refs)
	if b.Role == 0 {
		c.err = errors.New("is not reached from an earlier one")
		return
	}
	for offset := 0; offset < b.size() && b.Type.hasRules && c.err == nil; offset += b.Type.Size {
		switch b.Role {
		case Roots:
			for _, root := range b.Type.Fields {
				c.check(root.Type, root.Offset, standing{peers: math.MaxInt32})
			}
			if len(b.Type.Fields) == 0 {
				c.check(b.Type, 0, standing{})
			}
		case Entries:
			key, value := b.Type.key(), b.Type.value()
			c.check(key.Type, offset, standing{inKey: true})
			c.check(value.Type, offset+value.Offset, standing{peers: int32(b.Count)})
		case Box:
			// A box stands where its interface does.
			c.check(b.Type, offset, c.refs[c.boxes[index]].standing)
		default:
			c.check(b.Type, offset, standing{peers: int32(b.Count)})
		}
	}
}

// check goes through the value at an offset in the block.
func (c *checker) check(t *Type, offset int, s standing) {
	switch b := c.data[offset:]; {
	case !t.hasRules || c.err != nil:
	case t.Kind == Array:
		s.peers = max(s.peers, int32(t.Len))
		for i := range t.Len {
			c.check(t.Elem, offset+i*t.Elem.Size, s)
		}
	case len(t.Fields) > 0:
		for i := range t.ruleSteps {
			// Most parts are a bool or a nil, which need no call.
			switch part := &t.ruleSteps[i]; {
			case part.Kind == Number && b[part.offset] <= 1:
			case part.Kind == Pointer && le.Uint64(b[part.offset:]) == 0:
			case part.Kind == Slice && le.Uint64(b[part.offset:]) == 0 && le.Uint32(b[part.offset+8:]) == 0:
			default:
				c.check(part.Type, offset+part.offset, standing{inKey: s.inKey})
			}
		}
	case t.Kind.IsRef():
		l := leaf{Place{c.block, offset}, t}
		r := c.Ref(l.Place, t.Kind)
		if c.err = c.checkRef(l, r); c.err == nil && r.Leads() {
			c.boxes[r.Block] = int32(len(c.refs))
			c.refs = append(c.refs, reference{t, int32(offset), int32(r.Block), s, c.covers(r, t)})
		}
	default:
		c.err = c.checkLeaf(t, b)
	}
}

func (c *checker) checkLeaf(t *Type, b []byte) error {
	switch t.Kind {
	case Number:
		if b[0] > 1 {
			return errors.New("has a bool that is neither 0 nor 1")
		}
	case Struct:
		if b[0] != 0 {
			return errors.New("has an empty struct that is not zero")
		}
	default:
		start, length := readInt(b), readInt(b[4:])
		if start != c.textEnd || length < 0 || length > len(c.Image[Text])-start {
			return errors.New("has a string that does not follow the one before it")
		}
		c.textEnd += length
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
