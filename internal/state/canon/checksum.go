package canon

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/internal/state/graph"
)

// A Hasher computes checksums, and keeps its memory from one to the next. The
// zero value is ready. The checksum covers exactly what [State.Fields] lists,
// and docs/formats.md specifies it.
type Hasher struct {
	entities ecs.Hasher

	// image has the hash of each region of the image, as a u64.
	image [8 * graph.Parts]byte
}

// Checksum returns the checksum of the state.
func (s *State) Checksum() uint64 { return new(Hasher).Checksum(s, nil) }

// Checksum returns the checksum of a state. If changed is not nil, it marks the
// only regions that have changed since the last call.
func (h *Hasher) Checksum(s *State, changed []bool) uint64 {
	if s.Schema.HasCells {
		return s.Cells().Checksum()
	}
	var sum uint64
	if s.Schema.HasImage() {
		for i, region := range s.Image() {
			if changed == nil || changed[s.Schema.FirstTracked()+i] {
				binary.LittleEndian.PutUint64(h.image[8*i:], xxh3.Hash(region))
			}
		}
		sum = xxh3.Hash(h.image[:])
	}
	if entities := s.Entities(); entities != nil {
		return h.entities.Checksum(entities, sum, changed)
	}
	return sum
}
