package detcheckcmd

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/unvisited"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/internal/state/cells"
)

var auditFlag = cli.Switch("audit")

type auditJSON struct {
	Mode      string   `json:"mode"`
	Types     int      `json:"types"`
	Unvisited []string `json:"unvisited"`
	Unknown   []string `json:"unknown,omitempty"`
}

func audit(ctx context.Context, t *cli.Tool, side locate.Side, program protocol.Program) error {
	names, err := visitedNames(ctx, t, program)
	if err != nil {
		return cli.InStage("audit", err)
	}
	result, err := unvisited.Audit(proc.Locate(side.Scenario.Path), names)
	if err != nil {
		return cli.InStage("audit", err)
	}
	if cli.JSON.Get(t) {
		cli.PrintJSON(t, auditJSON{"audit", result.Types, append([]string{}, result.Unvisited...), result.Unknown})
	} else {
		t.Printf("audit types=%d unvisited=%d\n", result.Types, len(result.Unvisited))
		for _, member := range result.Unvisited {
			t.Printf("audit unvisited field=%s\n", text.Term(member))
		}
	}
	t.Stdout.Flush()
	if len(result.Unknown) > 0 {
		t.Say("warning: these were not audited, because the run showed none of their members by name, or the debug information lacks them: %s", text.Printable(strings.Join(result.Unknown, ", ")))
	}
	if len(result.Unvisited) > 0 {
		t.Say("Visit each of those that affects play, and list the others in LAIGE_SKIP(Type, member, ...).")
	}
	return cli.FailIf(len(result.Unvisited) > 0)
}

// visitedNames plays a program to its end, and returns all the names that its visit has given.
func visitedNames(ctx context.Context, t *cli.Tool, program protocol.Program) (names []string, err error) {
	progress := t.Stderr.Progress("playing")
	bound := program.Limit(ctx, maxTicksFlag.Get(t))
	err = program.Run(ctx, func(e protocol.Player) error {
		if !e.View().Schema.HasCells {
			return fault.Invalid.Errorf("--audit is for a program that uses laige.h; a Go game has the subcommand audit")
		}
		for _, err := e.Play(); err != io.EOF; _, err = e.Play() {
			if err == nil {
				err = bound.Check(e.Tick() + 1)
			}
			if err != nil {
				return err
			}
			progress(e.Tick(), 0)
		}
		// A state keeps every name that it has ever had.
		names = slices.Collect(strings.SplitSeq(string(e.View().Cells()[cells.Names]), "\x00"))
		return nil
	})
	return names, err
}
