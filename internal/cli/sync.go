package cli

import (
	"math"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/replay"
)

// The flags of a sync test.
var (
	SyncTest   = Switch("sync-test")
	Depth      = Number("depth", 1, replay.MaxDepth).Or(replay.DefaultDepth)
	FreshEvery = Number[uint64]("fresh-every", 1, math.MaxUint32)
)

// A SyncVerdict is the result of a sync test. Its report is nil if that has passed.
type SyncVerdict struct {
	Game   string
	Ticks  uint64
	Depth  int
	Report *explain.Report
}

// SyncJSON is the JSON report on a sync test.
type SyncJSON struct {
	Mode          string       `json:"mode"`
	Game          string       `json:"game"`
	Result        string       `json:"result"`
	Ticks         uint64       `json:"ticks"`
	Depth         int          `json:"depth"`
	FirstDiffTick *uint64      `json:"first_diff_tick,omitempty"`
	Explain       *ExplainJSON `json:"explain,omitempty"`
}

// JSON returns the JSON report.
func (v SyncVerdict) JSON() SyncJSON {
	out := SyncJSON{Mode: "sync_test", Game: v.Game, Result: "OK", Ticks: v.Ticks, Depth: v.Depth, Explain: ExplainToJSON(v.Report)}
	if v.Report != nil {
		out.Result, out.FirstDiffTick = "DIVERGED", &v.Report.Tick
	}
	return out
}

// Print prints the verdict, unless JSON is wanted.
func (v SyncVerdict) Print(t *Tool) {
	switch {
	case JSON.Get(t):
	case v.Report == nil:
		t.Printf("sync_test result=OK ticks=%d\n", v.Ticks)
	default:
		t.Printf("sync_test result=DIVERGED first_diff_tick=%d\n%v", v.Report.Tick, v.Report)
	}
}
