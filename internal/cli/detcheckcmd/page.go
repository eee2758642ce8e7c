package detcheckcmd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/page"
	"github.com/laige-go/laige/internal/protocol"
)

var htmlFlag = cli.Path("html")

// A pager writes the page of --html. Without that flag it does nothing. Close it.
type pager struct {
	*cli.Tool

	// dir is where the sides leave the latest ticks of the run that is explained.
	dir string
}

func newPager(t *cli.Tool) (*pager, error) {
	p := &pager{Tool: t}
	if !htmlFlag.Given(t) {
		return p, nil
	}
	err := t.ProtectOutput(htmlFlag, safefile.Page, sideA.program.Get(t), sideB.program.Get(t))
	if err == nil {
		p.dir, err = os.MkdirTemp("", "laige-windows-")
	}
	return p, err
}

func (p *pager) close() { os.RemoveAll(p.dir) }

func (p *pager) windowOf(side int) string { return filepath.Join(p.dir, protocol.SideName(side)) }

// prepare returns a side's scenario, asked to leave its latest ticks.
func (p *pager) prepare(side int, s detcheck.Scenario) detcheck.Scenario {
	if p.dir == "" {
		return s
	}
	if s.Env == nil {
		s.Env = os.Environ()
	}
	os.Remove(p.windowOf(side))
	s.Env = append(slices.Clip(s.Env), protocol.WindowVariable+"="+p.dir)
	return s
}

// write writes the page for a verdict.
func (p *pager) write(n names, r detcheck.Result, found proof.Chain) error {
	if p.dir == "" {
		return nil
	}
	content := &page.Page{Game: n.scenario, Sides: []string{sideA.label(p.Tool, n.sides[0]), sideB.label(p.Tool, n.sides[1])}, Headline: fmt.Sprintf("The sides agree on %d ticks", r.A.Ticks), Fine: !r.Diverged}
	if r.Diverged {
		report := *r.Explanation
		report.Advice = cli.Advice(&report)
		if report.Unavailable != "" {
			report.Tick = r.Tick
		}
		content.Explain(&report)
	}
	if filter := p.Filter(); !filter.IsZero() {
		content.Remarks = append(content.Remarks, "Only some fields were compared: "+describeFilter(filter))
	}
	content.Source = found
	if r.Diverged {
		scene, err := page.OfWindows(p.dir)
		scene.Filter = p.Filter()
		content.FilmOrSayWhy(scene, err)
	}
	return cli.InStage("html", content.Save(htmlFlag.Get(p.Tool)))
}
