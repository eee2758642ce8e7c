package boxcheck

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
)

// A comparison holds a box against side A.
type comparison struct {
	Options
	box *boxfile.File

	// build describes side A's program.
	build platform.Build

	// final is the last tick that cannot rest on guessed input. guessed is the first later
	// tick whose input differs, where the comparison ends.
	final, guessed uint64

	otherSeed bool
	words     advice.Vocabulary

	// stretch is the one of the box that is being compared. If side A is a box too, it is at peerStretch, in an epoch.
	stretch, peerStretch *stretch
	epoch                int

	replayState

	// early is the first difference before the window. agreed has the first and the
	// last tick there with equal checksums.
	early  *explain.Report
	agreed *[2]uint64

	// starts has the ticks at which a side has loaded a save.
	starts []uint64

	// isBlind is set while a side has not looked at the latest tick. blindTicks has
	// side A's ticks since the last that both looked at.
	isBlind    bool
	blindTicks []*journal.Tick

	a, b   source.Source
	result Result

	// inputTick is the first tick with different input, and strayTick the first
	// after which only one side was written to. Each is 0 for none.
	inputTick, strayTick uint64

	// bothWrite is set once both sides have been written to between the same two ticks.
	bothWrite bool

	activity advice.Activity

	// trail is nil unless the box has marks. guiltyLabels are those of the step in the report.
	trail *markTrail
	// stepSearch is set if the report is of a whole tick, of which side A has the steps.
	stepSearch *stepSearch

	guiltyLabels [2]journal.Label
}

// A replayState is the part of a comparison that is only for a side A which runs.
type replayState struct {
	engine    engine.Engine
	wish      wish
	stretches []*stretch
	writes    writeLog

	// ticksCompared and ticksRepeated add up to all that the engine has run.
	ticksCompared, ticksRepeated uint64

	// stateSize is the bytes of the state that Setup leaves.
	stateSize int

	// isAtEndOfStretch is set if the engine has come from Setup to the end of the latest stretch.
	isAtEndOfStretch bool

	// outcome describes the tick in which the sides first differ. failure is set if the game failed there.
	outcome outcome
	failure error

	// exported names the values of the game's exporters, and losses has what the latest load did not bring back.
	exported []string
	losses   []fields.Loss
}

// newComparison returns one in which side A has a build and a schema.
func newComparison(box *boxfile.File, build platform.Build, schema *canon.Schema, opts Options) *comparison {
	c := &comparison{Options: opts, box: box, build: build, final: math.MaxUint64, words: wordsFor(box)}
	c.otherSeed = schema.Config().Seed != box.Schema.Config().Seed
	c.result.Builds = slices.DeleteFunc(platform.Compare(build, box.Build), func(d platform.Difference) bool {
		// Only a build of the matrix has these.
		return d.Name == platform.MatrixTarget || d.Name == platform.HeapFilled || d.Name == platform.HeapFalls
	})
	c.result.Layouts = append(schema.Differences(box.Schema, "a", "b"), schema.Config().Differences(box.Schema.Config(), "a", "b")...)
	return c
}

func wordsFor(box *boxfile.File) advice.Vocabulary { return advice.VocabularyOf(box.Schema) }

// maxBlindTicks is the most ticks in a row that a box passes over.
const maxBlindTicks = 8

// longestRollback is the most ticks that a game is thought to run on guessed input.
const longestRollback = 30

// compareWindow compares the sides from a tick on, concludes, and closes side A.
func (c *comparison) compareWindow(a source.Source, first uint64) error {
	defer a.Close()
	if c.guessed != 0 {
		c.concludeWithoutWindow()
		return nil
	}
	b, err := source.OfBox(c.box).Open()
	if err != nil {
		return err
	}
	defer b.Close()
	c.a, c.b = a, b
	if err := cmp.Or(c.skipTo(a, first), b.SkipTo(first)); err != nil {
		return err
	}
	c.result.First, c.result.Last = first, first
	c.startMarks()
	switch {
	case diff.Equal(a.State(), b.State(), canon.Everything):
		err = c.compareTicks()
		if c.early != nil && c.result.Report != nil {
			c.remark("the sides had also differed at tick %d, and then agreed again", c.early.Tick)
		}
	case c.early != nil || !c.isGuessedStart(first):
		err = c.explainFirstState()
	}
	c.conclude()
	return err
}

// skipTo shows progress, because a log may start hours before the box.
func (c *comparison) skipTo(s source.Source, tick uint64) error {
	for now := s.State().Tick; now < tick; now++ {
		c.Progress(now, c.box.Last)
		if err := s.SkipTo(now + 1); err != nil {
			return err
		}
	}
	return nil
}

