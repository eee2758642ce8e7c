package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/proc"
	"github.com/laige-go/laige/internal/tool/gamefuzz"
	"github.com/laige-go/laige/sim"
)

// endlessFuzzTicks is the length of a run for a game that has no default.
const endlessFuzzTicks = 600

func (t *tool) fuzzGame(f *fuzzFlags, name string) error {
	if game, _ := t.gameNamed(name); gamefuzz.IsWorker() {
		return at("worker", gamefuzz.Work(game, t.realStdout))
	}
	// Here --seed is the sweep's. Each run draws its own for the game.
	game, err := t.chooseGame(&gameFlags{flags: newFlags(""), scenario: name, config: f.config}, "")
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return at("worker", fault.IO.Wrap(err))
	}
	fuzzer := gamefuzz.Fuzzer{
		Worker: append([]string{program}, t.argv[1:]...), Config: game.Config, Sweep: f.sweep,
		Ticks: cmp.Or(f.ticks, game.Ticks, endlessFuzzTicks), Jobs: f.jobs, Timeout: f.timeout,
		Progress: t.stderr.progress("fuzzing"), Shrinking: func() { t.stderr.status("shrinking") },
	}
	ctx, stop := interruptible()
	defer stop()
	defer proc.AdoptOrphans()()
	finding, err := fuzzer.Fuzz(ctx)
	switch {
	case finding != nil: // even if shrinking was interrupted
		t.reportFinding(f, game, finding)
		return exitFailure
	case ctx.Err() != nil:
		return errors.New("interrupted; there is no verdict")
	case err != nil:
		return at("engine", err)
	}
	t.printSweep(f, name, "ok")
	return nil
}

func (t *tool) reportFinding(f *fuzzFlags, game sim.Game, finding *gamefuzz.Finding) {
	found, shrunk, failure := finding.Found, finding.Shrunk, finding.Shrunk.Failure
	t.printSweep(f, game.Name, fmt.Sprintf("FAILED run=%d kind=%s tick=%d", finding.Run, failure.Kind, failure.Tick))
	t.sayLines(fmt.Sprintf("run %d, game seed 0x%x: %s\n%s", finding.Run, found.Identity.Seed, failure.Message, failure.Detail))
	if finding.Repeats {
		t.say("shrunk from %d ticks with %d inputs to %d ticks with %d inputs", len(found.Inputs), found.Busy(), len(shrunk.Inputs), shrunk.Busy())
	} else {
		t.say("a replay does not fail the same way, so the log is not shrunk; to repeat the run:")
		t.detail("%s", t.rerunCommand(f, finding.Run))
	}
	if finding.Flaky {
		t.say("the game is flaky: this log fails only sometimes; laige-detcheck --repeat 20 --explain catches that in the act")
	}
	path, err := f.save(game.Name, ".lgrp", shrunk.Log())
	if err != nil {
		t.complain(err)
		t.detail("%s", t.rerunCommand(f, finding.Run))
		return
	}
	var more []string
	if failure.InSync {
		more = []string{"--sync-test", "--depth", strconv.Itoa(gamefuzz.SyncDepth)}
	}
	game.Config.Seed = shrunk.Identity.Seed
	t.say("the log is in %s; to replay it:", path)
	t.detail("%s", t.replayCommand(f.gameFlags, game, path, more...))
}

// sayLines is say for a message of several lines.
func (t *tool) sayLines(message string) {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(message, "\t", "  ")), "\n")
	t.say("%s", lines[0])
	for _, line := range lines[1:] {
		t.detail("%s", line)
	}
}
