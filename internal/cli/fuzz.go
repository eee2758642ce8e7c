package cli

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/fnv1a"
	"github.com/laige-go/laige/internal/safefile"
	"github.com/laige-go/laige/internal/text"
	"github.com/laige-go/laige/internal/tool/mutate"
	"github.com/laige-go/laige/internal/tool/parsefuzz"
)

type fuzzFlags struct {
	*gameFlags
	sweep   mutate.Sweep
	ticks   uint64
	jobs    int
	timeout time.Duration
	out     string
}

// fuzz is laige-fuzz.
func (t *tool) fuzz() error {
	f := &fuzzFlags{
		gameFlags: &gameFlags{flags: newFlags("fuzz")},
		sweep:     mutate.Sweep{Seed: 0x1F055EED, Runs: 1000, Shards: 1},
		jobs:      runtime.GOMAXPROCS(0),
		timeout:   10 * time.Second,
		out:       "fuzz-failures",
	}
	number(f.flags, &f.sweep.Runs, "runs", 1, math.MaxInt64)
	f.flags.seed(&f.sweep.Seed)
	f.value("shard", "I/N with I from 0 to N-1", func(s string) bool {
		i, n, _ := strings.Cut(s, "/")
		var errI, errN error
		f.sweep.Shard, errI = strconv.ParseUint(i, 10, 63)
		f.sweep.Shards, errN = strconv.ParseUint(n, 10, 63)
		return errI == nil && errN == nil && f.sweep.Shard < f.sweep.Shards
	})
	f.path(&f.out, "out")
	f.path(&f.config, "config")
	number(f.flags, &f.ticks, "ticks", 1, 1_000_000)
	number(f.flags, &f.jobs, "jobs", 1, 1024)
	f.flags.timeout(&f.timeout)
	if err := t.parse(f.flags); err != nil {
		return err
	}
	if err := t.noMoreThan(f.flags, 1); err != nil {
		return err
	}
	if info, err := os.Stat(f.out); err == nil && !info.IsDir() {
		return t.usageError("--out needs a directory, and %s is a file", f.out)
	}

	var names []string
	target := t.games[0].Name
	if len(f.operands) > 0 {
		target = f.operands[0]
	}
	for _, parser := range t.parsers {
		if names = append(names, parser.Name); parser.Name == target {
			return t.fuzzParser(f, parser)
		}
	}
	names = append(names, t.gameNames()...)
	if t.builtIn && len(f.operands) == 0 {
		return t.usageError("a target is required: %s", strings.Join(names, ", "))
	}
	if _, ok := t.gameNamed(target); !ok {
		return t.usageError("unknown target '%s'; choose %s%s", target, strings.Join(names, ", "), t.ownGameHint())
	}
	return t.fuzzGame(f, target)
}

func (t *tool) printSweep(f *fuzzFlags, target, result string) {
	t.print("laige-fuzz: target '%s' runs=%d seed=0x%016x — %s\n", text.Printable(target), f.sweep.Len(), f.sweep.Seed, result)
	t.flush() // its error sticks
}

// save keeps a failing input under --out. It is named after its contents, so
// no failure replaces another and shards can share the directory.
func (f *fuzzFlags) save(target, extension string, data []byte) (string, error) {
	unfitForFileName := regexp.MustCompile(`[^\pL\pN_-]+`)
	name := fmt.Sprintf("%s-%08x%s", unfitForFileName.ReplaceAllString(target, "_"), uint64(fnv1a.Offset.Bytes(data))>>32, extension)
	path := filepath.Join(f.out, name)
	if err := os.MkdirAll(f.out, 0o777); err != nil {
		return "", at("out", fault.IO.Wrap(err))
	}
	return path, at("out", safefile.Replace(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}))
}

// rerunCommand returns the command for one run of the sweep alone.
func (t *tool) rerunCommand(f *fuzzFlags, run uint64) string {
	args := append(f.operands[:len(f.operands):len(f.operands)],
		fmt.Sprintf("--seed=0x%x", f.sweep.Seed), fmt.Sprintf("--runs=%d", run+1), fmt.Sprintf("--shard=%d/%d", run, run+1))
	if f.given["ticks"] {
		args = append(args, fmt.Sprintf("--ticks=%d", f.ticks))
	}
	if f.config != "" {
		args = append(args, "--config="+f.config)
	}
	return shellLine(t.self, args)
}

func (t *tool) fuzzParser(f *fuzzFlags, parser parsefuzz.Target) error {
	if err := t.restrict(f.flags, parser.Name, "runs seed shard out", 1); err != nil {
		return err
	}
	result := parser.Fuzz(f.sweep, t.stderr.progress("fuzzing"))
	t.say("accepted=%d refused=%d", result.Accepted, result.Refused)
	if result.Fault == nil {
		t.printSweep(f, parser.Name, "ok")
		return nil
	}
	t.printSweep(f, parser.Name, fmt.Sprintf("FAILED run=%d", result.Run))
	t.sayLines(fmt.Sprintf("run %d: %v", result.Run, result.Fault))
	path, err := f.save(parser.Name, ".bin", result.Input)
	if err != nil {
		t.complain(err)
	} else {
		t.say("the input is in %s", path)
	}
	t.say("to repeat the run:")
	t.detail("%s", t.rerunCommand(f, result.Run))
	return exitFailure
}
