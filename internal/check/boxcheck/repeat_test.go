package boxcheck_test

import (
	"errors"
	"testing"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/dev/fake"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
)

// faultyBox returns the box of a player whose hidden value changed after tick 7.
func faultyBox() *boxfile.File {
	e := game()
	return e.Box(10, func() {
		if e.Tick() == 7 {
			e.Hidden = 1
		}
	})
}

func TestAGameThatDoesNotRepeatItselfAccusesNobody(t *testing.T) {
	for name, isRare := range map[string]bool{"in each run": false, "only in the last retries of one process": true} {
		var calls int64
		flaky := func() *fake.Engine {
			return fake.New(fake.Add("move", 0, 1), fake.Step{Name: "think", Run: func(e *fake.Engine, input []byte) error {
				e.V[1] += int64(input[0])
				if e.V[0] != 8 {
					return nil
				}
				calls++
				if !isRare || calls == 190 {
					e.V[1] += 1 + calls
				}
				return nil
			}})
		}
		result, err := boxcheck.Check(faultyBox(), runs(flaky), options)
		if err != nil || result.Report == nil || result.Report.Cause != explain.Unstable {
			t.Errorf("a game that slips %s gives %v and %v", name, result.Report, err)
		}
	}
}

func TestOneReplayIsNeverEnoughToAccuse(t *testing.T) {
	count := 0
	counted := func() *fake.Engine {
		count++
		return game()
	}
	once := options
	once.Replays = 1
	result, err := boxcheck.Check(faultyBox(), runs(counted), once)
	if err != nil || result.Report.Cause != explain.Live || count < 3 {
		t.Errorf("%d replays give %v and %v", count, result.Report, err)
	}
}

func TestALaterRunThatFailsIsNoEvidence(t *testing.T) {
	errLocked := errors.New("the config is locked")
	count := 0
	run := func(use func(engine.Engine) error) error {
		count++
		if count > 1 {
			return errLocked
		}
		return use(game())
	}
	if result, err := boxcheck.Check(faultyBox(), run, options); !errors.Is(err, errLocked) {
		t.Errorf("got %v and %v", result.Report, err)
	}
}
