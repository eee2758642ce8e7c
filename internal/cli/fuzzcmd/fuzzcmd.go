// Package fuzzcmd is laige-fuzz. It has the mode that fuzzes a game. The modes
// for our own parsers are passed in, so that a game's program does not link them.
package fuzzcmd

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/fnv1a"
	"github.com/laige-go/laige/internal/base/mutate"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
)

// Command returns laige-fuzz. Each of the parser modes is named after its target.
func Command(parsers ...cli.Mode) *cli.Command {
	var names []string
	for _, mode := range parsers {
		names = append(names, mode.Name)
	}
	return &cli.Command{
		Name:  "fuzz",
		Modes: append(slices.Clip(parsers), gameMode(names)),
		Usage: `[tools]Usage: $0 TARGET [flags]
[tools]Fuzzes a game (arena, sim-tick, empty) or a parser:
[tools]` + strings.Join(names, ", ") + `.
[game]Usage: $0 [flags]
A game is played with bot, mutated and random input, and sync-tested. The first
failure is shrunk and saved with the command that replays it.

  --runs N       how many inputs or games (default 1000)
  --seed S       decides them all; decimal, or 0x and hex (default 0x1F055EED)
  --shard I/N    do only runs I, I+N, I+2N, ...; I counts from 0
  --out DIR      where a failure is saved (default fuzz-failures)
`,
		Notes: `  --verbose, --version

Exit: 0 nothing found, 1 a failure, 2 could not fuzz.

Examples:
[tools]  $0 replay_parse --runs=100000
[tools]  $0 arena --runs=2000 --shard=0/4
[game]  $0 --runs=200 --ticks=300
[game]  $0 --runs=2000 --shard=0/4
`,
	}
}

var (
	runsFlag = cli.Number[uint64]("runs", 1, math.MaxInt64).Or(1000)
	seedFlag = cli.Seed.Or(0x1F055EED)
	outFlag  = cli.Path("out").Or("fuzz-failures")
)

// SweepFlags returns the flags that every target has, after the mode's own.
func SweepFlags(own ...cli.Flag) []cli.Flag {
	return append(own, runsFlag, seedFlag, cli.Shard, outFlag)
}

// CheckOut refuses an --out in which no failure could be saved.
func CheckOut(t *cli.Tool) error {
	if info, err := os.Stat(outFlag.Get(t)); err == nil && !info.IsDir() {
		return t.UsageError("--out needs a directory, and %s is a file", outFlag.Get(t))
	}
	return nil
}

// Sweep returns the runs that the flags ask for.
func Sweep(t *cli.Tool) mutate.Sweep {
	shard := cli.Shard.Get(t)
	return mutate.Sweep{Seed: seedFlag.Get(t), Runs: runsFlag.Get(t), Shard: shard.Index, Shards: shard.Count}
}

// PrintResult prints the one line of the C++ tool.
func PrintResult(t *cli.Tool, target, result string) {
	sweep := Sweep(t)
	t.Printf("laige-fuzz: target '%s' runs=%d seed=0x%016x — %s\n", text.Printable(target), sweep.Len(), sweep.Seed, result)
	t.Stdout.Flush()
	if sweep.Len() == 0 {
		t.Say("warning: shard %d/%d has no runs, so this checked nothing; raise --runs, which counts those of all shards together", sweep.Shard, sweep.Shards)
	}
}

// Save keeps a failing input under --out, and returns its path. The file is
// named after its contents, so no failure replaces another and shards can
// share the directory.
func Save(t *cli.Tool, target, extension string, data []byte) (string, error) {
	if err := os.MkdirAll(outFlag.Get(t), 0o777); err != nil {
		return "", cli.InStage("out", fault.IO.Wrap(err))
	}
	stem := regexp.MustCompile(`[^\pL\pN_-]+`).ReplaceAllString(target, "_")
	digest := uint64(fnv1a.Offset.Bytes(data)) >> 32
	path := filepath.Join(outFlag.Get(t), fmt.Sprintf("%s-%08x%s", stem, digest, extension))
	// A damaged input can look like a file of any kind.
	return path, cli.InStage("out", safefile.WriteFile(path, safefile.Other, data))
}

// RerunCommand returns the command for one run of the sweep alone.
func RerunCommand(t *cli.Tool, run uint64) string {
	args := []string{
		fmt.Sprintf("--seed=0x%x", seedFlag.Get(t)),
		fmt.Sprintf("--runs=%d", run+1),
		fmt.Sprintf("--shard=%d/%d", run, run+1),
	}
	if ticksFlag.Given(t) {
		args = append(args, fmt.Sprintf("--ticks=%d", ticksFlag.Get(t)))
	}
	if play.Config.Given(t) {
		args = append(args, "--config="+play.Config.Get(t))
	}
	return cli.ShellLine(t.Self, t.Operands, args)
}
