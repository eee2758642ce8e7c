package runcmd

import (
	"context"
	"io"
	"math"
	"os"
	"sync/atomic"
	"time"

	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/history/logfile"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// The flags of a live run.
var (
	Ticks        = cli.Number[uint64]("ticks", 0, math.MaxUint64)
	realtimeFlag = cli.Switch("realtime")
	inputFlag    = cli.Path("input")
)

// LiveFlags returns the flags of a mode that plays live, after the mode's own.
func LiveFlags(own ...cli.Flag) []cli.Flag {
	return play.GameFlags(append(own, cli.Seed, Ticks, realtimeFlag, inputFlag, Record, loadFlag, play.Save, blackboxFlag)...)
}

// A Live is a run that is played, not replayed: a game with its input, and the
// files that it writes.
type Live struct {
	Engine *sim.Engine

	tool *cli.Tool
	game sim.Game

	// The run starts at the tick first, and lasts the given number of ticks, or is endless for 0.
	first, ticks uint64
	paced        bool

	// input is nil if the bot plays.
	input *logfile.Inputs

	files     files
	reporting Reporting
}

// Reporting says how a live run shows itself.
type Reporting struct {
	// Hashes, if set, receives the hash stream, and Baseline is what to expect of it.
	Hashes   io.Writer
	Baseline *replay.Baseline

	Progress func(done, total uint64)

	// Summary is called once the files are settled, however the run ended.
	Summary func(stats sim.RunStats, status string)
}

// NewLive does all that can fail before a file is touched.
func NewLive(t *cli.Tool) (*Live, error) {
	if err := protectFiles(t); err != nil {
		return nil, err
	}
	engine, err := startEngine(t)
	if err != nil {
		return nil, err
	}
	game := engine.Game()
	l := &Live{Engine: engine, tool: t, game: game, first: engine.World().Tick(), ticks: Ticks.Or(game.Ticks).Get(t)}
	l.paced = realtimeFlag.Get(t) || l.ticks == 0
	if inputFlag.Given(t) {
		if err := l.openInput(inputFlag.Get(t)); err != nil {
			return nil, cli.InStage("input", err)
		}
	}
	return l, nil
}

func (l *Live) openInput(path string) error {
	input, err := logfile.OpenInputs(path, play.PipeCap(l.tool))
	if err != nil {
		return err
	}
	l.input = input
	switch {
	case input.LastTick == 0 && !protocol.Requested():
		l.tool.Say("input: warning: %s has no lines, so no tick has input", path)
	case l.ticks != 0 && input.LastTick > l.first+l.ticks:
		l.tool.Say("input: warning: the input goes on to tick %d, but the run ends at tick %d; set --ticks to play it all", input.LastTick, l.first+l.ticks)
	case input.LastTick != 0 && input.LastTick <= l.first:
		l.tool.Say("input: warning: the input ends at tick %d, but the save is at tick %d; number the lines by the game's ticks", input.LastTick, l.first)
	}
	return nil
}

// Close closes the input file.
func (l *Live) Close() {
	if l.input != nil {
		l.input.Close()
	}
}

// Length returns the number of ticks to play, or 0 for an endless run.
func (l *Live) Length() uint64 { return l.ticks }

// Step runs the next tick, or returns io.EOF after the last.
func (l *Live) Step() error {
	tick := l.Engine.World().Tick()
	if l.ticks != 0 && tick-l.first == l.ticks {
		return io.EOF
	}
	input, err := l.inputFor(tick + 1)
	if err != nil {
		return err
	}
	return l.Engine.Step(input)
}

func (l *Live) inputFor(tick uint64) ([]byte, error) {
	if l.input != nil {
		return l.input.Input(tick)
	}
	return l.Engine.BotInput()
}

// Play runs the game to its end, settles its files, and reports.
func (l *Live) Play(reporting Reporting) error {
	l.reporting = reporting
	box, err := l.attachBox()
	if err != nil {
		return err
	}
	// Opening a pipe can block, so that comes before signals are caught.
	if err := l.openHashes(); err != nil {
		return err
	}
	ctx, stop := cli.Interruptible()
	defer stop()
	if err := l.startRecording(); err != nil {
		return err
	}
	var stats sim.RunStats
	hashes, err := l.watchHashes()
	if err == nil {
		stats, err = l.runWatched(ctx)
	}
	if interrupted(err) && l.ticks == 0 {
		err = nil // That is how an endless run ends.
	}
	l.files.unsavedState = l.saveStates(box, err)
	if err != nil || reporting.Baseline == nil {
		return l.conclude(stats, err)
	}
	mismatch := hashes.Finish()
	if mismatch != nil {
		l.spareOldLog()
	}
	if err := l.conclude(stats, nil); err != nil {
		return err
	}
	return play.Report(l.tool, l.game, play.Run{First: l.first, Frames: stats.Ticks, Live: true}, mismatch)
}

// watchHashes returns nil if nobody but the recorder wants the hashes.
func (l *Live) watchHashes() (*replay.HashStream, error) {
	out := l.reporting.Hashes
	if l.files.hashes != nil {
		out = l.files.hashes
	}
	if out == nil {
		return nil, nil
	}
	return replay.WatchHashes(l.Engine, out, l.reporting.Baseline)
}

// runWatched runs the ticks. If one outlasts an interrupt, a watchdog settles
// the files and ends the process. The tick may still be writing to the world
// then, so the watchdog uses only the files, which have locks of their own.
func (l *Live) runWatched(ctx context.Context) (sim.RunStats, error) {
	var completed atomic.Uint64
	// Whichever sets this first, the run or the watchdog, concludes.
	var ended atomic.Bool
	context.AfterFunc(ctx, func() {
		time.Sleep(cli.Patience)
		if ended.CompareAndSwap(false, true) {
			ticks := completed.Load()
			l.tool.Say("tick %d does not end", l.first+ticks+1)
			l.conclude(sim.RunStats{Ticks: ticks}, context.Canceled)
			os.Exit(int(cli.ExitFailure))
		}
	})
	input := func(tick uint64) ([]byte, error) {
		done := tick - 1 - l.first
		completed.Store(done)
		l.reporting.Progress(done, l.ticks)
		if l.files.hashes != nil && l.paced {
			l.files.hashes.Flush()
		}
		return l.inputFor(tick)
	}
	stats, err := l.Engine.Run(ctx, sim.RunOptions{Ticks: l.ticks, Paced: l.paced, Input: input})
	if !ended.CompareAndSwap(false, true) {
		select {} // The watchdog is ending the process.
	}
	return stats, err
}
