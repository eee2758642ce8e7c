package gamefuzz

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

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

const (
	workerVariable = "LAIGE_FUZZ_WORKER"
	marker         = "laige-fuzz " // starts each message
)

// IsWorker reports whether a fuzzer started this process.
func IsWorker() bool { return os.Getenv(workerVariable) == "1" }

// A job is one run: Inputs played back, or if Ticks is set, new ones.
type job struct {
	Config    sim.Config
	Inputs    [][]byte
	Ticks     uint64
	Style     style
	StyleSeed uint64
	Sync      bool // also do a sync test
}

// A message goes from the worker to the fuzzer. Each input is sent before its
// tick runs, so that a crash cannot lose it.
type message struct {
	Identity *replay.Identity `json:",omitempty"`
	Tick     uint64           `json:",omitempty"`
	Input    []byte           `json:",omitempty"`
	Syncing  bool             `json:",omitempty"` // also a sign of life
	Done     bool             `json:",omitempty"`
	Failure  *Failure         `json:",omitempty"`
	Refusal  string           `json:",omitempty"` // the game cannot be fuzzed
}

// Work does one job, read from stdin, and reports on it to out.
func Work(game sim.Game, out io.Writer) error {
	var j job
	if err := json.NewDecoder(os.Stdin).Decode(&j); err != nil {
		return fault.Malformed.Errorf("%s is set, but stdin holds no job: %w", workerVariable, err)
	}
	w := worker{game: game, out: out}
	debug.SetMaxStack(64 << 20) // so that endless recursion fails fast
	w.game.Config, w.game.Logger = j.Config, slog.New(slog.DiscardHandler)

	failure, err := w.do(j)
	if tickError, ok := errors.AsType[*sim.TickError](err); ok {
		failure = failureOf(tickError)
	} else if err != nil {
		w.send(message{Refusal: fault.Detail(err)})
		return nil
	}
	if failure != nil {
		failure.InSync = w.syncing
	}
	w.send(message{Done: true, Failure: failure})
	return nil
}

type worker struct {
	game    sim.Game
	out     io.Writer
	syncing bool
}

func (w *worker) send(m message) {
	body, _ := json.Marshal(m) // plain data
	if _, err := fmt.Fprintf(w.out, "%s%s\n", marker, body); err != nil {
		os.Exit(2) // the fuzzer has gone
	}
}

func (w *worker) do(j job) (*Failure, error) {
	// Wrapped, so that even a world whose Setup fails has an identity.
	game := w.game
	game.Setup = func(world *sim.World) error {
		defer func() { w.send(message{Identity: new(replay.IdentityOf(world))}) }()
		return w.game.Setup(world)
	}
	e, err := sim.NewEngine(game)
	if err != nil {
		return nil, err
	}
	var recorded bytes.Buffer // which cannot fail
	log, _ := replay.NewWriter(&recorded, replay.IdentityOf(e.World()))
	player := newPlayer(e, j)
	for tick := uint64(1); tick <= cmp.Or(j.Ticks, uint64(len(j.Inputs))); tick++ {
		input, err := player.next(tick)
		if err == nil {
			err = log.Append(input)
		}
		if err != nil {
			return &Failure{Kind: Bot, Tick: tick, Message: fault.Detail(err)}, nil
		}
		w.send(message{Tick: tick, Input: input})
		// A replayed sync test starts with a plain pass of its own.
		if j.Ticks > 0 || !j.Sync {
			if err := e.Step(input); err != nil {
				return nil, err
			}
		}
	}
	if !j.Sync {
		return nil, nil
	}
	log.Finish()
	return w.syncTest(recorded.Bytes())
}

func (w *worker) syncTest(recorded []byte) (*Failure, error) {
	log, err := replay.Parse(recorded)
	if err != nil {
		return nil, err
	}
	var last time.Time
	beat := func(_, _ uint64) {
		if time.Since(last) > 10*time.Millisecond {
			last = time.Now()
			w.send(message{Syncing: true})
		}
	}
	w.syncing = true
	beat(0, 0)
	report, err := replay.SyncTest(w.game, log, replay.SyncOptions{Depth: SyncDepth, Progress: beat})
	if report == nil {
		return nil, err
	}
	return &Failure{
		Kind: Desync, Tick: report.Tick, Detail: report.String() + report.Advice + "\n",
		Message: fmt.Sprintf("tick %d: the sync test diverged in %s (%s)", report.Tick, cmp.Or(report.Step, "an unknown step"), report.Cause),
	}, nil
}

func failureOf(e *sim.TickError) *Failure {
	if e.Stack != "" {
		return &Failure{Kind: Panic, Tick: e.Tick, Message: e.Error()}
	}
	return &Failure{Kind: Failed, Tick: e.Tick, Message: e.Error()}
}
