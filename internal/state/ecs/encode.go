package ecs

import (
	"math"
	"slices"

	"github.com/laige-go/laige/internal/base/packed"
	"github.com/laige-go/laige/internal/state/layout"
)

// Limits on what a file may claim.
const (
	maxTypeDepth = 64
	maxTypeParts = 1 << 16
)

// Write writes the schema after its edition, as docs/formats.md specifies.
func (s *Schema) Write(w *packed.Writer) {
	w.Int(s.Config.TickRate)
	w.Int(s.Config.Capacity)
	w.Uint64(uint64(s.Config.ChurnBudget))
	w.Uint64(s.Config.Seed)
	w.Int(int(s.Config.Backend))
	w.Bool(s.Config.Nondeterministic)
	w.Int(len(s.Components))
	for _, c := range s.Components {
		w.Text(c.Name)
		w.Bool(c.Singleton)
		writeType(w, c.Type)
	}
	w.Names(s.Systems)
	for _, index := range s.Order {
		w.Int(index)
	}
}

// ReadSchema is the reverse of [Schema.Write].
func ReadSchema(r *packed.Reader, edition Edition) *Schema {
	s := &Schema{Edition: edition}
	if s.Edition != Original && s.Edition != Named {
		r.Failf("this build does not know edition %d", s.Edition)
	}
	s.Config = readConfig(r, s.Edition)
	types := typeReader{Reader: r}
	for range r.Int("the number of components", MaxComponents) {
		s.Components = append(s.Components, Component{Name: r.Name(), Singleton: r.Bool("a flag"), Type: types.read(0)})
	}
	s.Systems = r.Names("systems", MaxSystems)
	for range s.Systems {
		s.Order = append(s.Order, r.Int("a system's index", len(s.Systems)-1))
	}
	if hasRepeats(s.componentNames()) || hasRepeats(s.Systems) || hasRepeats(s.Order) {
		r.Failf("a component or a system comes twice")
	}
	return s
}

func readConfig(r *packed.Reader, edition Edition) Config {
	lowest, highest := edition.TickRates()
	c := Config{TickRate: r.Int("the tick rate", highest), Capacity: r.Int("the capacity", MaxCapacity)}
	churn := r.Uint64()
	if c.TickRate < lowest || churn > math.MaxUint32 {
		r.Failf("the tick rate or the churn budget is out of range")
	}
	c.ChurnBudget = uint32(churn)
	c.Seed = r.Uint64()
	c.Backend = uint32(r.Int("the backend", 1))
	c.Nondeterministic = r.Bool("a flag")
	return c
}

func hasRepeats[T string | int](items []T) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(items)))) != len(items)
}

// A type is written without sizes or offsets. The reader works them out, so
// they cannot be wrong.
func writeType(w *packed.Writer, t *layout.Type) {
	w.Int(int(t.Kind))
	switch t.Kind {
	case layout.Array:
		w.Int(t.Len)
		writeType(w, t.Elem)
	case layout.Struct:
		w.Int(len(t.Fields))
		for _, f := range t.Fields {
			w.Text(f.Name)
			writeType(w, f.Type)
		}
	}
}

// A typeReader counts the parts of all the types in a schema, and the bytes of their names.
type typeReader struct {
	*packed.Reader
	parts, nameBytes int
}

// read never returns nil, so that a caller may go on after an error.
func (r *typeReader) read(depth int) *layout.Type {
	r.parts++
	if depth > maxTypeDepth || r.parts > maxTypeParts || r.nameBytes > 64*maxTypeParts {
		r.Failf("the types are over %d levels deep, or have over %d parts", maxTypeDepth, maxTypeParts)
	}
	var t *layout.Type
	var err error
	switch kind := layout.Kind(r.Int("a kind of type", int(layout.Struct))); {
	case kind.IsLeaf():
		return layout.Leaf(kind)
	case kind == layout.Array:
		length := r.Int("the length of an array", layout.MaxSize)
		t, err = layout.ArrayOf(length, r.read(depth+1))
	case kind == layout.Struct:
		t, err = layout.StructOf(r.readFields(depth))
	default:
		r.Failf("a type has no kind")
	}
	if err != nil {
		r.Failf("a type %v", err)
	}
	if r.Err() != nil {
		return layout.Leaf(layout.Bool)
	}
	return t
}

func (r *typeReader) readFields(depth int) []layout.Field {
	var parts []layout.Field
	var names []string
	for range r.Int("the number of fields", maxTypeParts) {
		if r.Err() != nil {
			return nil
		}
		name := r.Name()
		r.nameBytes += len(name)
		parts = append(parts, layout.Field{Name: name, Type: r.read(depth + 1)})
		if name != "_" {
			names = append(names, name)
		}
	}
	if hasRepeats(names) {
		r.Failf("a struct has two fields of one name")
	}
	return parts
}
