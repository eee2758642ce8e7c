package cli

import (
	"encoding/hex"
	"encoding/json"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// These shapes are promised in docs/json.md. Hashes and seeds are strings,
// because many readers keep only 53 bits of a number.

// printJSON writes one object on one line. A failed write sticks in stdout.
func printJSON[Report any](t *tool, report Report) { json.NewEncoder(t.stdout).Encode(report) }

type playJSON struct {
	Mode      string        `json:"mode"`
	Game      string        `json:"game"`
	Result    string        `json:"result"`
	Frames    uint64        `json:"frames"`
	HashLines uint64        `json:"hash_lines"`
	Mismatch  *mismatchJSON `json:"mismatch,omitempty"`
	Failure   *failureJSON  `json:"failure,omitempty"`
}

type mismatchJSON struct {
	Tick          uint64 `json:"tick"`
	BaselineLines uint64 `json:"baseline_lines"`
	Baseline      string `json:"baseline,omitempty"`
	Replay        string `json:"replay,omitempty"`
}

func mismatchToJSON(m *replay.MismatchError) *mismatchJSON {
	if m.Length {
		return &mismatchJSON{Tick: m.Tick, BaselineLines: m.WantLines}
	}
	return &mismatchJSON{m.Tick, m.WantLines, hex16(m.Want), hex16(m.Got)}
}

type failureJSON struct {
	Tick    uint64 `json:"tick"`
	System  string `json:"system"`
	Message string `json:"message"`
	Panic   bool   `json:"panic"`
}

func failureToJSON(e *sim.TickError) *failureJSON {
	return &failureJSON{e.Tick, e.System, e.Err.Error(), e.Stack != ""}
}

type stoppedJSON struct {
	Mode    string       `json:"mode"`
	Result  string       `json:"result"`
	Failure *failureJSON `json:"failure"`
}

type diffJSON struct {
	Mode               string         `json:"mode"`
	Game               string         `json:"game"`
	Result             replay.Verdict `json:"result"`
	FramesA            uint64         `json:"frames_a"`
	FramesB            uint64         `json:"frames_b"`
	SeedA              string         `json:"seed_a"`
	SeedB              string         `json:"seed_b"`
	FirstDivergentTick uint64         `json:"first_divergent_tick"`
	LengthDivergence   bool           `json:"length_divergence"`
	FullStateDivergent bool           `json:"full_state_divergent"`
	FirstInputDiffTick uint64         `json:"first_input_diff_tick,omitempty"`
	DifferingItems     int            `json:"differing_items"`
	Items              []itemJSON     `json:"items"`
	Explain            *explainJSON   `json:"explain,omitempty"`
}

type itemJSON struct {
	Slot      int     `json:"slot"`
	Component int     `json:"component"`
	Presence  string  `json:"presence"`
	A         *string `json:"a"`
	B         *string `json:"b"`
}

func diffToJSON(game string, logs [2]*replay.Log, r replay.DiffResult) diffJSON {
	out := diffJSON{
		Mode: "diff", Game: game, Result: r.Verdict,
		FramesA: logs[0].Frames(), FramesB: logs[1].Frames(),
		SeedA: hex16(logs[0].Identity().Seed), SeedB: hex16(logs[1].Identity().Seed),
		FirstDivergentTick: r.Tick, LengthDivergence: r.Verdict == replay.LengthDivergence,
		FullStateDivergent: r.FullStateDivergent, FirstInputDiffTick: r.InputTick,
		DifferingItems: r.State.Count, Items: []itemJSON{},
	}
	for _, item := range r.State.Items {
		a, b := orNull(hex.EncodeToString(item.A)), orNull(hex.EncodeToString(item.B))
		out.Items = append(out.Items, itemJSON{item.Slot, item.Component, presence(item), a, b})
	}
	if r.Verdict == replay.Divergent {
		out.Explain = explainToJSON(&r.Explanation)
	}
	return out
}

func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

type explainJSON struct {
	*findingJSON
	Unavailable explain.Reason `json:"unavailable,omitempty"`
	Advice      string         `json:"advice"`
}

type findingJSON struct {
	Tick            uint64        `json:"tick"`
	Step            *string       `json:"step"`
	Cause           explain.Cause `json:"cause"`
	DifferingFields int           `json:"differing_fields"`
	Fields          []fieldJSON   `json:"fields"`
}

type fieldJSON struct {
	Name string  `json:"name"`
	A    *string `json:"a"`
	B    *string `json:"b"`
}

func explainToJSON(r *explain.Report) *explainJSON {
	if r == nil {
		return nil
	}
	out := &explainJSON{Unavailable: r.Unavailable, Advice: r.Advice}
	if r.Unavailable == "" {
		out.findingJSON = &findingJSON{r.Tick, orNull(r.Step), r.Cause, r.Count, []fieldJSON{}}
		for _, f := range r.Fields {
			out.Fields = append(out.Fields, fieldJSON{f.Name, orNull(f.A), orNull(f.B)})
		}
	}
	return out
}

type syncJSON struct {
	Mode          string       `json:"mode"`
	Game          string       `json:"game"`
	Result        string       `json:"result"`
	Ticks         uint64       `json:"ticks"`
	Depth         int          `json:"depth"`
	FirstDiffTick *uint64      `json:"first_diff_tick,omitempty"`
	Explain       *explainJSON `json:"explain,omitempty"`
}

func syncToJSON(game string, log *replay.Log, depth int, r *explain.Report) syncJSON {
	out := syncJSON{Mode: "sync_test", Game: game, Result: "OK", Ticks: log.Frames() + 1, Depth: depth}
	if r != nil {
		out.Result, out.FirstDiffTick, out.Explain = "DIVERGED", &r.Tick, explainToJSON(r)
	}
	return out
}

type inspectJSON struct {
	Mode       string       `json:"mode"`
	Version    int          `json:"version"`
	Frames     uint64       `json:"frames"`
	Bytes      int64        `json:"bytes"`
	InputBytes int64        `json:"input_bytes"`
	Identity   identityJSON `json:"identity"`
}

type identityJSON struct {
	Seed       string `json:"seed"`
	TickRate   uint32 `json:"tick_rate_hz"`
	SchemaHash string `json:"component_schema_hash"`
	Backend    uint32 `json:"math_backend_id"`
	ConfigHash string `json:"config_hash"`
}

func identityToJSON(id replay.Identity) identityJSON {
	return identityJSON{hex16(id.Seed), id.TickRate, hex16(id.SchemaHash), uint32(id.Backend), hex16(id.ConfigHash)}
}

type recoverJSON struct {
	Mode     string `json:"mode"`
	Frames   uint64 `json:"frames"`
	Verified bool   `json:"verified"`
}

// printDumpJSON streams the fields, of which there can be millions.
func (t *tool) printDumpJSON(game string, w *sim.World) {
	quote := func(s string) []byte {
		quoted, _ := json.Marshal(s)
		return quoted
	}
	t.print(`{"mode":"dump","game":%s,"tick":%d,"hash":"%016x","fields":{`, quote(game), w.Tick(), w.Hash())
	comma := ""
	for name, value := range w.Fields() {
		t.print("%s%s:%s", comma, quote(name), quote(value))
		comma = ","
	}
	t.print("}}\n")
}

// verdictJSON is the part that a pair and a matrix target share.
type verdictJSON struct {
	Result        string       `json:"result"`
	Reason        string       `json:"reason,omitempty"`
	Runs          int          `json:"runs,omitempty"`
	FirstDiffTick *uint64      `json:"first_diff_tick,omitempty"`
	RunA          *sideJSON    `json:"run_a,omitempty"`
	RunB          *sideJSON    `json:"run_b,omitempty"`
	Explain       *explainJSON `json:"explain,omitempty"`
}

type sideJSON struct {
	Label string `json:"label"`
	Ticks uint64 `json:"ticks"`
	Hash  string `json:"hash,omitempty"`
}

func verdictToJSON(labels [2]string, r detcheck.Result) verdictJSON {
	out := verdictJSON{
		Result: "OK", Runs: r.Runs, Explain: explainToJSON(r.Explanation),
		RunA: &sideJSON{Label: labels[0], Ticks: r.A.Ticks}, RunB: &sideJSON{Label: labels[1], Ticks: r.B.Ticks},
	}
	if r.Diverged {
		out.Result, out.FirstDiffTick = "DIVERGED", &r.Tick
	}
	if r.Diverged && !r.LengthDiffers() {
		out.RunA.Hash, out.RunB.Hash = hex16(r.A.Hash), hex16(r.B.Hash)
	}
	return out
}

type detcheckJSON struct {
	Mode     string `json:"mode"`
	Scenario string `json:"scenario"`
	verdictJSON
}

type matrixJSON struct {
	Mode    string       `json:"mode"`
	Package string       `json:"package"`
	Result  string       `json:"result"`
	Skipped int          `json:"skipped"`
	Targets []targetJSON `json:"targets"`
}

type targetJSON struct {
	Target string `json:"target"`
	verdictJSON
}
