// Package parsers has the modes of laige-fuzz that fuzz our own file readers.
// Only the standalone tool imports it.
package parsers

import (
	"fmt"

	"github.com/laige-go/laige/internal/check/parsefuzz"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/fuzzcmd"
)

// Command returns laige-fuzz with a mode for each target.
func Command(targets ...parsefuzz.Target) *cli.Command {
	var modes []cli.Mode
	for _, target := range targets {
		modes = append(modes, cli.Mode{
			Name:     target.Name,
			Chosen:   func(t *cli.Tool) bool { return len(t.Operands) > 0 && t.Operands[0] == target.Name },
			Check:    fuzzcmd.CheckOut,
			Flags:    fuzzcmd.SweepFlags(),
			Operands: 1,
			Run:      func(t *cli.Tool) error { return fuzz(t, target) },
		})
	}
	return fuzzcmd.Command(modes...)
}

func fuzz(t *cli.Tool, target parsefuzz.Target) error {
	result := target.Fuzz(fuzzcmd.Sweep(t), t.Stderr.Progress("fuzzing"))
	t.Say("accepted=%d refused=%d", result.Accepted, result.Refused)
	if result.Fault == nil {
		fuzzcmd.PrintResult(t, target.Name, "ok")
		return nil
	}
	fuzzcmd.PrintResult(t, target.Name, fmt.Sprintf("FAILED run=%d", result.Run))
	t.SayLines(fmt.Sprintf("run %d: %v", result.Run, result.Fault))
	path, err := fuzzcmd.Save(t, target.Name, ".bin", result.Input)
	if err != nil {
		t.Complain(err)
	} else {
		t.Say("the input is in %s", path)
	}
	t.Say("to repeat the run:")
	t.Detail("%s", fuzzcmd.RerunCommand(t, result.Run))
	return cli.ExitFailure
}
