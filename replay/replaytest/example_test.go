package replaytest_test

import (
	"fmt"
	"testing"

	"github.com/laige-go/laige/internal/games"
	"github.com/laige-go/laige/replay/replaytest"
)

// printer stands in for a test's *testing.T, to show the failure.
type printer struct{ testing.TB }

func (printer) Helper() {}

func (printer) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func ExampleReplay() {
	game, t := games.Arena(), printer{}
	replaytest.Replay(t, game, "testdata")
	// Output: testdata has no .lgrp files, so nothing was checked; record one with replay.Record
}
