// Package fuzz plays a game with many seeds and kinds of input, and
// shrinks the first run that fails.
//
// Every run gets a new worker process. A faulty game may keep package-level
// state, and then a shared process would make the result depend on which runs
// went before, and so on the number of cores.
package fuzz

import (
	"bytes"
	"context"
	"regexp"
	"sync"
	"time"

	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/base/mutate"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// SyncDepth is the rollback depth of each run's sync test. Many short
// rollbacks find more than a few long ones.
const SyncDepth = 2

// A Fuzzer holds the settings of one sweep.
type Fuzzer struct {
	// Worker is a command that calls [Work] when [IsWorker] is true.
	Worker []string
	Config sim.Config
	Sweep  mutate.Sweep
	// Ticks is the length of each run.
	Ticks uint64
	// Jobs is the number of workers that play at once.
	Jobs int
	// Timeout is how long one tick may take before it counts as a hang.
	Timeout time.Duration
	// NoSync leaves out the sync test after each run.
	NoSync bool

	// Progress is called after each run of the sweep, one call at a time.
	Progress func(done, total uint64)
	// Shrinking is called once a run has failed, before it is shrunk.
	Shrinking func()

	// Activity says, once Fuzz has returned, whether any run gave it something to check.
	Activity advice.Activity
}

// A Kind is a way for a run to fail.
type Kind string

const (
	// Panic means that the game panicked.
	Panic Kind = "panic"
	// Failed means that a system returned an error, or an invariant broke.
	Failed Kind = "failed"
	// Desync means that the sync test diverged.
	Desync Kind = "desync"
	// Crash means that the worker died.
	Crash Kind = "crash"
	// Hang means that a tick outlasted the timeout.
	Hang Kind = "hang"
	// Bot means that the bot failed or changed the world, which no replay repeats.
	Bot Kind = "bot"
)

// A Failure is how a run ended.
type Failure struct {
	Kind Kind
	Tick uint64
	// Message is one line, and Detail holds any further lines.
	Message string
	Detail  string
	// InSync is set if it takes a sync test to show the failure.
	InSync bool
}

var (
	digits = regexp.MustCompile(`-?[0-9][0-9a-fx.]*`)
	// panicSite matches the "(file.go:12)" that ends the message of a panic.
	panicSite = regexp.MustCompile(`\([^()]*:[0-9]+\)$`)
)

// sameAs reports whether g is the same failure as f. It ignores the numbers in
// the messages, which shrinking changes, except for the line of a panic.
func (f *Failure) sameAs(g *Failure) bool {
	return g != nil && f.Kind == g.Kind && f.InSync == g.InSync &&
		digits.ReplaceAllString(f.Message, "0") == digits.ReplaceAllString(g.Message, "0") &&
		panicSite.FindString(f.Message) == panicSite.FindString(g.Message)
}

// A Case is a run: what went in, and how it failed, if it did.
type Case struct {
	Identity replay.Identity
	// Inputs holds the input of each tick, starting with tick 1.
	Inputs  [][]byte
	Failure *Failure

	activity advice.Activity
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
	// There are no errors to handle: writing to a buffer cannot fail, and the
	// worker has checked each input.
	var data bytes.Buffer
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
	// Repeats is set if a replay failed the same way. If none did, Shrunk is Found.
	Repeats bool
	// Flaky is set if some replays of Shrunk do not fail that way.
	Flaky bool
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
		// mu guards the rest of these variables.
		mu         sync.Mutex
		next, done uint64
		// end drops to the index of the lowest run that has failed so far.
		end       = f.Sweep.Len()
		finding   *Finding
		searchErr error
	)
	// playNext plays one run, or returns false if none is left.
	playNext := func() bool {
		mu.Lock()
		i := next
		next++
		more := i < end
		mu.Unlock()
		if !more {
			return false
		}
		run, rand := f.Sweep.Run(i)
		j := job{
			Config:    f.Config,
			Ticks:     f.Ticks,
			Style:     style(run % uint64(styleCount)),
			StyleSeed: rand.Uint64(),
			Sync:      !f.NoSync,
		}
		j.Config.Seed = rand.Uint64()
		c, err := f.delegate(ctx, j)

		mu.Lock()
		defer mu.Unlock()
		if (err != nil || c.Failure != nil) && i < end {
			end = i
			finding = &Finding{Run: run, Found: c}
			searchErr = err
		}
		f.Activity.Changed = f.Activity.Changed || c.activity.Changed
		f.Activity.Filled = f.Activity.Filled || c.activity.Filled
		done++
		f.Progress(done, f.Sweep.Len())
		return true
	}
	var group sync.WaitGroup
	for range f.Jobs {
		group.Go(func() {
			for playNext() {
			}
		})
	}
	group.Wait()
	return finding, searchErr
}
