// Package replaytest keeps a fixed desync fixed. It turns a folder of logs
// into a game's regression tests:
//
//	func TestReplays(t *testing.T)   { replaytest.Replay(t, game, "testdata") }
//	func TestSnapshots(t *testing.T) { replaytest.SyncTest(t, game, "testdata") }
//
// Each NAME.lgrp has its baseline in NAME.hashes. To write the baselines of new
// logs, or after changing the game on purpose, run
//
//	go test -run TestReplays -replaytest.update
//
// Only tests should import this package, because it imports testing and
// defines a flag. It builds on replay, sim and the mechanism safefile.
package replaytest

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/safefile"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

var update = flag.Bool("replaytest.update", false, "rewrite the baselines of replaytest.Replay")

const (
	logSuffix      = ".lgrp"
	baselineSuffix = ".hashes"
)

// Replay plays each log in dir, and fails the test with the first tick that
// differs from its baseline. A folder without logs fails, and so does a log or
// a baseline that lacks its partner.
func Replay(t testing.TB, game sim.Game, dir string) {
	t.Helper()
	eachLog(t, dir, func(log *replay.Log, stem string) error {
		if *update {
			return safefile.Replace(stem+baselineSuffix, func(w io.Writer) error {
				return replay.Play(game, log, replay.PlayOptions{Hashes: w})
			})
		}
		baseline, err := replay.OpenBaseline(stem+baselineSuffix, 0)
		if errors.Is(err, fs.ErrNotExist) {
			return errors.New("it has no baseline; write one with go test -replaytest.update")
		}
		if err != nil {
			return err
		}
		defer baseline.Close()
		err = replay.Play(game, log, replay.PlayOptions{Baseline: baseline})
		if _, ok := errors.AsType[*replay.MismatchError](err); ok {
			return fmt.Errorf("%w\nif the game was meant to change, run go test -replaytest.update", err)
		}
		return err
	})
	for _, stem := range stems(dir, baselineSuffix) {
		if _, err := os.Stat(stem + logSuffix); err != nil {
			t.Errorf("%s has no log; restore %s or delete the baseline", stem+baselineSuffix, stem+logSuffix)
		}
	}
}

// SyncTest runs [replay.SyncTest] on each log in dir, and fails the test with
// the tick, the system and the fields. A folder without logs fails.
func SyncTest(t testing.TB, game sim.Game, dir string) {
	t.Helper()
	eachLog(t, dir, func(log *replay.Log, _ string) error {
		report, err := replay.SyncTest(game, log, replay.SyncOptions{})
		if report != nil {
			return fmt.Errorf("the sync test diverged at tick %d\n%v%s", report.Tick, report, report.Advice)
		}
		return err
	})
}

// eachLog calls check with each log in dir and its path without the suffix.
// An error fails the test, but the other logs are still checked.
func eachLog(t testing.TB, dir string, check func(log *replay.Log, stem string) error) {
	t.Helper()
	logs := stems(dir, logSuffix)
	if len(logs) == 0 {
		t.Errorf("%s has no %s files, so nothing was checked; record one with replay.Record", dir, logSuffix)
	}
	for _, stem := range stems(dir, logSuffix+safefile.CrashSuffix) {
		t.Errorf("%s is not checked; give it a name that ends in %s", stem+logSuffix+safefile.CrashSuffix, logSuffix)
	}
	for _, stem := range logs {
		// A log that is kept as a test needs no cap on its size.
		log, err := replay.Open(stem+logSuffix, math.MaxInt64)
		if err == nil {
			err = check(log, stem)
			log.Close()
		}
		if failure, ok := errors.AsType[*sim.TickError](err); ok {
			err = fmt.Errorf("%w\n%s", err, failure.Stack)
		}
		if err != nil {
			t.Errorf("%s: %v", stem+logSuffix, err)
		}
	}
}

// stems lists the files in dir that have a suffix, without it. It does not
// glob, because a folder's name may hold brackets.
func stems(dir, suffix string) (found []string) {
	// An unreadable folder has no logs, which fails the test anyway.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), suffix); ok {
			found = append(found, filepath.Join(dir, name))
		}
	}
	return found
}
