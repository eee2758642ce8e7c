package sim

import (
	"fmt"
	"log/slog"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/ecs"
)

// A Game describes a simulation. It is a plain value: to run it with another
// seed, change Config in a copy.
type Game struct {
	Name   string
	Config Config

	// Ticks is the default length of a headless run. Zero means endless.
	Ticks uint64

	// Backends lists the arithmetic that Setup can provide. A config that asks
	// for another is refused, or its logs would claim arithmetic that was not
	// used. The default is [FixedPoint] alone.
	Backends []Backend

	// Setup registers components and systems and creates the first entities.
	// It is called once for each world.
	Setup func(w *World) error

	// Logger receives the engine's events. The default is [slog.Default].
	Logger *slog.Logger

	// Edition chooses the rules. Leave it out, unless the game has a C++ version
	// and so needs [EditionCPP].
	//
	// New matches then follow edition 2. There, [World.Hash] is the checksum, and a
	// system's generator goes by its name. So adding an idle system or an unused
	// component type changes nothing, and logs from before a change of components or
	// capacity still play. The tick rate may be from 1 to 1000, and a world may have
	// 8,192 combinations of components in place of 256.
	//
	// A game that sets no edition plays a log, a save, a box or a baseline by the
	// rules that the file was made with. One that sets 2 refuses the others.
	Edition int
}

// A Config holds the settings that, with the input, decide a run. All of it
// is part of a replay's identity. The JSON key of each field is in brackets.
type Config struct {
	// TickRate is the number of ticks in a second, 1..1000, or with
	// [EditionCPP] 20..120 [tick_rate_hz].
	TickRate int

	// Capacity is the most entities that can be alive, 0..65536 [entity_budget].
	Capacity int

	// ChurnBudget is how many components a tick may add and remove before the
	// engine warns. Zero means no budget [churn_per_frame_budget].
	ChurnBudget uint32

	// Seed decides what every generator draws [seed].
	Seed uint64

	// Backend must be one of the game's Backends [determinism.math].
	Backend Backend

	// Nondeterministic leaves the generators out of the C++ hash, and makes
	// replay refuse the game [determinism.enabled, negated].
	Nondeterministic bool
}

// A Backend is a kind of arithmetic.
type Backend uint32

// FixedPoint is the arithmetic of package fpx, and PinnedFloat is the arithmetic of package
// f32. Logs store these numbers.
const (
	FixedPoint  Backend = 0
	PinnedFloat Backend = 1
)

var backendNames = []string{"fixed_point_16_16", "float_pinned_32"}

// String returns the name that config files use.
func (b Backend) String() string {
	if b > PinnedFloat {
		return fmt.Sprintf("backend_%d", uint32(b))
	}
	return backendNames[b]
}

func (g *Game) validate() error {
	backends := g.Backends
	if len(backends) == 0 {
		backends = []Backend{FixedPoint}
	}
	c := g.Config
	minTickRate, maxTickRate := g.edition().TickRates()
	switch {
	case g.Edition != 0 && g.Edition != EditionCPP && g.Edition != int(ecs.Named):
		return fault.Invalid.Errorf("Game.Edition is %d; leave it out, or set it to sim.EditionCPP for the rules of the C++ engine", g.Edition)
	case g.Setup == nil:
		return fault.Invalid.Errorf("game %q has no Setup function", g.Name)
	case c.TickRate < minTickRate || c.TickRate > maxTickRate:
		return fault.Invalid.Errorf("Config.TickRate is %d; it must be in %d..%d", c.TickRate, minTickRate, maxTickRate)
	case c.Capacity < 0 || c.Capacity > maxCapacity:
		return fault.Invalid.Errorf("Config.Capacity is %d; it must be in 0..%d", c.Capacity, maxCapacity)
	case c.Backend > PinnedFloat || !slices.Contains(backends, c.Backend):
		return fault.Invalid.Errorf("game %q does not support %v; its Backends are %v", g.Name, c.Backend, backends)
	}
	return nil
}
