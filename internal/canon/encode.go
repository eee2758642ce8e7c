package canon

import (
	"bytes"
	"math"
	"slices"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/layout"
	"github.com/laige-go/laige/internal/packed"
	"github.com/laige-go/laige/internal/text"
)

// This file is the one encoding of a state, which docs/formats.md specifies.

// Limits on what a file may claim.
const (
	// MaxBytes is the most that the regions of a state in a file may have.
	MaxBytes = 64 << 20

	maxName      = 1024
	maxTypeDepth = 64
	maxTypeParts = 1 << 16

	// maxTick leaves room to play on without the count wrapping.
	maxTick = 1 << 62
)

// Write writes the state with its schema.
func (s *State) Write(w *packed.Writer) {
	s.Schema.write(w)
	w.Uint64(s.Tick)
	w.Raw(s.Bot[:])
	for _, region := range s.Regions {
		w.Bytes(region)
	}
}

// Read reads a state of at most maxBytes, and refuses one that no game could be
// in. It returns nil once the reader has failed.
func Read(r *packed.Reader, maxBytes int) *State {
	schema := readSchema(r)
	if r.Err() != nil {
		return nil
	}
	s := &State{Schema: schema, Tick: r.Uint64(), Regions: make([][]byte, schema.RegionCount())}
	if s.Tick > maxTick {
		r.Failf("the tick is %d, which no game reaches", s.Tick)
	}
	r.Raw(s.Bot[:])
	for i := range s.Regions {
		s.Regions[i] = r.Bytes(nil, "a region", int(min(schema.MaxSize(i), int64(maxBytes))))
		maxBytes -= len(s.Regions[i])
	}
	if r.Err() != nil {
		return nil
	}
	if err := s.Check(); err != nil {
		r.Failf("this world is impossible: %v", err)
		return nil
	}
	return s
}

func (s *Schema) write(w *packed.Writer) {
	w.Text(s.Game)
	w.Int(int(s.Edition))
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
	w.Int(len(s.Systems))
	for _, name := range s.Systems {
		w.Text(name)
	}
	for _, index := range s.Order {
		w.Int(index)
	}
	w.Int(len(s.Tracked))
	for _, name := range s.Tracked {
		w.Text(name)
	}
}

func readSchema(r *packed.Reader) *Schema {
	s := &Schema{Game: r.Text("the game's name", maxName), Edition: Edition(r.Int("the edition", math.MaxInt32))}
	if s.Edition != Original && s.Edition != Named {
		r.Failf("this build does not know edition %d", s.Edition)
	}
	s.Config = readConfig(r, s.Edition)
	types := typeReader{Reader: r}
	for range r.Int("the number of components", MaxComponents) {
		s.Components = append(s.Components, Component{Name: readName(r), Singleton: r.Bool("a flag"), Type: types.read(0)})
	}
	for range r.Int("the number of systems", MaxSystems) {
		s.Systems = append(s.Systems, readName(r))
	}
	for range s.Systems {
		s.Order = append(s.Order, r.Int("a system's index", len(s.Systems)-1))
	}
	for range r.Int("the number of tracked values", MaxTracked) {
		s.Tracked = append(s.Tracked, readName(r))
	}
	if hasRepeats(s.componentNames()) || hasRepeats(s.Systems) || hasRepeats(s.Order) {
		r.Failf("a component or a system comes twice")
	}
	return s.Seal()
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

// readName refuses what could break the line of a report, or control a terminal.
func readName(r *packed.Reader) string {
	name := r.Text("a name", maxName)
	if !text.IsWord(name) {
		r.Failf("the name %s is not one printable word", text.Quote(name))
	}
	return name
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
		name := readName(r.Reader)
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

// tryReading reports a schema that a reader would refuse, as it does for a very long name.
func (s *Schema) tryReading() error {
	data := SaveFormat.Pack(s.write)
	file, err := SaveFormat.Check(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	r := file.Open()
	defer r.Close()
	readSchema(r)
	if r.Err() != nil {
		return fault.Budget.Errorf("no reader would accept the names and types of this game: %s", fault.Detail(r.Err()))
	}
	return nil
}
