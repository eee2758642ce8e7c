package synctest_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/check/synctest"
	"github.com/laige-go/laige/internal/dev/fake"
)

// syncTest runs the sync test on a game of one step, for 40 ticks.
func syncTest(t *testing.T, e *fake.Engine) (*explain.Report, error) {
	reference := synctest.Record(e)
	defer reference.Close()
	for input := range fake.Inputs(40) {
		if err := e.Step(input); err != nil {
			t.Fatal(err)
		}
	}
	return reference.Test(synctest.Options{Inputs: fake.Inputs(40), Depth: 4, Limit: 4})
}

func game(run func(e *fake.Engine, input []byte)) *fake.Engine {
	return fake.New(fake.Add("count", 0, 1), fake.Step{Name: "think", Run: func(e *fake.Engine, input []byte) error {
		run(e, input)
		return nil
	}})
}

func isGuess(e *fake.Engine, input []byte) bool { return !bytes.Equal(input, []byte{byte(e.Tick())}) }

func TestEachPassFindsItsFault(t *testing.T) {
	for name, c := range map[string]struct {
		run  func(e *fake.Engine, input []byte)
		want explain.Cause
	}{
		"a sound game": {func(e *fake.Engine, input []byte) { e.V[1] += int64(len(input)) }, ""},
		"a counter outside the state": {func(e *fake.Engine, _ []byte) {
			e.Hidden++
			e.V[1] = e.Hidden
		}, explain.FreshWorld},
		"a memory of later ticks": {func(e *fake.Engine, _ []byte) {
			e.Hidden = max(e.Hidden, e.V[0])
			e.V[1] = e.Hidden
		}, explain.Rollback},
		"a memory of a guess": {func(e *fake.Engine, input []byte) {
			if isGuess(e, input) {
				e.Hidden = 1
			}
			e.V[1] = e.Hidden
		}, explain.Misprediction},
		// V[2] counts the guesses in a row, and a load takes that back.
		"a memory of three guessed ticks in a row": {func(e *fake.Engine, input []byte) {
			if isGuess(e, input) {
				e.V[2]++
			}
			e.Hidden = max(e.Hidden, e.V[2]/3)
			e.V[1] = e.Hidden
		}, explain.Misprediction},
	} {
		report, err := syncTest(t, game(c.run))
		switch {
		case err != nil || (report == nil) != (c.want == ""):
			t.Errorf("%s: got %v and %v", name, report, err)
		case report != nil && (report.Cause != c.want || report.Step != "think" || report.Fields[0].Name != "v[1]"):
			t.Errorf("%s: got %v", name, report)
		}
	}
}

func TestAFlakyGameIsNotBlamedOnARestore(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	report, err := syncTest(t, game(func(e *fake.Engine, _ []byte) { e.V[1] = r.Int64() }))
	if err != nil || report == nil || report.Cause != explain.Unstable {
		t.Errorf("got %v and %v", report, err)
	}
}

func TestAGameThatCannotStartAgainHasNoVerdict(t *testing.T) {
	e := game(func(*fake.Engine, []byte) {})
	e.NewErr = errors.New("the device is busy")
	if report, err := syncTest(t, e); report != nil || err == nil || !strings.Contains(err.Error(), "the device is busy") {
		t.Errorf("got %v and %v", report, err)
	}
}

func TestAFailureAfterALoadNamesItsStep(t *testing.T) {
	report, err := syncTest(t, fake.New(fake.Step{Name: "lookup", Run: func(e *fake.Engine, _ []byte) error {
		if e.Hidden++; e.Hidden < int64(e.Tick()) {
			return errors.New("the cache is empty")
		}
		return nil
	}}))
	if err != nil || report == nil || report.Unavailable != explain.Failed || report.Step != "lookup" || report.Tick != 2 {
		t.Errorf("got %+v and %v", report, err)
	}
}
