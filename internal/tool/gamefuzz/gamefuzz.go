// Package gamefuzz plays a game with many seeds and kinds of input, and
// shrinks the first run that fails.
//
// Every run gets a new worker process. A faulty game may keep package-level
// state, and then a shared process would make the result depend on which runs
// went before, and so on the number of cores.
package gamefuzz

import (
	"bytes"
	"context"
	"regexp"
	"sync"
	"time"

	"github.com/laige-go/laige/internal/tool/mutate"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// SyncDepth is the rollback depth of each run's sync test. Many short
// rollbacks find more than a few long ones.
const SyncDepth = 2

// A Fuzzer holds the settings of one sweep.
type Fuzzer struct {
	Worker  []string // a command that calls [Work] when [IsWorker]
	Config  sim.Config
	Sweep   mutate.Sweep
	Ticks   uint64
	Jobs    int
	Timeout time.Duration // for one tick

	Progress  func(done, total uint64)
	Shrinking func() // called once a run has failed
}

// A Kind is a way for a run to fail.
type Kind string

// The kinds of failure.
const (
	Panic  Kind = "panic"
	Failed Kind = "failed" // a system returned an error, or an invariant broke
	Desync Kind = "desync" // the sync test diverged
	Crash  Kind = "crash"  // the worker died
	Hang   Kind = "hang"
	Bot    Kind = "bot" // the bot failed or changed the world, which no replay repeats
)

// A Failure is how a run ended.
type Failure struct {
	Kind    Kind
	Tick    uint64
	Message string // one line
	Detail  string // more lines, if there are any
	InSync  bool   // it takes a sync test to show
}

var digits = regexp.MustCompile(`-?[0-9][0-9a-fx.]*`)
var panicSite = regexp.MustCompile(`\([^()]*:[0-9]+\)$`)

// sameAs ignores the numbers in the messages, which shrinking changes, except
// for the line of a panic.
func (f *Failure) sameAs(g *Failure) bool {
	return g != nil && f.Kind == g.Kind && f.InSync == g.InSync &&
		digits.ReplaceAllString(f.Message, "0") == digits.ReplaceAllString(g.Message, "0") &&
		panicSite.FindString(f.Message) == panicSite.FindString(g.Message)
}

// A Case is a run: what went in, and how it failed, if it did.
type Case struct {
	Identity replay.Identity
	Inputs   [][]byte // by tick - 1
	Failure  *Failure
}

// Busy returns the number of ticks that have input.
func (c Case) Busy() int {
	n := 0
	for _, input := range c.Inputs {
		if len(input) > 0 {
			n++
		}
	}
	return n
}

// Log returns the case as a replay log.
func (c Case) Log() []byte {
	var data bytes.Buffer // which cannot fail, and the worker has checked each input
	log, _ := replay.NewWriter(&data, c.Identity)
	for _, input := range c.Inputs {
		log.Append(input)
	}
	log.Finish()
	return data.Bytes()
}

// A Finding is the failing run with the lowest number.
type Finding struct {
	Run           uint64
	Found, Shrunk Case
	Repeats       bool // a replay failed the same way; if not, Shrunk is Found
	Flaky         bool // some replays of Shrunk do not
}

// Fuzz runs the sweep. It returns nil if every run passes. If shrinking is cut
// short, it returns the finding so far along with the error.
func (f *Fuzzer) Fuzz(ctx context.Context) (*Finding, error) {
	finding, err := f.search(ctx)
	if finding == nil || err != nil {
		return nil, err
	}
	f.Shrinking()
	return finding, f.shrink(ctx, finding)
}

// search hands out runs in order. After a failure, those before it still
// finish, so the lowest failing run is found whatever the timing.
func (f *Fuzzer) search(ctx context.Context) (*Finding, error) {
	var (
		mu         sync.Mutex
		next, done uint64
		end        = f.Sweep.Len()
		finding    *Finding
		failure    error
		workers    sync.WaitGroup
	)
	work := func() bool {
		mu.Lock()
		i := next
		next++
		more := i < end
		mu.Unlock()
		if !more {
			return false
		}
		run, rand := f.Sweep.Run(i)
		j := job{Config: f.Config, Ticks: f.Ticks, Style: style(run % uint64(styles)), StyleSeed: rand.Uint64(), Sync: true}
		j.Config.Seed = rand.Uint64()
		c, err := f.run(ctx, j)

		mu.Lock()
		defer mu.Unlock()
		if (err != nil || c.Failure != nil) && i < end {
			end, finding, failure = i, &Finding{Run: run, Found: c}, err
		}
		done++
		f.Progress(done, f.Sweep.Len())
		return true
	}
	for range f.Jobs {
		workers.Go(func() {
			for work() {
			}
		})
	}
	workers.Wait()
	return finding, failure
}
