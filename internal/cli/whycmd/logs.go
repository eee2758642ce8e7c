package whycmd

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/internal/page"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/replay"
)

// explainRecordings says where logs or baselines part, and whether the input or the game is at fault.
func (q *inquiry) explainRecordings() error {
	q.keepLogsOfOneGame()
	for _, other := range q.logs[min(len(q.logs), 1):] {
		if isGiven, err := q.compareInputs(q.logs[0], other); isGiven || err != nil {
			return err
		}
	}
	if err := q.compareRecords(); err != nil {
		return err
	}
	g, err := q.openGame(nil)
	if err != nil {
		return q.concludeWithoutGame(err)
	}
	input := "the bot's input"
	if len(q.logs) > 0 {
		input = "the input of " + q.logs[0].path
		g.playLog(q.logs[0].path)
	}
	if err := q.compareWithReplay(g); err != nil {
		return err
	}
	recorded := q.answer
	q.Result = ""
	err = q.sweep(g, input)
	switch {
	case recorded.Result != diverged:
	case q.Result == diverged:
		q.note("%s", recorded.Headline)
	default:
		q.Result, q.Headline = recorded.Result, recorded.Headline
		q.Help = "No check here shows a fault, so the cause lies in another version of the game, or on the machine that recorded it. A black box from there would have the step and the fields."
	}
	return err
}

// keepLogsOfOneGame passes over the logs whose game is not that of most.
func (q *inquiry) keepLogsOfOneGame() {
	schema := commonest(q.logs, func(l logFile) uint64 { return l.Identity().SchemaHash })
	q.logs = slices.DeleteFunc(q.logs, func(l logFile) bool {
		if l.Identity().SchemaHash != schema {
			q.warn("%s is passed over: it is of another game, or of another version", l.path)
		}
		return l.Identity().SchemaHash != schema
	})
}

// compareInputs answers if two matches were given something different.
func (q *inquiry) compareInputs(a, b logFile) (differs bool, err error) {
	rowsB := play.IdentityRows(b.Identity())
	for i, row := range play.IdentityRows(a.Identity()) {
		if row != rowsB[i] {
			report := &explain.Report{Step: explain.StepSetup, Cause: explain.Seed, Count: 1, Fields: []explain.Field{{Name: row.Name, A: row.Value, B: rowsB[i].Value}}}
			report.Advice = "The matches began with another seed or config, so the game is not at fault. Look at how each side got those."
			q.setReport(b.path+" parts from "+a.path, report, a.path, b.path)
			q.setLogs(0, a, b)
			return true, nil
		}
	}
	runA, runB := play.RunOf(a.Log), play.RunOf(b.Log)
	if max(runA.First, runB.First) >= min(runA.Last(), runB.Last()) {
		return false, fmt.Errorf("%s and %s have no tick in common; give two logs of one match", a.path, b.path)
	}
	found, err := diff.FirstInputDifference(diff.Recording{Start: runA.First, Inputs: a.Inputs()}, diff.Recording{Start: runB.First, Inputs: b.Inputs()})
	// A state that differed before the input did is the game's fault.
	if tick, _ := firstChecksumDifference(a, b); found == nil || err != nil || tick < found.Tick {
		return false, err
	}
	field := explain.Field{Name: "input", A: hex.EncodeToString(found.A), B: hex.EncodeToString(found.B)}
	report := &explain.Report{Tick: found.Tick, Step: explain.StepStart, Cause: explain.Input, Count: 1, Fields: []explain.Field{field}}
	report.Advice = "The input is at fault, and not the game's rules. Look at how each side gathered or received it."
	q.setReport(b.path+" parts from "+a.path, report, a.path, b.path)
	q.setLogs(found.Tick, a, b)
	q.Next = nextStep{"check the game on the first log's input", q.again(a.path)}
	return true, nil
}

// setLogs gives the page the ticks of two logs, if the game is at hand to play them.
func (q *inquiry) setLogs(tick uint64, logs ...logFile) {
	q.scene = func() (page.Scene, error) {
		g, err := q.openGame(nil)
		if err != nil {
			return page.Scene{}, errors.New("only the game can play a log; name it with --package or --run")
		}
		args := g.Scenario.Args
		return page.OfLogs([2]*replay.Log{logs[0].Log, logs[1].Log}, tick, func(side int, use func(engine.Engine) error) error {
			g.Scenario.Args = args
			g.playLog(logs[side].path)
			return q.drive(q.program(g), func(e protocol.Player) error { return use(e) })
		})
	}
}

// firstChecksumDifference returns the first tick at which two logs have different checksums, or the largest number.
func firstChecksumDifference(a, b logFile) (tick uint64, differs bool) {
	runA, runB := play.RunOf(a.Log), play.RunOf(b.Log)
	for tick := max(runA.First, runB.First); tick <= min(runA.Last(), runB.Last()); tick++ {
		sumA, hasA := a.Checksum(tick - runA.First)
		sumB, hasB := b.Checksum(tick - runB.First)
		if hasA && hasB && sumA != sumB {
			return tick, true
		}
	}
	return math.MaxUint64, false
}

