package locate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/locate/instrument"
)

// A finder hears of every execution, and picks the writes to explain.
type finder interface {
	observe(e *execution, d *difference)

	// found returns the writes, the likeliest first, and the field of that one. It is not sure of a guess.
	found() (writes []*difference, field explain.Field, isSure bool)
}

// A writeFinder picks, for each differing field, the site that most likely wrote it.
type writeFinder struct {
	flow    *flow
	traces  [2]*trace
	targets []target

	// last is the latest difference that left its function, in case nothing fits better.
	last *difference
}

// A target is a differing field, with the best write for it so far.
type target struct {
	explain.Field

	// name is the last word of the field's name, and holder the one before it.
	name, holder string

	// kind is Type.Field, if that is known.
	kind string

	// isDraw and isEntity are set for a field of a system's generator, and of the entities.
	isDraw, isEntity bool

	write *difference
	score int
}

var (
	indexes = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]|\[[^\]]*\]|\{\d+\}|#\d+|\.\(type\)`)

	// These are the names that the engine gives to what it keeps itself.
	drawField   = regexp.MustCompile(`^rng\[`)
	entityField = regexp.MustCompile(`^(entity|free|archetype)\[`)
)

func newWriteFinder(f *flow, traces [2]*trace, fields []explain.Field) *writeFinder {
	w := &writeFinder{flow: f, traces: traces}
	for _, field := range fields {
		w.targets = append(w.targets, newTarget(field))
	}
	return w
}

func newTarget(field explain.Field) target {
	words := append([]string{""}, strings.Split(indexes.ReplaceAllString(field.Name, ""), ".")...)
	return target{
		Field: field, name: words[len(words)-1], holder: words[len(words)-2],
		isDraw: drawField.MatchString(field.Name), isEntity: entityField.MatchString(field.Name),
	}
}

// What counts for a site as the writer of a field. Of equals, the last one wins.
const (
	scoreSuspect  = 1 // It may have written to the world, in a way that no probe sees.
	scoreDiffers  = 2
	scoreHolder   = 1
	scoreName     = 4
	scoreValue    = 3 // This counts for each side that it left with the field's value.
	scoreUnseen   = 2 // Unlike a write that was seen, it may have left the value.
	scoreEngine   = 3
	scoreOneSided = 1
)

func (w *writeFinder) observe(e *execution, d *difference) {
	if d != nil && (e.site.Kind == instrument.Return || e.site.ChangesWorld || slices.ContainsFunc(e.site.Writes, isShared)) {
		w.last = d
	}
	for i := range w.targets {
		t := &w.targets[i]
		score := w.score(t, e, d)
		if score == 0 || score < t.score {
			continue
		}
		t.score, t.write = score, d
		if d == nil {
			t.write = w.flow.newDifference(e.site, writing, w.flow.inputs(e, true)...)
		}
	}
}

func isShared(o instrument.Operand) bool { return !o.IsLocal }

func (w *writeFinder) score(t *target, e *execution, d *difference) int {
	best := 0
	switch byEngine := (t.isDraw && e.site.Draws) || (t.isEntity && e.site.ChangesWorld); {
	case byEngine && d != nil && d.oneSided:
		best = scoreDiffers + scoreEngine + scoreOneSided
	case byEngine && d != nil:
		best = scoreDiffers + scoreEngine
	case byEngine:
		best = scoreSuspect
	}
	for i, o := range e.site.Writes {
		if t.isDraw || (o.Key == o.Variable && o.IsLocal && o.Text != t.name) {
			continue
		}
		named := slices.Contains(o.Names, t.name) || o.Text == t.name
		if d == nil {
			if named && !o.Seen {
				best = max(best, scoreName)
			}
			continue
		}
		score := 0
		if named || !o.IsLocal {
			score = scoreValue * w.sidesLeftWithValue(t, e, i)
		}
		if named && !o.Seen {
			score = scoreUnseen
		}
		if named {
			score += scoreName
		}
		if named && slices.ContainsFunc(o.Within, func(key string) bool { return strings.HasSuffix(key, "."+t.holder) }) {
			score += scoreHolder
		}
		if score > 0 {
			best = max(best, score+scoreDiffers)
		}
	}
	return best
}

// sidesLeftWithValue counts the sides on which a written operand has the field's value.
func (w *writeFinder) sidesLeftWithValue(t *target, e *execution, operand int) (sides int) {
	for side, want := range [2]string{t.A, t.B} {
		if slices.ContainsFunc(e.written[operand], func(p pair) bool { return want != "" && w.traces[side].print(p[side]) == want }) {
			sides++
		}
	}
	// If both sides wrote to one place, a match on one alone is chance.
	if sides == 1 && t.A != "" && t.B != "" && !e.isOneSided() && len(e.selected(&e.site.Writes[operand])) == 0 {
		return 0
	}
	return sides
}

func (w *writeFinder) found() (writes []*difference, field explain.Field, isSure bool) {
	// A weak guess for one field should not stand beside a sure one for another.
	best := 0
	for _, t := range w.targets {
		best = max(best, min(t.score, scoreDiffers+scoreEngine))
	}
	for _, t := range w.targets {
		if t.write != nil && t.score >= best {
			if writes == nil {
				field = t.Field
			}
			writes = append(writes, t.write)
		}
	}
	if writes == nil && w.last != nil && len(w.targets) > 0 {
		return []*difference{w.last}, w.targets[0].Field, false
	}
	return writes, field, best >= scoreDiffers+scoreEngine
}
