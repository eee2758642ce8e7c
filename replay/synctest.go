package replay

import (
	"cmp"
	"io"
	"log/slog"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/check/synctest"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/sim"
)

// How many ticks a sync test rolls back.
const (
	DefaultDepth = 8
	MaxDepth     = 256
)

// SyncOptions configure [SyncTest].
type SyncOptions struct {
	// Depth is the length of each rollback in ticks, at most [MaxDepth]. 0 means [DefaultDepth].
	Depth int

	// Entries is as in [DiffOptions].
	Entries int

	Progress Progress

	// FreshEvery is how many ticks lie between fresh worlds, each of which runs
	// Setup. With 0, every tick gets one, as long as all their states and constants come to
	// no more than 1 GiB. Past that they are spread over the log, and are at least 64.
	FreshEvery uint64
}

// SyncTest finds state that a snapshot misses, which is what breaks rollback
// and late joining. It plays the log once plainly, for reference, and then
// three more times:
//
//   - restoring into a fresh world before every tick, or see [SyncOptions.FreshEvery];
//   - rolling back and replaying after every tick;
//   - running every tick on guessed input first, and rolling that back.
//
// If the game has Hooks.Save and Hooks.Load, the first two run once more through those.
//
// It returns nil if every tick has the checksum of the reference. Otherwise
// side A of the report is the reference. A game that varies without any restore
// has the cause [explain.Unstable]. A tick that fails in the reference is an error,
// and so is a Setup that cannot run a second time.
func SyncTest(game sim.Game, log *Log, opts SyncOptions) (*explain.Report, error) {
	depth := cmp.Or(opts.Depth, DefaultDepth)
	if depth < 1 || depth > MaxDepth {
		return nil, fault.Invalid.Errorf("the rollback depth must be in 1..%d", MaxDepth)
	}
	p, err := NewPlayer(game, log)
	if err != nil {
		return nil, err
	}
	reference := synctest.Record(engine.Of(p.engine))
	defer reference.Close()
	total := (1 + reference.Passes()) * log.frames
	for done := uint64(0); ; done++ {
		opts.Progress.report(done, total)
		err := p.Step()
		if err == io.EOF {
			break
		}
		if err != nil {
			return nil, err
		}
	}

	logger := p.engine.Game().Logger
	test := synctest.Options{
		Inputs:     log.Inputs(),
		Depth:      depth,
		FreshEvery: opts.FreshEvery,
		Logger:     logger,
		Limit:      diff.Limit(opts.Entries),
		Progress:   func(done uint64) { opts.Progress.report(log.frames+done, total) },
	}
	if log.start != nil {
		test.Start = log.start
	}
	report, err := reference.Test(test)
	if report == nil && err == nil {
		warnIfIdle(logger, reference.Activity())
	}
	return report, err
}

// warnIfIdle is for a check that has passed.
func warnIfIdle(logger *slog.Logger, activity advice.Activity) {
	if warning := activity.Warning(); warning != "" {
		logger.Warn(advice.Event, "why", warning)
	}
}

// warnIfLeftOut is for a check that has passed.
func warnIfLeftOut(e *sim.Engine) {
	if what := engine.Of(e).Traits().LeftOut; what != "" {
		e.Game().Logger.Warn(advice.LeftOutEvent, "why", advice.LeftOut(what))
	}
}
