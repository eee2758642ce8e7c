package fuzz

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/check/synctest"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

const (
	workerVariable = "LAIGE_FUZZ_WORKER"

	// marker starts each message, to tell it from what a game prints.
	marker = "laige-fuzz "
)

// IsWorker reports whether a fuzzer started this process.
func IsWorker() bool { return os.Getenv(workerVariable) == "1" }

// A job is one run. It plays Inputs back, or makes up new ones if Ticks is set.
type job struct {
	Config    sim.Config
	Inputs    [][]byte
	Ticks     uint64
	Style     style
	StyleSeed uint64

	// Sync asks for a sync test after the run.
	Sync bool
}

// A message goes from the worker to the fuzzer. Each input is sent before its
// tick runs, so that a crash cannot lose it.
type message struct {
	Identity *replay.Identity `json:",omitempty"`
	Tick     uint64           `json:",omitempty"`
	Input    []byte           `json:",omitempty"`

	// Syncing says that the sync test has begun, and from then on that it is alive.
	Syncing bool `json:",omitempty"`

	// Done comes last, with the run's failure and what it gave to check.
	Done     bool             `json:",omitempty"`
	Failure  *Failure         `json:",omitempty"`
	Activity *advice.Activity `json:",omitempty"`

	// Refusal says why the game cannot be fuzzed at all.
	Refusal string `json:",omitempty"`
}

// Work does one job, read from stdin, and reports on it to out.
func Work(game sim.Game, out io.Writer) error {
	w := worker{game: game, out: out}
	if err := json.NewDecoder(os.Stdin).Decode(&w.job); err != nil {
		return fault.Malformed.Errorf("%s is set, but stdin holds no job: %w", workerVariable, err)
	}
	// With a small stack, endless recursion fails fast.
	debug.SetMaxStack(64 << 20)
	w.game.Config = w.job.Config
	w.game.Logger = slog.New(slog.DiscardHandler)

	failure, err := w.do()
	if tickError, ok := errors.AsType[*sim.TickError](err); ok {
		failure = failureOf(tickError)
	} else if errors.Is(err, scan.ErrNoImport) {
		w.send(message{Refusal: fault.Detail(err) + "; add one, or pass --no-sync-test"})
		return nil
	} else if err != nil {
		w.send(message{Refusal: fault.Detail(err)})
		return nil
	}
	if failure != nil {
		failure.InSync = w.syncing
	}
	w.send(message{Done: true, Failure: failure, Activity: &w.activity})
	return nil
}

type worker struct {
	job  job
	game sim.Game
	out  io.Writer

	syncing  bool
	activity advice.Activity
}

func (w *worker) send(m message) {
	body, _ := json.Marshal(m) // A message is plain data.
	if _, err := fmt.Fprintf(w.out, "%s%s\n", marker, body); err != nil {
		os.Exit(2) // The fuzzer has gone.
	}
}

func (w *worker) do() (*Failure, error) {
	// Setup is wrapped so that even a world whose Setup fails has an identity.
	game := w.game
	game.Setup = func(world *sim.World) error {
		if !w.syncing {
			defer func() { w.send(message{Identity: new(replay.IdentityOf(world))}) }()
		}
		return w.game.Setup(world)
	}
	e, err := sim.NewEngine(game)
	if err != nil {
		return nil, err
	}
	// This is the process's first match, so it is the one for all others to repeat.
	reference := synctest.Record(engine.Of(e))
	defer reference.Close()
	log, failure, err := w.play(e)
	w.activity = reference.Activity()
	if failure != nil || err != nil || !w.job.Sync {
		return failure, err
	}
	return w.syncTest(reference, log)
}

// play runs the job's ticks, and returns their log.
func (w *worker) play(e *sim.Engine) (*replay.Log, *Failure, error) {
	var recorded bytes.Buffer
	// Writing to a buffer cannot fail.
	writer, _ := replay.NewWriter(&recorded, replay.IdentityOf(e.World()))
	player := newPlayer(e, w.job)
	for tick := uint64(1); tick <= cmp.Or(w.job.Ticks, uint64(len(w.job.Inputs))); tick++ {
		input, err := player.next(tick)
		if err == nil {
			err = writer.Append(input)
		}
		if err != nil {
			return nil, &Failure{Kind: Bot, Tick: tick, Message: fault.Detail(err)}, nil
		}
		w.send(message{Tick: tick, Input: input})
		if err := e.Step(input); err != nil {
			return nil, nil, err
		}
	}
	writer.Finish()
	log, err := replay.Parse(recorded.Bytes())
	return log, nil, err
}

func (w *worker) syncTest(reference *synctest.Reference, log *replay.Log) (*Failure, error) {
	var last time.Time
	beat := func(uint64) {
		if time.Since(last) > 10*time.Millisecond {
			last = time.Now()
			w.send(message{Syncing: true})
		}
	}
	w.syncing = true
	beat(0)
	report, err := reference.Test(synctest.Options{Inputs: log.Inputs(), Depth: SyncDepth, Limit: diff.DefaultEntries, Progress: beat})
	if report == nil {
		return nil, err
	}
	return &Failure{
		Kind:    Desync,
		Tick:    report.Tick,
		Message: fmt.Sprintf("tick %d: the sync test diverged in %s (%s)", report.Tick, cmp.Or(report.Step, "an unknown step"), report.Cause),
		Detail:  report.String() + report.Advice + "\n",
	}, nil
}

func failureOf(e *sim.TickError) *Failure {
	if e.Stack != "" {
		return &Failure{Kind: Panic, Tick: e.Tick, Message: e.Error()}
	}
	return &Failure{Kind: Failed, Tick: e.Tick, Message: e.Error()}
}
