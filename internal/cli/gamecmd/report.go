package gamecmd

import (
	"strings"
	"time"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/audit"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/track/shape"
)

func printFindings(t *cli.Tool, r *audit.Result) {
	for _, refusal := range r.Refusals {
		t.Printf("audit untrackable field=%s type=%s\n", text.Term(refusal.Field()), text.Term(refusal.Type))
	}
	for _, share := range r.Constants {
		t.Printf("audit constant field=%s bytes=%d\n", text.Term(share.Field), share.Bytes)
	}
	for _, field := range r.Functions {
		t.Printf("audit function field=%s\n", text.Term(field))
	}
	for _, field := range r.Shared {
		t.Printf("audit shared field=%s\n", text.Term(field))
	}
	for _, name := range r.Types {
		t.Printf("audit type name=%s\n", text.Term(name))
	}
	for _, share := range r.Sizes {
		t.Printf("audit size field=%s bytes=%d objects=%d\n", text.Term(share.Field), share.Bytes, share.Objects)
	}
	if r.Missed != nil {
		t.Printf("%v", r.Missed)
	}
}

func sayProblems(t *cli.Tool, r *audit.Result) {
	t.Say("played %s", text.Plural(int(r.Ticks), "tick"))
	if r.Failure != nil {
		t.Complain(r.Failure)
	}
	if !r.Tracks {
		t.Say("the game tracks no values; call sim.Track in its Setup, unless all its state is in components")
	}
	if r.Stuck != nil {
		t.Say("the audit is incomplete until this is mended: %s", fault.Detail(r.Stuck))
	}
	if r.Thaw.Path != "" {
		t.Say("%s", r.Thaw.Advice())
	}
	if r.SecondSetup != nil {
		t.Say("Setup failed when it ran again, as it does in most checks: %s; do what can be done only once, such as opening the audio device, outside Setup", fault.Detail(r.SecondSetup))
	}
	if r.SetupDiffers != "" {
		t.Say("warning: a second Setup gave %s another value; skip it if it is cosmetic, and otherwise look for a seed from the clock, a variable that Setup does not reset, or a loop over a map", r.SetupDiffers)
	}
	if r.SeedIsSilenced {
		t.Say("warning: this program calls rand.Seed, which does nothing since go.mod says go 1.24 or later; add the line godebug randseednop=0, or draw from a tracked rand.New")
	}
	if len(r.Unused) > 0 {
		t.Say("warning: these applied to nothing, and may be misspelt: %s", strings.Join(r.Unused, ", "))
	}
	if r.Idle != "" {
		t.Say("%s", r.Idle)
	}
	if r.NoSyncTest != nil {
		t.Say("the sync test, which finds state that is not tracked, could not finish: %s", fault.Detail(r.NoSyncTest))
	}
	if r.Missed != nil {
		t.Say("the sync test fails, also with all the options that the audit advises; a census may show why")
		t.Advise(r.Missed)
	}
	if len(r.Shared) > 0 {
		t.Say("These came to point into a package's table: %s. So that a new process can load a save, give each such table to sim.Shared.", strings.Join(r.Shared, ", "))
	}
	if len(r.Functions) > 0 {
		t.Say("No save brings back a function that is set during play. If one decides play, store a kind in its place; if not, skip its field.")
	}
}

func sayOptions(t *cli.Tool, r *audit.Result) {
	if len(r.Options)+len(r.Types) == 0 {
		return
	}
	t.Say("add these options to sim.Track:")
	lastPackage := ""
	for _, o := range r.Options {
		if o.Package != lastPackage {
			lastPackage = o.Package
			t.Detail("// package %s", o.Package)
		}
		if o.Rule == (shape.Rule{}) {
			t.Detail(`// Give %s the tag laige:"-".`, o.Reason)
		} else {
			t.Detail("%v, // %s", o.Rule, o.Reason)
		}
	}
	if len(r.Types) > 0 {
		t.Detail("sim.TypeNames( // so that a new process can load a save")
		for _, name := range r.Types {
			t.Detail("  %q,", name)
		}
		t.Detail("),")
	}
	if len(r.Constants) > 0 {
		t.Say("A buffer or a cache may change in a longer run, and is then no constant. The audit, the census and the sync test all say if one does.")
	}
	if len(r.Refusals) > 0 {
		t.Say("What is skipped is never checked. If some of it is state, export that with sim.TrackVia.")
	}
}

func sayCost(t *cli.Tool, r *audit.Result, tickRate int) {
	if r.LeftOut != "" {
		t.Say("left out: %s", r.LeftOut)
	}
	c := r.Cost
	if c == nil {
		return
	}
	percent := func(d time.Duration) float64 { return 100 * d.Seconds() * float64(tickRate) }
	t.Say("with those options, a black box adds %v to a tick of %v, which is %.1f%% of a frame (over the first %s)",
		c.Mean.Round(time.Microsecond), c.Bare.Round(time.Microsecond), percent(c.Mean), text.Plural(c.Ticks, "tick"))
	t.Say("at worst it added %v, to tick %d, which is %.1f%% of a frame", c.Worst.Round(time.Microsecond), c.WorstTick, percent(c.Worst))
	if percent(c.Mean) < 1 || len(c.Shares) == 0 {
		return
	}
	t.Say("by a count of bytes and objects, most of its work is on what these lead to; skip those that are only for show:")
	for _, share := range c.Shares[:min(len(c.Shares), 5)] {
		t.Detail("%d%% %s", 100*int64(share.Work())/int64(c.Work), share.Field)
	}
}
