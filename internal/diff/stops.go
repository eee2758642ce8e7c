package diff

import (
	"cmp"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/fields"
)

// A stop is a moment in a tick at which to compare: the end of the named step,
// where each side has come as far as its label.
type stop struct {
	name   string
	labels [2]journal.Label

	// parting is set in place of the labels if the sides run different steps here.
	parting *fields.Pair
}

// end is a label after all others.
const end = journal.FirstSystem + journal.MaxSteps

// stops lines up the steps of two sides by name.
func (c Comparison) stops(sides [2]*cursor) []stop {
	wholeTick := stop{name: explain.StepWholeTick, labels: [2]journal.Label{end, end}}
	a, b := sides[0], sides[1]
	switch {
	case a.has(journal.WholeTick) || b.has(journal.WholeTick):
		return []stop{wholeTick}
	case len(a.Tick.OwnSteps) == 0 && len(b.Tick.OwnSteps) == 0:
		return stopsOfSystems(a.State.Schema.Steps, b.State.Schema.Steps)
	case c.Steps:
		return stopsUntilParting(a.Tick.StepNames(a.State.Schema), b.Tick.StepNames(b.State.Schema))
	}
	return append(commonStops(a.Tick.OwnSteps, b.Tick.OwnSteps), wholeTick)
}

// stopsOfSystems is for two builds that may have different systems. One that only one side has gets a stop of its own.
func stopsOfSystems(a, b []string) (all []stop) {
	reached := [2]journal.Label{journal.WholeTick, journal.WholeTick}
	for len(a) > 0 || len(b) > 0 {
		same := len(a) > 0 && len(b) > 0 && a[0] == b[0]
		onlyB := len(a) == 0 || (len(b) > 0 && !slices.Contains(a, b[0]))
		var name string
		if same || !onlyB {
			name, a = a[0], a[1:]
			reached[0]++
		}
		if same || onlyB {
			name, b = b[0], b[1:]
			reached[1]++
		}
		all = append(all, stop{name: name, labels: reached})
	}
	// What is left is the Check hook.
	return append(all, stop{name: explain.StepBetweenTicks, labels: [2]journal.Label{end, end}})
}

// stopsUntilParting goes by position, as the dumps of the step protocol's first version do.
func stopsUntilParting(a, b []string) (all []stop) {
	for position := range max(len(a), len(b)) {
		nameA, nameB := nameAt(a, position), nameAt(b, position)
		if nameA != nameB {
			return append(all, stop{name: cmp.Or(nameA, nameB), parting: new(Steps(nameA, nameB))})
		}
		label := journal.FirstSystem + journal.Label(position)
		all = append(all, stop{name: nameA, labels: [2]journal.Label{label, label}})
	}
	return all
}

func nameAt(names []string, position int) string {
	if position < len(names) {
		return names[position]
	}
	return ""
}

// commonStops is for a shipped game, which may mark fewer steps than its scenario does.
func commonStops(a, b []string) (all []stop) {
	next := 0
	for position, name := range a {
		if ahead := slices.Index(b[next:], name); ahead >= 0 {
			labels := [2]journal.Label{journal.FirstSystem + journal.Label(position), journal.FirstSystem + journal.Label(next+ahead)}
			all = append(all, stop{name: name, labels: labels})
			next += ahead + 1
		}
	}
	return all
}
