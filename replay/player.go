package replay

import (
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/sim"
)

// A Player steps a game through a log, for a viewer or a test. It goes by the
// world's tick, so its engine may be restored to any tick of the log.
type Player struct {
	engine *sim.Engine
	log    *Log
	frames *frameIndex

	// keyframes is nil until the first Seek. failed is set if only a restore lets the engine go on.
	keyframes *keyframes
	failed    bool

	// departure is set once the replay is known to have left the recorded match.
	// agreed is the latest tick before that at which it had the log's checksum.
	departure *DepartureError
	agreed    uint64

	// isQuiet is set once that needs no warning.
	isQuiet bool
}

// A frameIndex reads a log's frames in any order, and quickly in sequence.
type frameIndex struct {
	log    *Log
	reader *Reader

	// bookmarks[i] is the reader's place after i*bookmarkEvery frames.
	bookmarks []bookmark
}

// Frames vary in length, so after a restore they are read on from a bookmark.
const bookmarkEvery = 1024

// NewPlayer sets up the game for the log, at the log's first tick.
func NewPlayer(game sim.Game, log *Log) (*Player, error) { return newPlayer(game, log, "the log") }

// newPlayer is [NewPlayer] with the name that an [*IdentityError] gives the log.
func newPlayer(game sim.Game, log *Log, name string) (*Player, error) {
	engine, err := log.engine(log.seeded(game), name)
	if err != nil {
		return nil, err
	}
	if IdentityOf(engine.World()) != log.id {
		engine.Game().Logger.Warn("replay/schema_changed", "log", name,
			"why", "it was recorded with other components, or another capacity or churn budget, so its old hashes may not hold")
	}
	if log.start != nil {
		if err := engine.Restore(log.start); err != nil {
			return nil, fault.At("the state that "+name+" starts from", err)
		}
	}
	// With room for an hour, stepping does not allocate.
	bookmarks := append(make([]bookmark, 0, 256), log.firstFrame)
	frames := &frameIndex{log: log, reader: log.readerAt(log.firstFrame), bookmarks: bookmarks}
	p := &Player{engine: engine, log: log, frames: frames}
	p.compareWithLog()
	return p, nil
}

// Engine returns the engine that the player steps.
func (p *Player) Engine() *sim.Engine { return p.engine }

// Step runs the next tick. After the last it returns io.EOF. The first tick that differs
// from a checksum in the log gives the warning replay/left_recorded_match.
func (p *Player) Step() error {
	input, err := p.nextInput()
	if err != nil {
		return err
	}
	err = p.engine.Step(input)
	p.failed = err != nil
	if err == nil {
		p.keep()
		p.compareWithLog()
		p.warnOfDeparture()
	}
	return err
}

// nextInput returns the input of the tick after the world's.
func (p *Player) nextInput() ([]byte, error) {
	tick, first := p.engine.World().Tick(), p.log.firstTick()
	if tick < first {
		return nil, fault.Invalid.Errorf("the engine is at tick %d, but the log starts at tick %d", tick, first)
	}
	return p.frames.after(tick - first)
}

// after returns the input that follows the given number of frames.
func (x *frameIndex) after(frames uint64) ([]byte, error) {
	if frames != x.reader.frames {
		x.reader = x.log.readerAt(x.bookmarks[min(frames/bookmarkEvery, uint64(len(x.bookmarks)-1))])
	}
	for {
		if x.reader.frames == uint64(len(x.bookmarks))*bookmarkEvery {
			x.bookmarks = append(x.bookmarks, x.reader.bookmark)
		}
		input, err := x.reader.Next()
		if err != nil || x.reader.frames > frames {
			return input, err
		}
	}
}

// RunTo steps until the world is at a tick, or returns io.EOF if the log is
// shorter. [sim.World.Fields] then gives the state by name. A tick that the
// world has passed is [sim.ErrInvalidArgument].
func (p *Player) RunTo(tick uint64) error {
	w := p.engine.World()
	if tick < w.Tick() {
		return fault.Invalid.Errorf("cannot run to tick %d, because the world is at tick %d; use Player.Seek, or restore an earlier snapshot first", tick, w.Tick())
	}
	for w.Tick() < tick {
		if err := p.Step(); err != nil {
			return err
		}
	}
	return nil
}
