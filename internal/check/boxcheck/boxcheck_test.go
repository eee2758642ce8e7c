package boxcheck_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/dev/fake"
	"github.com/laige-go/laige/internal/history/engine"
)

var options = boxcheck.Options{Limit: 4, Progress: func(_, _ uint64) {}}

func game() *fake.Engine {
	return fake.New(fake.Add("move", 0, 1), fake.Step{Name: "think", Run: func(e *fake.Engine, input []byte) error {
		e.V[1] += int64(input[0]) + e.Hidden
		return nil
	}})
}

func runs(game func() *fake.Engine) boxcheck.Runner {
	return func(use func(engine.Engine) error) error { return use(game()) }
}

func TestABoxOfAnyEngineIsHeldToAReplayAndToAPeer(t *testing.T) {
	for want, fault := range map[string]func(e *fake.Engine){
		"<nil>": func(*fake.Engine) {},
		"explain tick=8 step=think cause=live differing_fields=1 reported_fields=1\nfield v[1] a=36 b=37\n":       func(e *fake.Engine) { e.Hidden = 1 },
		"explain tick=7 step=between-ticks cause=live differing_fields=1 reported_fields=1\nfield v[3] a=0 b=5\n": func(e *fake.Engine) { e.V[3] = 5 },
	} {
		e := game()
		box := e.Box(10, func() {
			if e.Tick() == 7 {
				fault(e)
			}
		})
		replayed, errReplay := boxcheck.Check(box, runs(game), options)
		withLog := options
		withLog.Log = &boxcheck.Log{Inputs: fake.Inputs(20), Ticks: 20}
		logged, errLog := boxcheck.Check(box, runs(game), withLog)
		compared, errBox := boxcheck.AgainstBox(game().Box(9, nil), box, options)
		for i, result := range []boxcheck.Result{replayed, logged, compared} {
			if err := cmp.Or(errReplay, errLog, errBox); err != nil || fmt.Sprint(result.Report) != want {
				t.Errorf("way %d gives %v and %v, want %s", i, result.Report, err, want)
			}
		}
	}
}

func TestAWriteAfterTheLastTickCounts(t *testing.T) {
	e := game()
	box := e.Box(3, func() { e.V[3] = int64(e.Tick() / 3) })
	if result, err := boxcheck.Check(box, runs(game), options); err != nil || result.Report == nil || result.Report.Tick != 3 {
		t.Errorf("got %v and %v", result.Report, err)
	}
}

func TestAReplayStartsFromTheFirstStateOfALateBox(t *testing.T) {
	e := game()
	e.Box(5, nil)
	result, err := boxcheck.Check(e.Box(5, nil), runs(game), options)
	if err != nil || result.Report != nil || result.First != 5 || result.Last != 10 {
		t.Errorf("got %+v and %v", result, err)
	}
}
