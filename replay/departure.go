package replay

import (
	"fmt"

	"github.com/laige-go/laige/internal/history/engine"
)

// A DepartureError reports a replay that is not the match which its log recorded.
type DepartureError struct {
	// Tick is the first at which the log has another checksum. The one before it,
	// at the tick Agreed, was still right, unless Tick is the log's first.
	Tick, Agreed uint64
}

func (e *DepartureError) Error() string {
	const causes = "the game or its data has changed, it does not repeat itself, or something wrote to the recorded world between ticks"
	if e.Tick == e.Agreed {
		return fmt.Sprintf("the replay differs from the recorded match from its start, at tick %d: %s", e.Tick, causes)
	}
	return fmt.Sprintf("the replay leaves the recorded match after tick %d, and by tick %d: %s", e.Agreed, e.Tick, causes)
}

// compareWithLog holds the world against the log's checksum of its tick, if there is one.
func (p *Player) compareWithLog() {
	tick, first := p.engine.World().Tick(), p.log.firstTick()
	want, ok := p.log.checksums[tick-first]
	if !ok || p.departure != nil {
		return
	}
	state, err := engine.Of(p.engine).Peek()
	if err == nil && state.Checksum() == want {
		p.agreed = tick
		return
	}
	p.departure = &DepartureError{Tick: tick, Agreed: max(p.agreed, first)}
}

func (p *Player) warnOfDeparture() {
	if p.departure != nil && !p.isQuiet {
		p.isQuiet = true
		p.engine.Game().Logger.Warn("replay/left_recorded_match", "why", p.departure.Error())
	}
}

// judgeDeparture returns the error for a replay that has ended. A new field changes every
// checksum and need not change play, so a departure that one could explain is only a warning.
func (p *Player) judgeDeparture() error {
	if p.departure == nil {
		return nil
	}
	isSameLayout := p.log.id.SchemaHash == IdentityOf(p.engine.World()).SchemaHash
	if isSameLayout && p.departure.Tick != p.log.firstTick() {
		return p.departure
	}
	p.isQuiet = false
	p.warnOfDeparture()
	return nil
}
