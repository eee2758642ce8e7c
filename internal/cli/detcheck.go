package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/proc"
	"github.com/laige-go/laige/internal/text"
)

type detcheckFlags struct {
	*flags
	detcheck.Options
	sides           [2]detcheck.Scenario
	builtIn         string
	ticks, seed     uint64
	matrix, targets string
	json            bool
}

// detcheck is laige-detcheck.
func (t *tool) detcheck() error {
	f := &detcheckFlags{flags: newFlags("detcheck"), ticks: 256, seed: 0x1de7c0de}
	for i, letter := range []string{"a", "b"} {
		side := &f.sides[i]
		f.path(&side.Path, "run-"+letter)
		f.value("arg-"+letter, "", func(s string) bool { side.Args = append(side.Args, s); return true })
		f.value("exec-"+letter, "a command with closed quotes", func(s string) bool {
			side.Launcher = splitWords(s)
			return len(side.Launcher) > 0
		})
	}
	f.text(&f.builtIn, "scenario", "a name")
	number(f.flags, &f.ticks, "ticks", 1, detcheck.DefaultMaxTicks)
	f.flags.seed(&f.seed)
	f.mode("compare")
	f.text(&f.matrix, "matrix", "a Go package")
	f.text(&f.targets, "targets", "a list of targets")
	number(f.flags, &f.MaxTicks, "max-ticks", 1, math.MaxUint64)
	number(f.flags, &f.Repeat, "repeat", 1, math.MaxInt32)
	f.timeout(&f.Timeout)
	f.entries(&f.Entries)
	f.BoolVar(&f.Serial, "serial", false, "")
	f.BoolVar(&f.Explain, "explain", false, "")
	f.BoolVar(&f.json, "json", false, "")
	if err := t.parse(f.flags); err != nil {
		return err
	}

	const reporting, spawning = " explain entries json", " max-ticks timeout repeat serial"
	switch {
	case f.given["entries"] && !f.Explain:
		return t.usageError("--entries needs --explain")
	case f.given["scenario"]:
		if err := t.restrict(f.flags, "--scenario", "scenario ticks seed"+reporting, 0); err != nil {
			return err
		}
		return t.synthetic(f)
	case f.given["compare"]:
		if err := t.restrict(f.flags, "--compare", "compare max-ticks"+reporting, math.MaxInt); err != nil {
			return err
		}
		return t.compare(f)
	}

	mode, allowed, command := "--run-a and --run-b", "run-a run-b arg-a arg-b exec-a exec-b", t.runPair
	if f.given["matrix"] {
		mode, allowed, command = "--matrix", "matrix targets", t.matrix
	} else if f.sides[0].Path == "" || f.sides[1].Path == "" {
		return t.usageError("--run-a and --run-b are required, unless you give --scenario, --compare or --matrix")
	}
	shared := f.trailing
	f.trailing = nil
	if err := t.restrict(f.flags, mode+"; put the scenario's arguments after --", allowed+reporting+spawning, math.MaxInt); err != nil {
		return err
	}
	if len(f.operands) > 0 {
		return t.usageError("unexpected argument %s; put the scenario's arguments after --", text.Quote(f.operands[0]))
	}
	progress := t.stderr.progress("checking")
	f.Stderr, f.Progress = os.Stderr, func(ticks uint64) { progress(ticks, 0) }
	ctx, stop := interruptible()
	defer stop()
	defer proc.AdoptOrphans()()
	err := command(ctx, f, shared)
	if ctx.Err() != nil {
		return errors.New("interrupted; there is no verdict")
	}
	return err
}

func (t *tool) synthetic(f *detcheckFlags) error {
	if f.builtIn != "synthetic" && f.builtIn != "synthetic-perturbed" {
		return fmt.Errorf("unknown scenario '%s'; the built-in ones are synthetic and synthetic-perturbed, and a program goes in --run-a and --run-b", f.builtIn)
	}
	label := fmt.Sprintf("%s[seed=0x%x ticks=%d build=%s]", f.builtIn, f.seed, f.ticks, buildName())
	return t.verdict(f, f.builtIn, [2]string{label, label}, detcheck.Synthetic(f.seed, f.ticks, f.builtIn != "synthetic", f.Options))
}

func (t *tool) compare(f *detcheckFlags) error {
	if len(f.operands) != 2 {
		return t.usageError("--compare needs two files")
	}
	paths := [2]string(f.operands)
	result, err := detcheck.CompareFiles(paths[0], paths[1])
	if err != nil {
		return err
	}
	for i, side := range []detcheck.Side{result.A, result.B} {
		if f.given["max-ticks"] && side.Ticks > f.MaxTicks {
			return fmt.Errorf("scenario run-%c: unbounded stream, over %d ticks; raise --max-ticks", 'a'+i, f.MaxTicks)
		}
	}
	if f.Explain && result.Diverged {
		result.Explanation = &explain.Report{Unavailable: explain.Unsupported,
			Advice: "Saved streams hold only hashes: run both programs with --run-a and --run-b, or compare laige-replay --dump at this tick on each machine."}
	}
	return t.verdict(f, versus(paths), paths, result)
}

func (t *tool) runPair(ctx context.Context, f *detcheckFlags, shared []string) error {
	a, b := f.sides[0], f.sides[1]
	a.Args, b.Args = append(a.Args, shared...), append(b.Args, shared...)
	result, err := detcheck.Run(ctx, a, b, f.Options)
	if err != nil {
		return err
	}
	paths := [2]string{a.Path, b.Path}
	return t.verdict(f, versus(paths), paths, result)
}

func versus(paths [2]string) string {
	return filepath.Base(paths[0]) + " vs " + filepath.Base(paths[1])
}

func (t *tool) verdict(f *detcheckFlags, name string, labels [2]string, r detcheck.Result) error {
	if f.json {
		printJSON(t, detcheckJSON{"detcheck", name, verdictToJSON(labels, r)})
	} else {
		t.print("detcheck scenario=%s %s\n", text.Printable(name), outcome(r))
		for i, side := range []detcheck.Side{r.A, r.B} {
			line := text.Printable(labels[i])
			if r.LengthDiffers() {
				line = fmt.Sprintf("stream ends: %d ticks", side.Ticks)
			} else if r.Diverged {
				line = fmt.Sprintf("%d %016x", r.Tick, side.Hash)
			}
			t.print("  run-%c: %s\n", 'a'+i, line)
		}
		if r.Explanation != nil {
			t.print("%v", r.Explanation)
		}
	}
	t.advise(r.Explanation)
	if r.Diverged && f.Repeat > 1 {
		t.say("diverged in run %d of at most %d", r.Runs, f.Repeat)
	}
	return failIf(r.Diverged)
}

func outcome(r detcheck.Result) string {
	if r.Diverged {
		return fmt.Sprintf("result=DIVERGED first_diff_tick=%d", r.Tick)
	}
	return fmt.Sprintf("result=OK ticks=%d", r.A.Ticks)
}

// splitWords splits a launcher at spaces, as go test -exec does: a word may be
// in single or double quotes, without escapes. It returns nil for an open quote.
func splitWords(s string) (words []string) {
	for s = strings.TrimSpace(s); s != ""; s = strings.TrimSpace(s) {
		var word string
		if quote := s[:1]; quote == `"` || quote == "'" {
			var closed bool
			if word, s, closed = strings.Cut(s[1:], quote); !closed {
				return nil
			}
		} else {
			word, s, _ = strings.Cut(s, " ")
		}
		words = append(words, word)
	}
	return words
}
