package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/laige-go/laige/sim"
)

// maxColumns bounds the page, whatever the logs' length.
const maxColumns = 240

// A timeline counts differing entities by component and by span of ticks.
type timeline struct {
	first, last uint64 // the ticks it has room for
	reached     uint64
	span        uint64 // ticks in a column
	rows        []row  // by component id; 0 is whole entities
}

type row struct {
	name    string
	since   uint64 // its first differing tick
	columns []int  // the most entities that differ in any tick of the span
}

func newTimeline(w *sim.World, last uint64) *timeline {
	t := &timeline{first: w.Tick(), last: last, span: (last-w.Tick())/maxColumns + 1}
	t.rows = []row{{name: "on one side only"}}
	for _, c := range w.Components() {
		t.rows = append(t.rows, row{name: c.Name})
	}
	return t
}

func (t *timeline) add(tick uint64, byComponent []int) {
	t.reached = tick
	for id, n := range byComponent {
		if n == 0 {
			continue
		}
		r := &t.rows[id]
		if r.columns == nil {
			r.since, r.columns = tick, make([]int, (t.last-t.first)/t.span+1)
		}
		column := &r.columns[(tick-t.first)/t.span]
		*column = max(*column, n)
	}
}

// A chart is a timeline ready to draw. Its x runs from 0 to 100.
type chart struct {
	From, First, Last, Span uint64
	Stopped                 uint64 // the tick that failed, if one did
	Rows                    []chartRow
	Agreeing                []string
	Labels                  []label
	Input                   *label
}

type chartRow struct {
	Name  string
	Since uint64
	Peak  int
	Path  string // SVG, with y from 0 (the peak) to 100
}

type label struct {
	Tick uint64
	X    string
	Late bool // so its text goes on the left
}

// chart starts at the first differing input if that comes before the divergence.
func (t *timeline) chart(inputTick uint64) *chart {
	c := &chart{From: t.first, First: t.first, Last: t.last, Span: t.span}
	if inputTick != 0 {
		c.From = min(c.From, inputTick)
	}
	if t.reached < t.last {
		c.Stopped = t.reached + 1
	}
	x := func(tick uint64) float64 { return 100 * float64(min(tick, t.last+1)-c.From) / float64(t.last+1-c.From) }
	labelAt := func(tick uint64) label { return label{tick, fmt.Sprintf("%.2f", x(tick)), x(tick) > 70} }
	if inputTick != 0 {
		c.Input = new(labelAt(inputTick))
	}
	for quarter := range uint64(5) {
		c.Labels = append(c.Labels, labelAt(c.From+(t.last-c.From)*quarter/4))
	}
	c.Labels = slices.Compact(c.Labels)

	for id, r := range t.rows {
		if r.columns == nil {
			if id > 0 {
				c.Agreeing = append(c.Agreeing, r.name)
			}
			continue
		}
		peak := slices.Max(r.columns)
		var path strings.Builder
		fmt.Fprintf(&path, "M%.2f 100", x(t.first))
		for i, n := range r.columns {
			fmt.Fprintf(&path, "V%dH%.2f", 100-(100*n+peak-1)/peak, x(t.first+uint64(i+1)*t.span))
		}
		c.Rows = append(c.Rows, chartRow{r.name, r.since, peak, path.String() + "V100Z"})
	}
	// In the order in which the divergence spread.
	slices.SortStableFunc(c.Rows, func(a, b chartRow) int { return cmp.Compare(a.Since, b.Since) })
	return c
}
