package whycmd

import (
	"cmp"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/check/matrix"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/logfile"
)

// recreate runs the checks that could show a box's desync with both sides here. They get the box's own input if it has all of that.
func (q *inquiry) recreate(g *game, box *boxfile.File, r boxcheck.Result) {
	var checks []check
	if r.Report.Cause == explain.Unstable {
		checks = append(checks, q.repeats)
	}
	if r.Restores.Any() {
		checks = append(checks, q.syncTest)
	}
	if target := matrix.TargetLike(box.Build); slices.Contains(g.targets, target) && !boxcheck.IsWrite(r.Report.Step) {
		checks = append(checks, q.target(target))
	}
	// A copy of another revision runs elsewhere, and these checks do not.
	if len(checks) == 0 || g.Dir != "" {
		return
	}
	input := "the box's input"
	if log, err := q.extractLog(g, box); err == nil {
		g.playLog(log)
	} else if input = "the bot's input"; q.settleLength(g) != nil {
		return
	}
	fromBox := q.answer
	for _, run := range checks {
		q.answer = answer{}
		err := run(g)
		found := q.answer
		q.answer = fromBox
		switch {
		case err != nil:
			q.note("a further check on %s could not finish: %s", input, message(err))
		case found.Result != diverged:
			for _, tried := range found.Tried {
				q.Tried = append(q.Tried, tried+", on "+input)
			}
		case found.Report.Step == r.Report.Step && len(found.Source.Lines) > 0:
			q.Source, q.Help = found.Source, found.Help
			q.note("on %s, %s. The lines and their values are of that check", input, found.Headline)
			return
		default:
			q.note("on %s, %s, which may be the cause", input, found.Headline)
		}
		fromBox = q.answer
	}
}

// extractLog writes the input of a box's match as a log, and returns its path.
func (q *inquiry) extractLog(g *game, box *boxfile.File) (string, error) {
	path := filepath.Join(q.scratch, "match.lgrp")
	if parts := box.Match.Parts; len(parts) != 1 || parts[0].Start.Origin != boxfile.Setup {
		return "", errors.New("the box does not have it in one piece from its start")
	}
	if !box.Build.IsGo() {
		return path, safefile.Replace(path, safefile.Log, func(w io.Writer) error {
			return logfile.WriteMatch(w, logfile.CellsIdentity(box), nil, box.Match.Parts[0], box.Schema)
		})
	}
	// Only the game knows its identity.
	argv := g.subcommand("replay", "--out="+path, "--extract="+box.Path)
	if out, err := exec.CommandContext(q.ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil {
		return "", errors.New(cmp.Or(text.LastLine(string(out)), err.Error()))
	}
	return path, nil
}
