package canon

import (
	"bytes"
	"math"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/packed"
	"github.com/laige-go/laige/internal/state/ecs"
)

// This file is the one encoding of a state, which docs/formats.md specifies.

const (
	// MaxBytes is the most that the regions of a state in a file may have.
	MaxBytes = 64 << 20

	// maxTick leaves room to play on without the count wrapping.
	maxTick = 1 << 62

	// These stand in place of the edition, for a state without entities.
	onlyCells  = 126
	noEntities = 127
)

// Write writes the state with its schema.
func (s *State) Write(w *packed.Writer) {
	s.Schema.write(w)
	w.Uint64(s.Tick)
	if s.Schema.ECS != nil {
		w.Raw(s.Bot[:])
	}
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
	if schema.ECS != nil {
		r.Raw(s.Bot[:])
	}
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
	if s.HasCells {
		w.Int(onlyCells)
		w.Uint64(s.Seed)
		return
	}
	if s.ECS == nil {
		w.Int(noEntities)
		w.Names(s.Steps)
	} else {
		w.Int(int(s.ECS.Edition))
		s.ECS.Write(w)
	}
	w.Names(s.Tracked)
}

func readSchema(r *packed.Reader) *Schema {
	s := &Schema{Game: r.Text("the game's name", packed.MaxName)}
	switch edition := r.Int("the edition", math.MaxInt32); edition {
	case onlyCells:
		s.HasCells, s.Seed = true, r.Uint64()
		return s.Seal()
	case noEntities:
		s.Steps = r.Names("steps", ecs.MaxSystems)
	default:
		s.ECS = ecs.ReadSchema(r, ecs.Edition(edition))
	}
	s.Tracked = r.Names("tracked values", MaxTracked)
	return s.Seal()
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
