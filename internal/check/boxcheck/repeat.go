package boxcheck

import (
	"cmp"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/history/engine"
)

// This file finds out whether the game repeats itself at the tick where it left the box.
//
// Each further replay goes to just before that tick, and runs it many times from a snapshot.
// Those runs need not agree with each other, since the game may have something that no
// snapshot holds. But a game that repeats itself gives the same series in each process.

const (
	// A box is replayed mostReplays times, or as often as replayTicks ticks allow. A tick
	// counts once more for each tickBytes of the state.
	mostReplays = 10
	replayTicks = 20_000
	tickBytes   = 64 << 10

	// It takes leastReplays to blame the player's machine: the first, and two series to compare.
	leastReplays = 3

	// retries is the length of a series.
	retries = 100
)

// affordableReplays returns how often to replay a comparison's game for the given number of ticks.
func (ch checker) affordableReplays(c *comparison, ticks uint64) int {
	work := max(ticks, 1) * uint64(1+c.stateSize/tickBytes)
	return cmp.Or(ch.Replays, int(max(min(replayTicks/work, mostReplays), 1)))
}

// An outcome is side A's checksum after a tick. It is 0 if that tick failed.
type outcome struct{ tick, checksum uint64 }

// repeatsItself reports whether further replays give what the first did at the tick of its finding.
func (ch checker) repeatsItself(c *comparison) (isSteady bool, err error) {
	if ch.hasOnlyOneEngine() {
		return true, nil
	}
	var firstSeries []uint64
	replays := max(ch.affordableReplays(c, c.outcome.tick), leastReplays)
	for done := 1; done < replays; done++ {
		var series []uint64
		err := ch.run(func(e engine.Engine) (err error) {
			series, err = ch.retry(e, c)
			return err
		})
		if err != nil {
			return false, laterFailure(err)
		}
		if firstSeries == nil {
			firstSeries = series
		}
		if series[0] != c.outcome.checksum || !slices.Equal(series, firstSeries) {
			return false, nil
		}
		if len(series) == 1 {
			// Without snapshots, only more replays can tell.
			replays = max(replays, cmp.Or(ch.Replays, mostReplays))
		}
	}
	return true, nil
}

// retry plays up to the finding's tick, and returns the checksum after each run of it.
func (ch checker) retry(e engine.Engine, c *comparison) (series []uint64, err error) {
	// A box that is short of time may not have seen the ticks just before.
	span := uint64(1)
	if c.isPartlyBlind() {
		span = maxBlindTicks
	}
	p, err := c.result.course.begin(e, ch.Progress)
	if err != nil {
		return nil, err
	}
	defer p.stop()
	if err := p.playTo(c.outcome.tick - min(span, c.outcome.tick)); err != nil {
		return nil, err
	}
	moves, err := p.takeUpTo(c.outcome.tick)
	if err != nil {
		return nil, err
	}
	var before engine.Snapshot
	if len(moves) > 0 && e.Traits().CannotLoad == nil {
		if before, err = e.Save(nil); err != nil {
			return nil, err
		}
	}
	for {
		checksum, err := checksumAfter(e, moves)
		isExpected := engine.IsFailure(err) && (len(series) > 0 || c.outcome.checksum == 0)
		if err != nil && !isExpected {
			return nil, err
		}
		ch.Progress(c.outcome.tick, c.outcome.tick)
		series = append(series, checksum)
		// A game whose snapshots do not work is one without any.
		if before == nil || err != nil || len(series) == retries || e.Load(before) != nil {
			return series, nil
		}
	}
}

func checksumAfter(e engine.Engine, moves []move) (uint64, error) {
	for _, m := range moves {
		if err := m.make(e); err != nil {
			return 0, err
		}
	}
	return e.View().Checksum(), nil
}

// blameChance changes the finding into one of a game that does not repeat itself.
func (c *comparison) blameChance() {
	c.result.Report.Cause, c.result.Source = explain.Unstable, proof.Chain{}
	c.result.Report.Advice = "Look for a loop over a map, ordering by address, an unseeded generator, uninitialised memory, the clock or a thread."
	c.result.Remarks = slices.DeleteFunc(c.result.Remarks, func(remark string) bool { return remark == c.words.FirstSuspect })
	c.remark("two replays here differ from each other, so the game does not repeat itself even on one machine")
}
