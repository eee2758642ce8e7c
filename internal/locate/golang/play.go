package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/instrument"
	"github.com/laige-go/laige/internal/locate/probe"
	"github.com/laige-go/laige/internal/protocol"
)

// A Client is a build of a game that reports each write to its state from outside a tick.
type Client struct {
	// Path is the program, and Variable the setting that its environment needs.
	Path, Variable string

	// Notes are what a person should know of the build.
	Notes []string

	program  *program
	findings string

	// read counts the bytes of that file which Writes has returned.
	read int

	// HasTicked is set by Writes once a tick has run, and IsHeadless if one of the engine's own tools has run it.
	HasTicked, IsHeadless bool
}

// A Write is a line that has written to the state from outside a tick.
type Write struct {
	Field string

	// Tick is the latest that had ended.
	Tick uint64

	// IsLasting is set if a later tick has seen the change. A line may come twice: first without that, and then with it.
	IsLasting bool

	// Lines has the write, and then its callers.
	Lines []proof.Line
}

// NewClient builds the package of a side. The files are its builder's.
func NewClient(ctx context.Context, side locate.Side, status func(string)) (*Client, error) {
	s := &search{Job: locate.Job{Status: status}, ctx: ctx}
	if err := gobuild.PrepareLoad(ctx, side.Builder.WorkDir); err != nil {
		return nil, err
	}
	return s.newClient(side)
}

func (s *search) newClient(side locate.Side) (*Client, error) {
	src, err := s.loadSource(side)
	if err != nil {
		return nil, err
	}
	p := newProgram(src, new(instrument.Table))
	p.isForPlay = true
	if err := p.build(); err != nil {
		return nil, err
	}
	findings := p.path + ".findings"
	c := &Client{Path: p.path, Variable: probe.FindingsVariable + "=" + findings, Notes: s.Notes, program: p, findings: findings}
	return c, os.WriteFile(findings, nil, 0o600)
}

// Writes returns those that the program has found since the last call.
func (c *Client) Writes() (writes []Write) {
	data, _ := os.ReadFile(c.findings) // It was made with the client.
	for line := range bytes.Lines(data[min(c.read, len(data)):]) {
		var f probe.Finding
		// The program may be in the middle of a line.
		if json.Unmarshal(line, &f) != nil || !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		c.read, c.HasTicked = c.read+len(line), true
		if f.Site == 0 {
			c.IsHeadless = slices.ContainsFunc(f.Callers, func(call probe.Caller) bool { return strings.Contains(call.File, "/internal/cli/gamecmd/") })
		}
		if f.Site > 0 && f.Site < len(c.program.table.Sites) {
			writes = append(writes, c.describe(f))
		}
	}
	return writes
}

func (c *Client) describe(f probe.Finding) Write {
	sites := c.program.table.Sites
	what, moment := "this wrote", "between ticks"
	if sites[f.Site].Kind == instrument.Hand {
		what = "this call wrote"
	}
	if f.IsDuringTick {
		moment = "from another goroutine, while a tick ran"
	}
	var found proof.Draft
	found.Add(proof.Essential, lineAt(sites[f.Site], proof.Write, "%s %s %s", what, f.Field, moment))
	for _, call := range c.program.callersOf(f.Write) {
		found.Add(proof.Helpful, proof.Line{Kind: proof.Call, File: call.File, Line: call.Line, Meaning: "it was called from here"})
	}
	if f.Spawn != nil && f.Spawn.Site != 0 {
		found.Add(proof.Origin, lineAt(sites[f.Spawn.Site], proof.Call, "its goroutine was started here"))
	}
	return Write{Field: f.Field, Tick: f.Tick, IsLasting: f.IsLasting, Lines: found.Lines()}
}

// watchOutsideWrites runs each side up to a tick as a client, for a field that changed where no step ran. It returns errGone if it sees no such write.
func (s *search) watchOutsideWrites(last uint64) error {
	s.closeRunners()
	var c *Client
	for side := range s.Sides {
		var err error
		if c == nil || s.Sides[side].Build != s.Sides[0].Build {
			if c, err = s.newClient(s.Sides[side]); err != nil {
				return err
			}
		}
		err = s.Command(side, c.Path).With(c.Variable).Run(s.ctx, func(e protocol.Player) (err error) {
			// A late write is named at the end of the next tick.
			for e.Tick() <= last+1 && err == nil {
				_, err = e.Play()
			}
			return ignoring(io.EOF, err)
		})
		if err != nil {
			return fmt.Errorf("a run with probes broke: %w", err)
		}
		for _, w := range c.Writes() {
			if s.likeness(w.Field) > 0 {
				s.Lines, s.Proof = w.Lines, proof.Observed
				s.Cause = "Something outside the steps of a tick writes " + w.Field + ". Do that within a system, and wait there for any goroutine."
				return nil
			}
		}
	}
	return errGone
}
