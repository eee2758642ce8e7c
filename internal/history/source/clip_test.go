package source_test

import (
	"slices"
	"testing"

	"github.com/laige-go/laige/internal/dev/fake"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/fields"
)

func TestAClipCanBeGoneThroughAgain(t *testing.T) {
	live := source.Replay(fake.New(fake.Add("count", 0, 1)), fake.Inputs(10))
	defer live.Close()
	clip, err := source.Clip(live, 3, 7)
	if err != nil || clip.First != 3 || clip.Last != 7 {
		t.Fatalf("got %+v and %v", clip, err)
	}
	for range 2 {
		s, _ := clip.Open()
		var values []string
		err := source.Watch{Source: s, Matcher: fields.NewMatcher(fields.Filter{}), From: 4, To: 99, OnChange: func(_ source.Moment, c fields.Pair) {
			values = append(values, c.B.String())
		}}.Run()
		if err != nil || !slices.Equal(values, []string{"4", "5", "6", "7"}) {
			t.Errorf("got %v and %v", values, err)
		}
	}
}
