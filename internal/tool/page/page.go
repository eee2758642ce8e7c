// Package page draws the diff of two logs as one offline HTML page.
//
// It may import the public libraries and the mechanisms under internal/, but
// never internal/cli or internal/dev.
package page

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"sync"

	"github.com/laige-go/laige/internal/text"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

//go:embed page.html
var source string

// pageTemplate parses the template on demand, so that other commands do not pay
// for it at start-up.
var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Parse(source))
})

// A Page gathers what a diff shows.
type Page struct {
	game     string
	paths    [2]string
	logs     [2]*replay.Log
	timeline *timeline
}

// New returns the page for two logs of a game.
func New(game string, paths [2]string, logs [2]*replay.Log) *Page {
	// The template makes markup harmless, but would let control characters through.
	return &Page{game: text.Printable(game), paths: [2]string{text.Printable(paths[0]), text.Printable(paths[1])}, logs: logs}
}

// Follow is the hook for [replay.DiffOptions]. It adds one tick to the timeline,
// which starts at the first divergent tick.
func (p *Page) Follow(a, b *sim.World) {
	if p.timeline == nil {
		p.timeline = newTimeline(a, min(lastTick(p.logs[0]), lastTick(p.logs[1])))
	}
	diff := sim.Diff(a, b, 0)
	p.timeline.add(a.Tick(), append(diff.ByComponent, diff.Tracked))
}

func lastTick(log *replay.Log) uint64 {
	if start := log.Start(); start != nil {
		return start.Tick() + log.Frames()
	}
	return log.Frames()
}

// A view is the data that page.html is filled with.
type view struct {
	replay.DiffResult
	Game     string
	Paths    [2]string
	Frames   [2]uint64
	Identity []identityRow
	// MoreFields counts the differing fields that the explanation does not list.
	MoreFields int
	// Chart is nil unless Follow was called.
	Chart *chart
}

type identityRow struct{ Name, A, B string }

// Write writes the page for the diff's result.
func (p *Page) Write(w io.Writer, result replay.DiffResult) error {
	a, b := p.logs[0].Identity(), p.logs[1].Identity()
	hex := func(n uint64) string { return fmt.Sprintf("%016x", n) }
	// Names and values are printable already, but an error in the advice may quote anything.
	result.Explanation.Advice = text.Printable(result.Explanation.Advice)
	v := view{
		DiffResult: result,
		Game:       p.game,
		Paths:      p.paths,
		Frames:     [2]uint64{p.logs[0].Frames(), p.logs[1].Frames()},
		MoreFields: result.Explanation.Count - len(result.Explanation.Fields),
		Identity: []identityRow{
			{"Frames", fmt.Sprint(p.logs[0].Frames()), fmt.Sprint(p.logs[1].Frames())},
			{"Seed", hex(a.Seed), hex(b.Seed)},
			{"Tick rate (Hz)", fmt.Sprint(a.TickRate), fmt.Sprint(b.TickRate)},
			{"Component schema", hex(a.SchemaHash), hex(b.SchemaHash)},
			{"Math backend", a.Backend.String(), b.Backend.String()},
			{"Config hash", hex(a.ConfigHash), hex(b.ConfigHash)},
		},
	}
	if p.timeline != nil {
		v.Chart = p.timeline.chart(result.InputTick)
	}
	return pageTemplate().Execute(w, v)
}
