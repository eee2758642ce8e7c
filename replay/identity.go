package replay

import (
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/fnv1a"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/sim"
)

// An Identity says which game and config a log belongs to. It does not cover
// the systems' code: hashes show when that has changed.
type Identity struct {
	Seed     uint64
	TickRate uint32

	// SchemaHash covers the components' order, sizes and alignments. In edition 2
	// it covers their names and types, the capacity and the churn budget, and a
	// log with another still plays.
	SchemaHash uint64

	Backend sim.Backend

	// ConfigHash covers the whole config. In edition 2 it covers the game's name,
	// and what SchemaHash does not.
	ConfigHash uint64
}

// IdentityOf returns the identity of a world's logs.
func IdentityOf(w *sim.World) Identity {
	id := originalIdentity(w)
	schema := engine.Of(w).Schema()
	if schema.Edition() != ecs.Named {
		return id
	}
	c := w.Config()
	// A sum does not depend on the order of registration.
	var components uint64
	for _, component := range schema.ECS.Components {
		components += uint64(fnv1a.Offset.Bytes([]byte(component.Name + " " + component.Type.String())))
	}
	id.SchemaHash = uint64(fnv1a.Offset.Words(components, uint64(c.Capacity), uint64(c.ChurnBudget)))
	id.ConfigHash = uint64(fnv1a.Offset.Words(uint64(ecs.Named), uint64(c.TickRate), c.Seed, enabledWord(c), uint64(c.Backend)).Bytes([]byte(schema.Game)))
	return id
}

func enabledWord(c sim.Config) uint64 {
	if c.Nondeterministic {
		return 0
	}
	return 1
}

// originalIdentity returns the identity by the rules of the C++ engine.
func originalIdentity(w *sim.World) Identity {
	// Both hashes take the C++ engine's words in its order, so that each
	// engine accepts the other's logs.
	components := w.Components()
	schema := fnv1a.Offset.Words(uint64(len(components)))
	for _, c := range components {
		schema = schema.Words(uint64(c.ID), uint64(c.Size), uint64(c.Align))
	}
	c := w.Config()
	config := fnv1a.Offset.Words(plainVersion, uint64(c.TickRate), uint64(c.Capacity), uint64(c.ChurnBudget), c.Seed, enabledWord(c), uint64(c.Backend))
	return Identity{
		Seed:       c.Seed,
		TickRate:   uint32(c.TickRate),
		SchemaHash: uint64(schema),
		Backend:    c.Backend,
		ConfigHash: uint64(config),
	}
}

// checkIdentity returns an [*IdentityError] unless a log can be played in a world.
func checkIdentity(name string, log Identity, w *sim.World) error {
	game := IdentityOf(w)
	named := engine.Of(w).Schema().Edition() == ecs.Named
	tolerated := log
	if named {
		tolerated.SchemaHash = game.SchemaHash
	}
	if tolerated == game {
		return nil
	}
	return &IdentityError{Name: name, Log: log, Game: game, named: named, beforeUpgrade: named && log == originalIdentity(w)}
}

// An IdentityError reports a log of another game or config. It matches
// [sim.ErrInvalidArgument].
type IdentityError struct {
	// Name is "the log", or in a diff "logA" or "logB".
	Name string

	Log, Game Identity

	// named is set for a game of edition 2, and beforeUpgrade if the log is of
	// the same game under the rules of the C++ engine.
	named, beforeUpgrade bool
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
	note(e.beforeUpgrade, "edition, whose generators draw other numbers; leave Game.Edition out to play it")
	note(!e.named && e.Log.SchemaHash != e.Game.SchemaHash, "set or order of components")
	note(e.Log.Backend != e.Game.Backend, "math backend")
	// The other settings reach the header only through the config hash, which
	// cannot say which of them differs.
	note(len(differing) == 0 && e.named, "game, edition or determinism setting")
	note(len(differing) == 0, "entity budget, churn budget or determinism setting")
	return string(fault.Invalid) + ": replay identity mismatch (" + e.Name + "): it was recorded with another " + strings.Join(differing, ", another ")
}

func (e *IdentityError) Unwrap() error { return fault.Invalid }
