package cli

import (
	"cmp"
	"encoding/hex"
	"io"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/safefile"
	"github.com/laige-go/laige/internal/tool/page"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// diff is laige-replay --diff.
func (t *tool) diff(f *replayFlags) error {
	paths := f.operands
	if len(paths) != 2 || slices.Contains(paths, "") {
		return t.usageError("--diff needs two log paths")
	}
	if err := t.protect("--html", f.html, paths[0], paths[1], f.config); err != nil {
		return err
	}
	var logs [2]*replay.Log
	for i, stage := range []string{"logA", "logB"} {
		var err error
		if logs[i], err = replay.Open(paths[i], f.maxBytes); err != nil {
			return at(stage, err)
		}
		defer logs[i].Close()
	}
	game, err := t.gameForLogs(f.gameFlags, logs[:]...)
	if err != nil {
		return err
	}

	opts := replay.DiffOptions{Entries: f.entries, Progress: t.stderr.progress("comparing")}
	report := page.New(game.Name, [2]string(paths), logs)
	if f.html != "" {
		if err := safefile.CanReplace(f.html); err != nil { // before a long diff
			return at("html", err)
		}
		opts.Follow = report.Follow
	}
	result, err := replay.Diff(game, logs[0], logs[1], opts)
	if err != nil {
		return t.stopped("diff", err, f.json)
	}
	if f.html != "" {
		if err := safefile.Replace(f.html, func(w io.Writer) error { return report.Write(w, result) }); err != nil {
			return at("html", err)
		}
	}

	if f.json {
		printJSON(t, diffToJSON(game.Name, logs, result))
	} else {
		t.printDiff(logs, result)
	}
	if err := t.flush(); err != nil {
		return err
	}
	t.sayGame(game.Name)
	t.sayDiff(logs, result)
	return failIf(result.Verdict != replay.Identical)
}

func (t *tool) printDiff(logs [2]*replay.Log, r replay.DiffResult) {
	t.print("replay_diff result=%s\nframes_a=%d\nframes_b=%d\nfirst_divergent_tick=%d\n", r.Verdict, logs[0].Frames(), logs[1].Frames(), r.Tick)
	t.print("length_divergence=%t\nfull_state_divergent=%t\n", r.Verdict == replay.LengthDivergence, r.FullStateDivergent)
	t.print("differing_items=%d\nreported_items=%d\n", r.State.Count, len(r.State.Items))
	for _, item := range r.State.Items {
		t.print("item slot=%d component=%d presence=%s a=%s b=%s\n", item.Slot, item.Component, presence(item),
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

func (t *tool) sayDiff(logs [2]*replay.Log, r replay.DiffResult) {
	switch why := r.Explanation; r.Verdict {
	case replay.Identical:
		t.say("replays identical over %d ticks", logs[0].Frames()+1)
	case replay.LengthDivergence:
		t.say("length divergence: replay A has %d frames, replay B has %d", logs[0].Frames(), logs[1].Frames())
	case replay.Divergent:
		t.say("first divergence at tick %d", r.Tick)
		if why.Step != "" {
			t.say("the states first differ after %s", why.Step)
		}
		for _, field := range why.Fields {
			t.detail("%v", field)
		}
		if more := why.Count - len(why.Fields); more > 0 {
			t.detail("%d more fields differ", more)
		}
	}
	if r.FullStateDivergent && r.Verdict != replay.Divergent {
		t.say("note: only the PRNG states differ; the entities and components agree")
		if logs[0].Identity().Seed == logs[1].Identity().Seed && r.InputTick == 0 {
			t.say("the seeds and the input agree, so the game keeps state outside its world")
		}
	}
	if a, b := logs[0].Identity().Seed, logs[1].Identity().Seed; a != b {
		t.say("the seeds differ: 0x%x and 0x%x", a, b)
	}
	if r.InputTick != 0 {
		t.say("the inputs first differ at tick %d", r.InputTick)
	}
	if why := r.Explanation; why.Cause == explain.Outside || why.Unavailable != "" {
		t.say("%s", why.Advice)
	}
}
