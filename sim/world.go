package sim

import "github.com/laige-go/laige/sim/prng"

// A World holds the state of one run of a game. [NewEngine] makes it.
type World struct {
	state

	observed bool // so a change between ticks would be missing from a log
	phase    phase
	handles  []handle // by component
	systems  []System // by id - 1
	hooks    Hooks

	loops      []*loop // the running ones
	everything loop    // of All
	deferred   []change
	staged     []handle // those with values waiting
	epoch      uint32   // rises when the staged values are dropped
	churn      uint64   // components added and removed in this tick

	hints  [2048]uint16 // likely results of toggle
	hasher *hasher      // made by the first hash
}

// A phase says whose code is running, and so what it may do.
type phase uint8

const (
	inSetup phase = iota
	betweenTicks
	inSystem
	inHook
)

// botStream is the bot's substream, clear of every system's.
const botStream = 1 << 32

func newWorld(config Config) *World {
	w := &World{state: newState(&schema{config: config}), epoch: 1}
	w.botRand = prng.Substream(config.Seed, botStream)
	w.everything.world = w
	w.loops = make([]*loop, 0, 8)
	w.deferred = make([]change, 0, 4*stagedRoom)
	return w
}

// Config returns the world's configuration. For random numbers in Setup, use
// prng.New(w.Config().Seed); no system draws from that generator.
func (w *World) Config() Config { return w.config }

// Tick returns the number of the running tick, or between ticks that of the
// last one. It is 0 after Setup.
func (w *World) Tick() uint64 { return w.tick }

func (w *World) mustBeInSetup(call string) {
	if w.phase != inSetup {
		panic("sim: " + call + " belongs in the game's Setup")
	}
}

func (w *World) mayChange() {
	if w.phase == inHook {
		panic("sim: a hook may not change the world, because a replay would not; do it in a system")
	}
	if w.phase == betweenTicks && w.observed {
		panic("sim: a recorded world may not change between ticks, because a replay would not; pass the change to a system as input")
	}
}