// compareRecords compares the checksums of logs with equal input, and the baselines.
func (q *inquiry) compareRecords() error {
	for _, other := range q.logs[min(len(q.logs), 1):] {
		if tick, differs := firstChecksumDifference(q.logs[0], other); differs {
			q.conclude(diverged, "%s parts from %s by tick %d on equal input, so the game is at fault", other.path, q.logs[0].path, tick)
			return nil
		}
		q.Tried = append(q.Tried, fmt.Sprintf("%s has the input of %s", other.path, q.logs[0].path))
		if other.Frames() != q.logs[0].Frames() {
			q.note("%s has %d ticks and %s %d; only those that both have were compared", q.logs[0].path, q.logs[0].Frames(), other.path, other.Frames())
		}
	}
	for _, other := range q.baselines[min(len(q.baselines), 1):] {
		first := q.baselines[0]
		tick, differs, err := firstHashDifference(first.Tape, other.Tape)
		if err != nil {
			return err
		}
		if differs {
			q.conclude(diverged, "%s parts from %s at tick %d", other.path, first.path, tick)
			if len(q.logs) == 0 {
				q.note("hashes cannot show whether the input or the game is at fault; the logs of the two runs would")
			}
			return nil
		}
		q.Tried = append(q.Tried, fmt.Sprintf("%s agrees with %s on %s", other.path, first.path, text.Plural(int(min(first.Len(), other.Len())), "line")))
	}
	return nil
}

// firstHashDifference looks only at the ticks that both streams have.
func firstHashDifference(a, b *hashstream.Tape) (tick uint64, differs bool, err error) {
	tick, differs, err = hashstream.FirstDifference(a, b)
	return tick, differs && tick < min(a.Len(), b.Len()), err
}

// concludeWithoutGame takes the error that says why there is none.
func (q *inquiry) concludeWithoutGame(err error) error {
	if err != errNoGame {
		return err
	}
	switch {
	case q.Result == diverged:
	case len(q.Tried) > 0:
		q.conclude(agreed, "the files agree with each other")
	case len(q.logs) > 0:
		q.conclude(noVerdict, "%s has the input of %s, and only the game can check that", q.logs[0].path, text.Plural(int(q.logs[0].Frames()), "tick"))
	default:
		q.conclude(noVerdict, "%s has %s of hashes, and there is nothing to compare it with", q.baselines[0].path, text.Plural(int(q.baselines[0].Len()), "line"))
	}
	q.note("the game would add every check on this input, with the fields and the source line")
	q.Next = nextStep{"name the game with --package, or with --run if it is not in Go", cli.ShellLine(q.Self, []string{"--package=PATH/TO/GAME"}, q.Operands)}
	return nil
}

// compareWithReplay holds each file against a run of the game here.
func (q *inquiry) compareWithReplay(g *game) error {
	tell := func(path string, tick uint64, differs bool) {
		switch {
		case !differs:
			q.Tried = append(q.Tried, path+" agrees with a run here")
		case q.Result == diverged:
			q.note("%s parts from a run here by tick %d", path, tick)
		default:
			q.conclude(diverged, "%s parts from a run here by tick %d", path, tick)
		}
	}
	for _, log := range q.logs {
		tick, compared, err := q.firstDeparture(g, log)
		if err != nil {
			return err
		}
		if compared > 0 {
			tell(log.path, tick, tick != math.MaxUint64)
		}
	}
	if len(q.baselines) == 0 {
		return nil
	}
	var here hashstream.Tape
	defer here.Close()
	if err := q.recordHashes(g, &here); err != nil {
		return err
	}
	for _, b := range q.baselines {
		tick, differs, err := firstHashDifference(&here, b.Tape)
		if err != nil {
			return err
		}
		if differs && len(q.logs) == 0 {
			q.note("%s parts from the bot's run here at tick %d, as it must if it had other input; give its log too", b.path, tick)
			continue
		}
		tell(b.path, tick, differs)
	}
	return nil
}

// firstDeparture returns the first tick at which the game lacks a log's checksum, or the largest number.
func (q *inquiry) firstDeparture(g *game, log logFile) (tick uint64, compared int, err error) {
	tick = math.MaxUint64
	if log.Version() < 3 {
		return tick, 0, nil
	}
	first, progress := play.RunOf(log.Log).First, q.Stderr.Progress("replaying "+log.path)
	err = q.drive(q.program(g), func(e protocol.Player) (err error) {
		for ; err == nil; _, err = e.Play() {
			progress(e.Tick(), first+log.Frames())
			want, ok := log.Checksum(e.Tick() - first)
			if !ok || e.Tick() < first {
				continue
			}
			if compared++; want != e.View().Checksum() {
				tick = e.Tick()
				return nil
			}
		}
		if err == io.EOF {
			return nil
		}
		return err
	})
	return tick, compared, err
}

// recordHashes runs the game for as many lines as the longest baseline has.
func (q *inquiry) recordHashes(g *game, into *hashstream.Tape) error {
	if err := q.settleLength(g); err != nil {
		return err
	}
	process, err := q.program(g).StartPlain(q.ctx)
	if err != nil {
		return err
	}
	defer process.Close()
	lines := slices.MaxFunc(q.baselines, func(a, b baseline) int { return cmp.Compare(a.Len(), b.Len()) }).Len()
	for into.Len() < lines && err == nil {
		var hash uint64
		if hash, err = process.NextHash(); err == nil {
			err = into.Append(hash)
		}
	}
	if err == io.EOF {
		return nil
	}
	return q.stderr.Explain(err)
}
