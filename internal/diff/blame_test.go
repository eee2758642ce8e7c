package diff_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/laige-go/laige/internal/dev/fake"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/journal"
)

// firstTick returns the first tick of a game.
func firstTick(input string, steps ...fake.Step) journal.Transition {
	e := fake.New(steps...)
	var j journal.Journal
	j.Follow(e)
	e.Step([]byte(input))
	return j.Rewound()
}

func TestBlameNamesTheFirstStepThatDiffers(t *testing.T) {
	move, aim, extra := fake.Add("move", 0, 1), fake.Add("aim", 1, 1), fake.Add("extra", 2, 1)
	crash := fake.Step{Name: "aim", Run: func(*fake.Engine, []byte) error { return errors.New("boom") }}
	richer := fake.New()
	richer.V[3] = 9
	for _, c := range []struct {
		a, b journal.Transition
		want string
	}{
		{firstTick("", move, aim), firstTick("", move, aim), ""},
		{firstTick("", move, aim), firstTick("", move, fake.Add("aim", 1, 2)), "1 aim [v[1] a=1 b=2]"},
		{firstTick("", move, extra, aim), firstTick("", move, aim), "1 extra [v[2] a=1 b=0]"},
		{firstTick("", move, aim), firstTick("", move, extra, aim), "1 extra [v[2] a=0 b=1]"},
		{firstTick("", move), firstTick("", move, extra), "1 extra [v[2] a=0 b=1]"},
		{firstTick("", move), firstTick("", fake.Add("idle", 0, 0), move), ""},
		{firstTick("a", move), firstTick("b", move), "1 start [input a=61 b=62]"},
		{firstTick("", move), firstTick("", move, crash), "1 whole-tick [failure a=- b=boom]"},
		{journal.At(fake.New().View()), journal.At(richer.View()), "0 setup [v[3] a=0 b=9]"},
	} {
		found, err := diff.Comparison{Options: diff.Options{Limit: 4}, Input: true}.Blame(c.a, c.b)
		got := ""
		if found.Count > 0 {
			got = fmt.Sprintf("%d %s %v", found.Tick, found.Step, diff.Print(found.Fields()))
		}
		if got != c.want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, c.want)
		}
	}
}
