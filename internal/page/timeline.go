package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/sim"
)

// maxColumns bounds the page, whatever the logs' length.
const maxColumns = 240

// A timeline counts differing entities by component and by span of ticks.
type timeline struct {
	// The timeline has room for the ticks from first to last.
	first, last uint64
	// reached is the latest tick added. It stops short of last if a tick fails.
	reached uint64
	// span is the number of ticks in a column.
	span uint64
	// rows is indexed by component ID. Row 0 counts whole entities, and the last
	// the fields of tracked values, if the game has any.
	rows []row
}

// A row is the history of one component.
type row struct {
	name string
	// since is the first tick at which the component differs.
	since uint64
	// Each column holds the most entities that differ in any tick of its span.
	// The slice is nil until one does.
	columns []int
}

// newTimeline returns a timeline from the world's present tick to last.
func newTimeline(w *sim.World, last uint64) *timeline {
	t := &timeline{
		first: w.Tick(),
		last:  last,
		span:  (last-w.Tick())/maxColumns + 1,
		rows:  []row{{name: "on one side only"}},
	}
	for _, c := range w.Components() {
		t.rows = append(t.rows, row{name: c.Name})
	}
	if engine.Of(w).Schema().HasImage() {
		t.rows = append(t.rows, row{name: "tracked fields"})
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
			r.since = tick
			r.columns = make([]int, (t.last-t.first)/t.span+1)
		}
		column := &r.columns[(tick-t.first)/t.span]
		*column = max(*column, n)
	}
}

// A chart is a timeline ready to draw. Its x runs from 0 to 100.
type chart struct {
	// From is the tick at the left edge. First, Last and Span are the timeline's.
	From, First, Last, Span uint64
	// Stopped is the tick that failed, or 0 if none did.
	Stopped uint64
	Rows    []chartRow
	// Agreeing names the components that never differ, and so have no row.
	Agreeing []string
	Labels   []label
	// Input marks the first tick at which the inputs differ, if there is one.
	Input *label
}

type chartRow struct {
	Name  string
	Since uint64
	Peak  int
	// Path is SVG path data, with y from 0 (the peak) to 100.
	Path string
}

type label struct {
	Tick uint64
	X    string
	// Late is set near the right edge, where the text has to go on the left.
	Late bool
}

// chart lays the timeline out. The chart starts at inputTick, the tick of the
// first differing input, if that is not 0 and comes before the divergence.
func (t *timeline) chart(inputTick uint64) *chart {
	c := &chart{From: t.first, First: t.first, Last: t.last, Span: t.span}
	if inputTick != 0 {
		c.From = min(c.From, inputTick)
	}
	if t.reached < t.last {
		c.Stopped = t.reached + 1
	}
	x := func(tick uint64) float64 {
		return 100 * float64(min(tick, t.last+1)-c.From) / float64(t.last+1-c.From)
	}
	labelFor := func(tick uint64) label {
		return label{Tick: tick, X: fmt.Sprintf("%.2f", x(tick)), Late: x(tick) > 70}
	}
	if inputTick != 0 {
		c.Input = new(labelFor(inputTick))
	}
	for quarter := range uint64(5) {
		c.Labels = append(c.Labels, labelFor(c.From+(t.last-c.From)*quarter/4))
	}
	// On a chart of very few ticks, several quarters fall on the same one.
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
			// Round up, so that a single entity still shows beside a high peak.
			height := (100*n + peak - 1) / peak
			fmt.Fprintf(&path, "V%dH%.2f", 100-height, x(t.first+uint64(i+1)*t.span))
		}
		c.Rows = append(c.Rows, chartRow{Name: r.name, Since: r.since, Peak: peak, Path: path.String() + "V100Z"})
	}
	// Show the rows in the order in which the divergence spread.
	slices.SortStableFunc(c.Rows, func(a, b chartRow) int { return cmp.Compare(a.Since, b.Since) })
	return c
}
