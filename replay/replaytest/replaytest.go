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
// Both functions also compare a process's first match with a later one, since a
// package variable can make those differ. Earlier tests may have played the
// first, so they run the calling test once more in a new process, where it ends
// at that call.
//
// Only tests should import this package, because it imports testing and defines a
// flag.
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

	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/base/text"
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
	if !compareMatches(t, game, dir) {
		return
	}
	checkFolder(t, dir, func(log *replay.Log, stem string) error {
		if *update {
			return updateBaseline(game, log, stem+baselineSuffix)
		}
		err := playAgainst(game, log, stem+baselineSuffix)
		if errors.Is(err, fs.ErrNotExist) {
			return errors.New("it has no baseline; write one with go test -replaytest.update")
		}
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

// playAgainst plays a log against the baseline at a path.
func playAgainst(game sim.Game, log *replay.Log, path string) error {
	baseline, err := replay.OpenBaseline(path, 0)
	if err != nil {
		return err
	}
	defer baseline.Close()
	return replay.Play(game, log, replay.PlayOptions{Baseline: baseline})
}

// updateBaseline says what it has changed, so that no desync is accepted
// unseen. It prints, because the log of a passing test is hidden.
func updateBaseline(game sim.Game, log *replay.Log, path string) error {
	var news string
	err := safefile.Replace(path, safefile.Baseline, func(w io.Writer) error {
		old, err := replay.OpenBaseline(path, 0)
		if err != nil {
			news = "is new"
			err := replay.Play(game, log, replay.PlayOptions{Hashes: w})
			if departure, ok := errors.AsType[*replay.DepartureError](err); ok {
				news = fmt.Sprintf("is new, and by tick %d not the match that was recorded", departure.Tick)
				return nil
			}
			return err
		}
		defer old.Close()
		err = replay.Play(game, log, replay.PlayOptions{Hashes: w, Baseline: old})
		// A mismatch that is joined with a failure is not alone, and stays an error.
		if mismatch, alone := err.(*replay.MismatchError); alone {
			news = fmt.Sprintf("changed from tick %d on", mismatch.Tick)
			return nil
		}
		return err
	})
	if err == nil && news != "" {
		fmt.Printf("replaytest: %s %s\n", path, news)
	}
	return err
}

// SyncTest runs [replay.SyncTest] on each log in dir, and fails the test with
// the tick, the system and the fields. A folder without logs fails.
func SyncTest(t testing.TB, game sim.Game, dir string) {
	t.Helper()
	if !compareMatches(t, game, dir) {
		return
	}
	checkFolder(t, dir, func(log *replay.Log, _ string) error {
		report, err := replay.SyncTest(game, log, replay.SyncOptions{})
		if report != nil {
			return fmt.Errorf("the sync test diverged at tick %d\n%v%s", report.Tick, report, report.Advice)
		}
		return err
	})
}

// checkFolder fails the test for each log that check refuses, and for a folder
// in which nothing would be checked.
func checkFolder(t testing.TB, dir string, check func(log *replay.Log, stem string) error) {
	t.Helper()
	if len(stems(dir, logSuffix)) == 0 {
		t.Errorf("%s has no %s files, so nothing was checked; record one with replay.Record", dir, logSuffix)
	}
	for _, stem := range stems(dir, logSuffix+safefile.CrashSuffix) {
		t.Errorf("%s is not checked; give it a name that ends in %s", stem+logSuffix+safefile.CrashSuffix, logSuffix)
	}
	fail(t, eachLog(dir, check))
}

// eachLog calls check with each log in dir, and returns the errors as text.
func eachLog(dir string, check func(log *replay.Log, stem string) error) (problems []string) {
	for _, stem := range stems(dir, logSuffix) {
		log, err := replay.Open(stem+logSuffix, math.MaxInt64)
		if err == nil {
			err = check(log, stem)
			log.Close()
		}
		if err == nil {
			continue
		}
		// The text may be the game's, and is bound for a terminal.
		lines := strings.Split(fmt.Sprintf("%s: %v", stem+logSuffix, err), "\n")
		for i, line := range lines {
			lines[i] = text.Printable(line)
		}
		if failure, ok := errors.AsType[*sim.TickError](err); ok {
			lines = append(lines, failure.Stack)
		}
		problems = append(problems, strings.Join(lines, "\n"))
	}
	return problems
}

// stems lists the files in dir that have a suffix, without it. It does not
// glob, because a folder's name may hold brackets.
func stems(dir, suffix string) (found []string) {
	// An unreadable folder has no logs, which fails.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), suffix); ok {
			found = append(found, filepath.Join(dir, name))
		}
	}
	return found
}
