package cells

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/state/fields"
)

// A node is a field, or a scope with all that it holds.
type node struct {
	identity
	kind  Kind
	value uint64

	// body is the cells of a scope, or those with the bytes of a field.
	body []byte
}

// An identity tells a node from the others in its scope.
type identity struct {
	name uint64

	// opener is the kind of a scope, or 0 for a field, whose type may differ between builds.
	opener Kind
	index  int64

	// repeat counts the earlier nodes in the scope that are the same in all of the above.
	repeat int
}

func (n *node) isScope() bool { return n.opener != 0 }

// hasSameContent reports whether two nodes are alike but for their identities.
func (n *node) hasSameContent(other *node) bool {
	return n.kind == other.kind && (n.isScope() || n.value == other.value) && bytes.Equal(n.body, other.body)
}

// data returns the bytes of a text, or of raw memory.
func (n *node) data() []byte {
	data := make([]byte, 0, len(n.body)/2)
	for rest := n.body; len(rest) > 0; rest = rest[Size:] {
		data = append(data, rest[8:Size]...)
	}
	return data[:n.value]
}

// nodesOf returns what stands directly in a scope.
func nodesOf(cells []byte) []node {
	nodes := make([]node, 0, min(len(cells)/Size, 1024))
	for len(cells) > 0 {
		n := node{kind: Kind(cells[0]), value: le.Uint64(cells[8:])}
		n.name = le.Uint64(cells) &^ 0xff
		cells = cells[Size:]
		switch n.kind {
		case leave:
			continue
		case enter, enterAt:
			n.opener, n.index = n.kind, int64(n.value)
			n.body = cells[:scopeSize(cells)]
		case Text, Bytes:
			n.body = cells[:Size*dataCells(n.value)]
		}
		cells = cells[len(n.body):]
		nodes = append(nodes, n)
	}
	countRepeats(nodes)
	return nodes
}

// countRepeats tells apart the nodes that a visit has named alike.
func countRepeats(nodes []node) {
	// Most scopes are objects with a few fields, for which a search is quicker than a map.
	const few = 48
	if len(nodes) <= few {
		for i := range nodes {
			for j := range i {
				if nodes[j].name == nodes[i].name && nodes[j].identity == nodes[i].identity {
					nodes[i].repeat++
				}
			}
		}
		return
	}
	seen := make(map[identity]int, len(nodes))
	for i := range nodes {
		first := nodes[i].identity
		nodes[i].repeat = seen[first]
		seen[first]++
	}
}

// scopeSize returns the bytes up to the cell that leaves a scope. One that is never left has all the rest.
func scopeSize(cells []byte) int {
	depth := 0
	for at := 0; at < len(cells); at += Size {
		switch Kind(cells[at]) {
		case enter, enterAt:
			depth++
		case leave:
			depth--
		}
		if depth < 0 {
			return at
		}
	}
	return len(cells)
}

// A place names a scope or a field of one state, as a dump in text does.
type place struct {
	names *dictionary
	path  string

	// repeats tells apart fields with one path, such as by "#2".
	repeats string
}

// maxPath is the length at which a path is clipped.
const maxPath = 4096

func (s *State) root() place { return place{names: &dictionary{region: s[Names]}} }

// of returns the place of a node in the scope at p.
func (p place) of(n *node) place {
	part := p.names.lookUp(n.name)
	if n.kind == enterAt {
		part += "[" + strconv.FormatInt(n.index, 10) + "]"
	}
	if p.path != "" && part != "" && part[0] != '[' {
		part = "." + part
	}
	p.path = text.Clip(p.path+part, maxPath)
	if n.repeat > 0 {
		p.repeats += "#" + strconv.Itoa(n.repeat+1)
	}
	return p
}

// field returns a field at p. The suffix is for a single byte of it.
func (p place) field(suffix string, value fields.Value) fields.Field {
	name := p.path
	if name == "" {
		name = "value"
	}
	f := fields.Field{Path: fields.ParsePath(name + suffix + p.repeats), Value: value}
	if strings.HasSuffix(name, ".draws") {
		f.Role = fields.Draws
	}
	return f
}

// A dictionary gives the names by their hashes. It reads them only once one is wanted.
type dictionary struct {
	region []byte
	byHash map[uint64]string
}

func (d *dictionary) lookUp(hash uint64) string {
	if d.byHash == nil {
		d.byHash = map[uint64]string{0: ""}
		for name := range bytes.SplitSeq(d.region, []byte{0}) {
			d.byHash[hashName(name)] = text.Clip(Escape(name), maxPath)
		}
	}
	if name, ok := d.byHash[hash]; ok {
		return name
	}
	// One side's write has been made to the state of another, which never had that name.
	return "unknown-" + strconv.FormatUint(hash>>8, 16)
}
