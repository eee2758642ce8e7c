package cli

import (
	"cmp"
	"context"
	"io"
	"math"
	"os"
	"sync/atomic"
	"time"

	"github.com/laige-go/laige/internal/safefile"
	"github.com/laige-go/laige/internal/step"
	"github.com/laige-go/laige/internal/tool/inputfile"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// liveFlags describe a run that is played, not replayed.
type liveFlags struct {
	*gameFlags
	ticks    uint64
	realtime bool
	input    string
	record   string
	hashes   string
}

func newLiveFlags(helpPage string) *liveFlags {
	f := &liveFlags{gameFlags: newGameFlags(helpPage)}
	number(f.flags, &f.ticks, "ticks", 0, math.MaxUint64)
	f.BoolVar(&f.realtime, "realtime", false, "")
	f.path(&f.input, "input")
	f.path(&f.record, "replay")
	return f
}

// A liveRun is a game with its input, and the files that it writes.
type liveRun struct {
	*tool
	flags     *liveFlags
	engine    *sim.Engine
	input     *inputfile.File
	recorder  *replay.Recorder
	hashFile  *hashFile
	completed atomic.Uint64 // ticks, for the watchdog

	progress  func(done, total uint64)
	summarize func(stats sim.RunStats, status string)
}

// newLiveRun does all that can fail before a file is touched.
func (t *tool) newLiveRun(f *liveFlags) (*liveRun, error) {
	err := cmp.Or(t.noMoreThan(f.flags, 0),
		t.protect("--replay", f.record, f.config, f.input),
		t.protectInputs("--hashes", f.hashes, f.config, f.input, f.record))
	for _, suffix := range []string{safefile.TempSuffix, safefile.CrashSuffix} {
		if f.record != "" && f.hashes != "" {
			err = cmp.Or(err, t.protectInputs("--hashes", f.hashes, f.record+suffix), t.protect("--replay", f.record, f.hashes+suffix))
		}
	}
	if err != nil {
		return nil, err
	}
	game, err := t.chooseGame(f.gameFlags, "arena")
	if err != nil {
		return nil, err
	}
	if !f.given["ticks"] {
		f.ticks = game.Ticks
	}
	l := &liveRun{tool: t, flags: f}
	if l.engine, err = sim.NewEngine(game); err != nil {
		return nil, at("engine", err)
	}
	if f.input != "" {
		if l.input, err = inputfile.Open(f.input, max(f.maxBytes, replay.DefaultMaxBytes)); err != nil {
			return nil, at("input", err)
		}
		if l.input.LastTick == 0 && !step.Requested() {
			t.say("input: warning: %s has no lines, so no tick has input", f.input)
		} else if f.ticks != 0 && l.input.LastTick > f.ticks {
			t.say("input: warning: the input goes on to tick %d, but the run ends at tick %d; set --ticks to play it all", l.input.LastTick, f.ticks)
		}
	}
	return l, nil
}

func (l *liveRun) close() {
	if l.input != nil {
		l.input.Close()
	}
}

// nextInput returns the coming tick's input, or io.EOF after the last tick.
func (l *liveRun) nextInput() ([]byte, error) {
	switch tick := l.engine.World().Tick(); {
	case tick == l.flags.ticks && tick != 0:
		return nil, io.EOF
	case l.input != nil:
		return l.input.Input(tick + 1)
	}
	return l.engine.BotInput()
}

func (l *liveRun) paced() bool { return l.flags.realtime || l.flags.ticks == 0 }

// play runs the game. The hash stream goes to out or to --hashes, if either is there.
func (l *liveRun) play(out io.Writer, baseline *replay.Baseline) error {
	if path := l.flags.hashes; path != "" { // before signals are caught, because opening a pipe can block
		file, err := l.createHashFile(path)
		if err != nil {
			return at("hashes", err)
		}
		l.hashFile, out = file, file
	}
	ctx, stop := interruptible()
	defer stop()
	if err := l.startRecording(); err != nil {
		return err
	}
	var (
		hashes *replay.HashStream
		stats  sim.RunStats
		err    error
	)
	if out != nil {
		hashes, err = replay.WatchHashes(l.engine, out, baseline)
	}
	if err == nil {
		stats, err = l.step(ctx)
	}
	if interrupted(err) && l.flags.ticks == 0 {
		err = nil // that is how an endless run ends
	}
	if err == nil && baseline != nil && hashes.Finish() != nil && exists(l.flags.record) {
		// Most likely --replay was meant to play that log, so do not replace it.
		l.recorder.Close()
		l.say("%s is untouched, and this run is in %s; to play a log, use --log, not --replay", l.flags.record, l.recorder.Path())
		l.recorder = nil
	}
	if err = l.conclude(stats, err); err != nil || baseline == nil {
		return err
	}
	return l.reportPlay(playOutcome{frames: stats.Ticks, err: hashes.Finish()}, false)
}

func (l *liveRun) startRecording() (err error) {
	f := l.flags
	if f.record != "" {
		l.recorder, err = replay.Record(l.engine, f.record, replay.RecordOptions{MaxBytes: f.maxBytes, Buffered: !l.paced()})
		if err != nil && l.hashFile != nil {
			l.hashFile.end(discard)
		}
	}
	return at("replay", err)
}

// patience is how long an interrupted run waits for its tick to end.
const patience = 2 * time.Second

func (l *liveRun) step(ctx context.Context) (sim.RunStats, error) {
	var settled atomic.Bool // by whichever comes first, the run's end or the watchdog
	context.AfterFunc(ctx, func() {
		if time.Sleep(patience); settled.CompareAndSwap(false, true) {
			// The tick could still end meanwhile, but the process is about to.
			l.say("tick %d does not end", l.completed.Load()+1)
			l.conclude(sim.RunStats{Ticks: l.completed.Load()}, context.Canceled)
			os.Exit(int(exitFailure))
		}
	})
	stats, err := l.engine.Run(ctx, sim.RunOptions{Ticks: l.flags.ticks, Paced: l.paced(), Input: func(tick uint64) ([]byte, error) {
		l.completed.Store(tick - 1)
		l.progress(tick-1, l.flags.ticks)
		if l.hashFile != nil && l.paced() {
			l.hashFile.Flush() // its error sticks
		}
		return l.nextInput()
	}})
	if !settled.CompareAndSwap(false, true) {
		select {} // the watchdog is ending the process
	}
	return stats, err
}