// compareTicks moves both sides on until they differ, or either ends.
func (c *comparison) compareTicks() error {
	for {
		if !c.activity.Changed {
			c.activity.See(c.b.State().Checksum(), c.b.State().IsEmpty())
		}
		tickB, err := c.b.Next()
		if err != nil {
			return c.compareEnds(err, true)
		}
		if tickB.WroteBefore() && c.engine != nil {
			before := c.b.State().Clone()
			tickB.Undo(before, nil)
			if _, err := c.offerWrite(writeIn(journal.Transition{State: before, Tick: tickB})); err != nil {
				return err
			}
		}
		c.ticksCompared++
		tickA, err := c.a.Next()
		if err != nil {
			return c.compareEnds(err, false)
		}
		if c.isGuess(tickB.Number, tickA.Input, tickB.Input) {
			return c.compareWritesBefore()
		}
		c.Progress(tickB.Number-c.result.First, c.box.Last-c.result.First+1)
		c.result.Last = tickB.Number
		c.fetchMarks(tickB.Number)
		if !c.isBlind {
			c.blindTicks = nil
		}
		if c.isBlind = tickA.Unseen || tickB.Unseen; c.isBlind && len(c.blindTicks) < maxBlindTicks {
			c.blindTicks = append(c.blindTicks, tickA.Clone())
		}
		if c.isBlind {
			c.noteHarmless(tickA, tickB)
			continue
		}
		if diff.Equal(c.a.State(), c.b.State(), canon.Everything) && (tickA.Failure == "") == (tickB.Failure == "") {
			c.noteHarmless(tickA, tickB)
			c.learnMarks(tickB.Number)
			c.writes.unrepeated = ""
			continue
		}
		c.outcome, c.failure = outcome{tick: tickB.Number}, c.a.Err()
		if tickA.Failure == "" {
			c.outcome.checksum = c.a.State().Checksum()
		}
		if tickA.Unwatched || tickB.Unwatched {
			c.noteHarmless(tickA, tickB)
			return c.explainEnds(tickA, tickB)
		}
		break
	}
	if err := c.explainTick(c.a.Rewind(), c.b.Rewind()); err != nil || c.result.Report != nil {
		return err
	}
	return fault.Malformed.Errorf("the states differ after tick %d, but after none of its steps; the black box is not valid", c.result.Last)
}

// isGuess reports whether a rollback may yet have mended a tick's input. Two healthy
// players differ from there on, so nothing later can be compared.
func (c *comparison) isGuess(tick uint64, inputA, inputB []byte) bool {
	if tick > c.final && !bytes.Equal(inputA, inputB) {
		c.guessed = tick
	}
	return c.guessed != 0
}

// isGuessedStart reports whether states that differ where a comparison begins may do so because of a guess.
func (c *comparison) isGuessedStart(tick uint64) bool {
	if tick > c.final && c.agreed == nil {
		c.guessed = tick
	}
	return c.guessed != 0
}

// compareWritesBefore looks at what was written before the latest tick, and not at the tick itself.
func (c *comparison) compareWritesBefore() error {
	if c.bothWrite || c.isBlind {
		return nil
	}
	found, err := c.blame(c.a.Rewind(), c.b.Rewind())
	if err == nil && found.Count > 0 && IsWrite(found.Step) {
		c.result.Report = new(c.report(found, c.situation()))
	}
	return err
}

// compareEnds takes the error that has ended a side. If that is io.EOF, it compares
// what has been written since the last tick that both have.
func (c *comparison) compareEnds(end error, hasEndedB bool) (err error) {
	if end != io.EOF {
		return end
	}
	if c.isBlind {
		return nil
	}
	var b journal.Transition
	if !hasEndedB {
		b = c.b.Rewind()
	} else if b, err = c.b.Pending(); err != nil {
		return err
	}
	if hasEndedB && b.Tick.WroteBefore() {
		if isHandled, err := c.offerWrite(writeIn(b)); isHandled || err != nil {
			return err
		}
	}
	a, err := c.a.Pending()
	if err != nil || c.writes.unrepeated != "" {
		return err
	}
	// A box that ends here may have been saved before a write that its game was about to make too.
	mayLackWrite := func(own, other journal.Transition) bool { return !own.Tick.Ran && other.Tick.WroteBefore() }
	if c.engine == nil && (mayLackWrite(a, b) || mayLackWrite(b, a)) {
		c.remark("something wrote to a state after tick %d, which was not compared, because a box ends there", c.result.Last)
		return nil
	}
	return c.explainTick(a, b)
}

// noteHarmless remembers differences that a tick has left no trace of.
func (c *comparison) noteHarmless(a, b *journal.Tick) {
	if c.inputTick == 0 && !bytes.Equal(a.Input, b.Input) {
		c.inputTick = b.Number
	}
	if c.strayTick == 0 && a.WroteBefore() != b.WroteBefore() && !a.Unwatched && !b.Unwatched {
		c.strayTick = b.Number
	}
	c.bothWrite = c.bothWrite || (a.WroteBefore() && b.WroteBefore())
}
