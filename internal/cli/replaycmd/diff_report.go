package replaycmd

import (
	"cmp"
	"encoding/hex"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// printDiff prints the report of the C++ tool, to the byte.
func printDiff(t *cli.Tool, logs [2]*replay.Log, r replay.DiffResult) {
	t.Printf("replay_diff result=%s\nframes_a=%d\nframes_b=%d\nfirst_divergent_tick=%d\n", r.Verdict, logs[0].Frames(), logs[1].Frames(), r.Tick)
	t.Printf("length_divergence=%t\nfull_state_divergent=%t\n", r.Verdict == replay.LengthDivergence, r.FullStateDivergent)
	t.Printf("differing_items=%d\nreported_items=%d\n", r.State.Count, len(r.State.Items))
	for _, item := range r.State.Items {
		t.Printf("item slot=%d component=%d presence=%s a=%s b=%s\n", item.Slot, item.Component, presence(item),
			cmp.Or(hex.EncodeToString(item.A), "-"), cmp.Or(hex.EncodeToString(item.B), "-"))
	}
}

func presence(item sim.DiffItem) string {
	switch {
	case !item.InB:
		return "a_only"
	case !item.InA:
		return "b_only"
	}
	return "both"
}

func sayDiff(t *cli.Tool, logs [2]*replay.Log, r replay.DiffResult) {
	switch why := r.Explanation; r.Verdict {
	case replay.Identical:
		t.Say("replays identical over %d ticks", logs[0].Frames()+1)
	case replay.LengthDivergence:
		t.Say("length divergence: replay A has %d frames, replay B has %d", logs[0].Frames(), logs[1].Frames())
	case replay.Divergent:
		t.Say("first divergence at tick %d", r.Tick)
		if why.Step != "" {
			t.Say("the states first differ after %s", why.Step)
		}
		for _, field := range why.Fields {
			t.Detail("%v", field)
		}
		if more := why.Count - len(why.Fields); more > 0 {
			t.Detail("%d more fields differ", more)
		}
	}
	if r.FullStateDivergent && r.Verdict != replay.Divergent {
		t.Say("note: only the PRNG states differ; the entities and components agree")
		if logs[0].Identity().Seed == logs[1].Identity().Seed && r.InputTick == 0 {
			t.Say("the seeds and the input agree, so the game keeps state outside its world")
		}
	}
	if a, b := logs[0].Identity().Seed, logs[1].Identity().Seed; a != b {
		t.Say("the seeds differ: 0x%x and 0x%x", a, b)
	}
	if r.InputTick != 0 {
		t.Say("the inputs first differ at tick %d", r.InputTick)
	}
	if why := r.Explanation; why.Cause == explain.Outside || why.Unavailable != "" {
		t.Say("%s", why.Advice)
	}
}

type diffJSON struct {
	Mode               string           `json:"mode"`
	Game               string           `json:"game"`
	Result             replay.Verdict   `json:"result"`
	FramesA            uint64           `json:"frames_a"`
	FramesB            uint64           `json:"frames_b"`
	SeedA              string           `json:"seed_a"`
	SeedB              string           `json:"seed_b"`
	FirstDivergentTick uint64           `json:"first_divergent_tick"`
	LengthDivergence   bool             `json:"length_divergence"`
	FullStateDivergent bool             `json:"full_state_divergent"`
	FirstInputDiffTick uint64           `json:"first_input_diff_tick,omitempty"`
	DifferingItems     int              `json:"differing_items"`
	Items              []itemJSON       `json:"items"`
	Explain            *cli.ExplainJSON `json:"explain,omitempty"`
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
		SeedA: cli.Hex(logs[0].Identity().Seed), SeedB: cli.Hex(logs[1].Identity().Seed),
		FirstDivergentTick: r.Tick, LengthDivergence: r.Verdict == replay.LengthDivergence,
		FullStateDivergent: r.FullStateDivergent, FirstInputDiffTick: r.InputTick,
		DifferingItems: r.State.Count, Items: []itemJSON{},
	}
	for _, item := range r.State.Items {
		a, b := cli.OrNull(hex.EncodeToString(item.A)), cli.OrNull(hex.EncodeToString(item.B))
		out.Items = append(out.Items, itemJSON{Slot: item.Slot, Component: item.Component, Presence: presence(item), A: a, B: b})
	}
	if r.Verdict == replay.Divergent {
		out.Explain = cli.ExplainToJSON(&r.Explanation)
	}
	return out
}
