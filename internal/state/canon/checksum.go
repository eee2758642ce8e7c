package canon

import (
	"slices"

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
func (h *Hasher) Checksum(s *State, changed []bool) (sum uint64) {
	for _, p := range slices.Backward(s.Schema.parts) {
		sum = p.checksum(h, s, sum, changed)
	}
	return sum
}
