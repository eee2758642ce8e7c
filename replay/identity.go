package replay

import (
	"strings"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/fnv1a"
	"github.com/laige-go/laige/sim"
)

// An Identity says which game and config a log belongs to. It does not cover
// the systems' code: hashes show when that has changed.
type Identity struct {
	Seed     uint64
	TickRate uint32

	// SchemaHash covers the components' order, sizes and alignments.
	SchemaHash uint64

	Backend sim.Backend

	// ConfigHash covers the whole config.
	ConfigHash uint64
}

// IdentityOf returns the identity of a world's logs.
func IdentityOf(w *sim.World) Identity {
	// Both hashes take the C++ engine's words in its order, so that each
	// engine accepts the other's logs.
	components := w.Components()
	schema := fnv1a.Offset.Words(uint64(len(components)))
	for _, c := range components {
		schema = schema.Words(uint64(c.ID), uint64(c.Size), uint64(c.Align))
	}
	c := w.Config()
	enabled := uint64(1)
	if c.Nondeterministic {
		enabled = 0
	}
	config := fnv1a.Offset.Words(version, uint64(c.TickRate), uint64(c.Capacity), uint64(c.ChurnBudget), c.Seed, enabled, uint64(c.Backend))
	return Identity{
		Seed:       c.Seed,
		TickRate:   uint32(c.TickRate),
		SchemaHash: uint64(schema),
		Backend:    c.Backend,
		ConfigHash: uint64(config),
	}
}

// An IdentityError reports a log of another game or config. It matches
// [sim.ErrInvalidArgument].
type IdentityError struct {
	// Name is "the log", or in a diff "logA" or "logB".
	Name string

	Log, Game Identity
}

func (e *IdentityError) Error() string {
	var differing []string
	note := func(differs bool, what string) {
		if differs {
			differing = append(differing, what)
		}
	}
	note(e.Log.Seed != e.Game.Seed, "seed")
	note(e.Log.TickRate != e.Game.TickRate, "tick rate")
	note(e.Log.SchemaHash != e.Game.SchemaHash, "set or order of components")
	note(e.Log.Backend != e.Game.Backend, "math backend")
	// The other settings reach the header only through the config hash, which
	// cannot say which of them differs.
	note(len(differing) == 0, "entity budget, churn budget or determinism setting")
	return string(fault.Invalid) + ": replay identity mismatch (" + e.Name + "): it was recorded with another " + strings.Join(differing, ", another ")
}

func (e *IdentityError) Unwrap() error { return fault.Invalid }
