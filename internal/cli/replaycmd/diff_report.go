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

// sayDiff tells people what the report on stdout means.
func sayDiff(t *cli.Tool, logs [2]*replay.Log, r replay.DiffResult) {
	switch r.Verdict {
	case replay.Identical:
		t.Say("replays identical over %d ticks", min(logs[0].Frames(), logs[1].Frames())+1)
	case replay.LengthDivergence:
		t.Say("length divergence: replay A has %d frames, replay B has %d", logs[0].Frames(), logs[1].Frames())
	case replay.Divergent:
		t.Say("first divergence at tick %d", r.Tick)
		sayDivergence(t, r)
	}
	if r.FullStateDivergent && r.Verdict != replay.Divergent {
		t.Say("note: only the PRNG states, or the order of free slots or archetypes, differ; the entities and components agree")
		sayOrigin(t, r.Origin)
	}
	if a, b := logs[0].Identity().Seed, logs[1].Identity().Seed; a != b {
		t.Say("the seeds differ: 0x%x and 0x%x", a, b)
	}
	if r.InputTick != 0 {
		t.Say("the inputs first differ at tick %d", r.InputTick)
	}
	switch {
	case r.Explanation.Unavailable != "":
		t.Say("%s", r.Explanation.Advice)
	case r.Origin != nil && r.Origin.Cause == explain.Outside:
		t.Say("%s", r.Origin.Advice)
	}
}

func sayDivergence(t *cli.Tool, r replay.DiffResult) {
	why := &r.Explanation
	if r.Origin.Tick == why.Tick && r.Origin.Step == why.Step {
		t.Say("the states first differ after %s", why.Step)
		sayFields(t, why)
		return
	}
	sayOrigin(t, r.Origin)
	t.Say("that shows in the entities at tick %d, after %s", why.Tick, why.Step)
	sayFields(t, why)
}

func sayOrigin(t *cli.Tool, origin *explain.Report) {
	if origin.Step == explain.StepStart {
		t.Say("the origin is the input of tick %d", origin.Tick)
		return
	}
	t.Say("the origin is tick %d: the states first differ after %s", origin.Tick, origin.Step)
	sayFields(t, origin)
}

func sayFields(t *cli.Tool, r *explain.Report) {
	t.ListFields(r)
	t.SayKinds(r)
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
	Origin             *originJSON      `json:"origin,omitempty"`
	Explain            *cli.ExplainJSON `json:"explain,omitempty"`
}

type originJSON struct {
	Tick uint64 `json:"tick"`
	Step string `json:"step"`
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
	if r.Origin != nil {
		out.Origin = &originJSON{Tick: r.Origin.Tick, Step: r.Origin.Step}
	}
	if r.Verdict == replay.Divergent {
		out.Explain = cli.ExplainToJSON(&r.Explanation)
	}
	return out
}
