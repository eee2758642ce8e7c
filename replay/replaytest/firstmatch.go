package replaytest

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/synctest"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// A new process is told which call of this package to answer, and where.
const (
	callVariable   = "LAIGE_REPLAYTEST_CALL"
	answerVariable = "LAIGE_REPLAYTEST_ANSWER"
)

// calls counts the calls that each running test has made, so that a new process
// can find the same one. A test may well check several games.
var calls struct {
	sync.Mutex
	byTest map[string]int
}

// nextCall returns a name for this call that it also has in a new process.
func nextCall(t *testing.T) string {
	calls.Lock()
	defer calls.Unlock()
	name := t.Name()
	if calls.byTest == nil {
		calls.byTest = map[string]int{}
	}
	if calls.byTest[name] == 0 {
		// With -count the test runs again, and has to count from the start.
		t.Cleanup(func() {
			calls.Lock()
			defer calls.Unlock()
			delete(calls.byTest, name)
		})
	}
	calls.byTest[name]++
	return name + "#" + strconv.Itoa(calls.byTest[name])
}

// compareMatches fails the test if a log plays differently as a process's first
// match and as a later one. It returns false in the new process, where the caller
// must play nothing.
func compareMatches(tb testing.TB, game sim.Game, dir string) bool {
	tb.Helper()
	t, isTest := tb.(*testing.T)
	if !isTest {
		// A benchmark, or a stand-in for a test, cannot be run again by its name.
		fail(tb, playTwice(game, dir))
		return true
	}
	if len(stems(dir, logSuffix)) == 0 {
		return os.Getenv(callVariable) == ""
	}
	call := nextCall(t)
	switch os.Getenv(callVariable) {
	case "":
	case call:
		answer, _ := json.Marshal(playTwice(game, dir)) // Strings always encode.
		os.WriteFile(os.Getenv(answerVariable), answer, 0o666)
		t.SkipNow()
	default:
		return false
	}
	problems, ok := askNewProcess(t, call)
	if !ok {
		t.Log("replaytest: cannot run this test in a new process, so the first match is the first of this test only")
		problems = playTwice(game, dir)
	}
	fail(t, problems)
	return true
}

func fail(t testing.TB, problems []string) {
	t.Helper()
	for _, problem := range problems {
		t.Errorf("%s", problem)
	}
}

func askNewProcess(t *testing.T, call string) (problems []string, ok bool) {
	program, err := os.Executable()
	if err != nil {
		return nil, false
	}
	var levels []string
	for level := range strings.SplitSeq(t.Name(), "/") {
		levels = append(levels, "^"+regexp.QuoteMeta(level)+"$")
	}
	path := filepath.Join(t.TempDir(), "answer")
	cmd := exec.CommandContext(t.Context(), program, "-test.run="+strings.Join(levels, "/"), "-test.short="+strconv.FormatBool(testing.Short()))
	cmd.Dir = startingDir
	cmd.Env = append(os.Environ(), callVariable+"="+call, answerVariable+"="+path)
	cmd.Run() // Only the answer counts.
	answer, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(answer, &problems)
	}
	return problems, err == nil
}

// startingDir is where the tests began, since one may have moved on.
var startingDir, _ = os.Getwd()

// playTwice returns how each log's second play differs from its first. A log
// that cannot be played at all is for the caller to report.
func playTwice(game sim.Game, dir string) []string {
	game.Logger = slog.New(slog.DiscardHandler)
	var problems []string
	eachLog(dir, func(log *replay.Log, stem string) error {
		player, err := replay.NewPlayer(game, log)
		if err != nil {
			return nil
		}
		reference := synctest.Record(engine.Of(player.Engine()))
		defer reference.Close()
		for range log.Frames() {
			if player.Step() != nil {
				return nil
			}
		}
		opts := synctest.Options{Inputs: log.Inputs(), Limit: diff.DefaultEntries}
		if log.Start() != nil {
			opts.Start = log.Start()
		}
		report, err := reference.Repeat(opts)
		if err != nil {
			problems = append(problems, fmt.Sprintf("%s: %s", stem+logSuffix, text.Printable(err.Error())))
		}
		if report != nil {
			problems = append(problems, fmt.Sprintf("%s: a later match in one process differs from the first at tick %d\n%v%s",
				stem+logSuffix, report.Tick, report, text.Printable(report.Advice)))
		}
		return nil
	})
	return problems
}
