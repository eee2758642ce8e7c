package page

import (
	"fmt"
	"strconv"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

func itoa(n uint64) string { return strconv.FormatUint(n, 10) }

// A Diff gathers the page for a diff of two logs.
type Diff struct {
	Logs [2]*replay.Log

	// Matches plays each of the logs again, and Limit is how many fields to list.
	Matches [2]source.Match
	Limit   int

	timeline *timeline
}

// Follow is the hook for [replay.DiffOptions]. It adds one tick to the timeline,
// which starts at the first divergent tick.
func (d *Diff) Follow(a, b *sim.World) {
	if d.timeline == nil {
		d.timeline = newTimeline(a, min(lastTick(d.Logs[0]), lastTick(d.Logs[1])))
	}
	diff := sim.Diff(a, b, 0)
	d.timeline.add(a.Tick(), append(diff.ByComponent, diff.Tracked))
}

func lastTick(log *replay.Log) uint64 {
	if start := log.Start(); start != nil {
		return start.Tick() + log.Frames()
	}
	return log.Frames()
}

// Describe makes the diff's result the answer of a page.
func (d *Diff) Describe(p *Page, r replay.DiffResult) {
	remark := func(format string, args ...any) { p.Remarks = append(p.Remarks, fmt.Sprintf(format, args...)) }
	switch r.Verdict {
	case replay.Identical:
		p.Headline, p.Fine = "Identical", true
		remark("The entities and components agree at every tick, up to %d.", lastTick(d.Logs[0]))
	case replay.LengthDivergence:
		p.Headline = "Length divergence at tick " + itoa(r.Tick)
		remark("The entities and components agree until the shorter log ends.")
	default:
		p.Explain(d.afterStep(r.Explanation))
		if o := r.Origin; o != nil && (o.Tick != r.Tick || o.Step != r.Explanation.Step) {
			remark("The origin is tick %d, in %s.", o.Tick, o.Step)
		}
	}
	if r.FullStateDivergent && r.Verdict != replay.Divergent {
		remark("The random number generators differ, or the order of free slots or archetypes.")
	}
	if r.InputTick != 0 {
		remark("The inputs first differ at tick %d.", r.InputTick)
	}
	if d.timeline != nil {
		p.chart = d.timeline.chart(r.InputTick)
	}
	p.Tables = append(p.Tables, Identities(d.Logs[:]...))
}

// afterStep gives a diff's report the fields after its step, where the page opens. The
// report itself has those at the end of the tick, as the C++ tool's report does.
func (d *Diff) afterStep(r explain.Report) *explain.Report {
	if r.Unavailable != "" || r.Tick <= max(d.Matches[0].First, d.Matches[1].First) {
		return &r
	}
	a, errA := transition(d.Matches[0], r.Tick)
	b, errB := transition(d.Matches[1], r.Tick)
	var found diff.Difference
	if errA == nil && errB == nil {
		// After an error there is no step, which the next test sees.
		found, _ = diff.Comparison{Options: diff.Options{Scope: canon.Visible, Limit: d.Limit}}.Blame(a, b)
	}
	if found.Step != r.Step || found.Count == 0 {
		// The game does not repeat itself, so we know only how the fields stood at the tick's end.
		r.Advice += fmt.Sprintf(" The states first differed after %s, and these are the fields at the end of the tick.", r.Step)
		r.Step = ""
		return &r
	}
	after := advice.Report(found, advice.Situation{})
	r.Count, r.Fields, r.Kinds = after.Count, after.Fields, after.Kinds
	return &r
}

// transition plays a match up to a tick, and returns that tick.
func transition(m source.Match, tick uint64) (journal.Transition, error) {
	s, err := m.Open()
	if err != nil {
		return journal.Transition{}, err
	}
	defer s.Close()
	if err := s.SkipTo(tick - 1); err != nil {
		return journal.Transition{}, err
	}
	if _, err := s.Next(); err != nil {
		return journal.Transition{}, err
	}
	return s.Rewind(), nil
}

// Identities returns the table of what one log, or each of two, was recorded with.
func Identities(logs ...*replay.Log) Table {
	t := Table{Title: "Identities"}
	for side, log := range logs {
		id := log.Identity()
		hex := func(n uint64) string { return fmt.Sprintf("%016x", n) }
		for i, fact := range [][2]string{
			{"Frames", itoa(log.Frames())}, {"Seed", hex(id.Seed)}, {"Tick rate (Hz)", fmt.Sprint(id.TickRate)},
			{"Component schema", hex(id.SchemaHash)}, {"Math backend", id.Backend.String()}, {"Config hash", hex(id.ConfigHash)},
		} {
			if side == 0 {
				t.Rows = append(t.Rows, explain.Field{Name: fact[0], A: fact[1]})
			}
			t.Rows[i].B = fact[1]
		}
	}
	return t
}
