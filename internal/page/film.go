package page

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/sim"
)

// The limits of a film.
const (
	maxTicks     = 20_000
	maxRecorded  = 48 << 20
	maxEncoded   = 7 << 20 // It grows by a third in the page.
	maxConstants = 50_000

	// fieldCost stands for the memory that a field takes besides its entries.
	fieldCost = 100

	maxInput = 256

	// A film whose ticks were not chosen has only as many as fit in about usualSize, and at least fewestTicks.
	usualSize   = 5 << 20
	fewestTicks = 3
)

// A film is the fields of one side or two, step by step.
type film struct {
	Scene
	span
	matcher *fields.Matcher

	header header
	steps  []stepOfTick

	// reels are in the order in which they were met.
	reels  []*reel
	byName map[string]*reel

	// size counts the bytes of the reels, and entrySize those of their entries alone.
	size, entrySize int

	// mayShrink lets the film give up early, and set affordable to the number of ticks that would fit.
	mayShrink  bool
	affordable uint64

	// start is side a's first state. In a fork, fork is its state where side b sets in.
	start, fork *canon.State

	notes   []string
	leftOut leftOut
}

// A header is the part of a film that is JSON. film.js declares it too.
type header struct {
	First uint64   `json:"first"`
	Steps []string `json:"steps"`

	// Systems is how many of the steps are systems, which come first.
	Systems int `json:"systems"`

	// Inputs has, for each side, the input of each tick after the first.
	Inputs [][]string `json:"inputs"`
	Names  []string   `json:"names"`
	Answer *answer    `json:"answer"`

	LeftOut []omission `json:"leftOut"`
}

type answer struct {
	Tick  uint64 `json:"tick"`
	Step  string `json:"step"`
	Field string `json:"field"`
}

// A reel is one field on both sides.
type reel struct {
	name  string
	sides [2]series
}

// Film records a scene for the page. Call it once the page has its answer.
func (p *Page) Film(scene Scene) error {
	all := scene.common()
	if all.first > all.last {
		p.Window = "The sides have no tick in common, so there are none to move through."
		return nil
	}
	f, err := record(scene, scene.choose(p, usualTicks), scene.From == nil || scene.To == nil)
	if err == nil && f.affordable > 0 {
		f, err = record(scene, scene.choose(p, f.affordable), false)
	}
	if err != nil {
		return err
	}
	if f.span != all {
		p.Window = strings.TrimSpace(fmt.Sprintf("Of the ticks %v, this page has %v. %s", all, f.span, scene.Narrow))
	}
	if !scene.Filter.IsZero() {
		f.note("Below the answer, the page has only the fields that --only and --ignore keep.")
	}
	if fork, ok := f.forkTick(); ok && fork > f.first {
		f.note("Up to tick %d, side b is shown as side a. Their checksums were equal at the end of each of those ticks.", fork)
	}
	f.countLeftOut()
	p.film = f
	p.Headline = cmp.Or(p.Headline, fmt.Sprintf("Ticks %v", f.span))
	return fields.RefuseMisses(f.matcher.Misses(f.start.Fields()))
}

func record(scene Scene, s span, mayShrink bool) (*film, error) {
	s.last = min(s.last, s.first+maxTicks)
	f := &film{Scene: scene, span: s, matcher: fields.NewMatcher(scene.Filter), mayShrink: mayShrink}
	f.header, f.byName, f.leftOut = header{First: s.first}, map[string]*reel{}, leftOut{}
	for side := range scene.Sides {
		if err := f.recordSide(side); err != nil || f.affordable > 0 {
			return f, err
		}
	}
	return f, nil
}

// forkTick returns the tick up to whose end side b is side a, and reports whether the film has that.
func (f *film) forkTick() (uint64, bool) {
	if !f.IsFork {
		return 0, false
	}
	return f.Sides[1].First, f.Sides[1].First >= f.first
}

func (f *film) recordSide(side int) error {
	match, err := f.Sides[side].Open()
	if err != nil {
		return err
	}
	defer match.Close()
	from, inputs := f.first, []string{}
	fork, isFork := f.forkTick()
	if side == 1 && isFork {
		from, inputs = fork, slices.Clone(f.header.Inputs[0][:min(int(fork-f.first), len(f.header.Inputs[0]))])
	}
	f.header.Inputs = append(f.header.Inputs, inputs)
	keepFork := func() {
		if side == 0 && isFork && match.State().Tick == fork {
			f.fork = match.State().Clone()
		}
	}
	err = source.Watch{
		Source: match, Matcher: f.matcher, From: from + 1, To: f.last,
		OnStart: func(start *canon.State) {
			keepFork()
			f.beginSide(side, start)
		},
		OnTick: func(t *journal.Tick) bool {
			keepFork()
			return f.endTick(side, t)
		},
		OnChange: func(m source.Moment, c fields.Pair) {
			f.change(side, m, c)
			if side == 0 && isFork && (m.Tick < fork || (m.Tick == fork && !isOutside(m.Step))) {
				f.change(1, m, c)
			}
		},
	}.Run()
	if failure, ok := errors.AsType[*sim.TickError](err); ok {
		f.note("Side %c ends where it failed: %v.", 'a'+side, failure)
		return nil
	}
	return err
}

func isOutside(step string) bool {
	return step == explain.StepBetweenTicks || step == explain.StepAfterRestore
}

// beginSide takes the first state of a side.
func (f *film) beginSide(side int, start *canon.State) {
	compareWith := func(a *canon.State, visit func(fields.Pair)) {
		fields.Changes(a.KeptUnlike(start, f.matcher), start.KeptUnlike(a, f.matcher), visit)
	}
	switch {
	case side == 0:
		f.start = start.Clone()
		f.begin(start)
	case f.fork != nil:
		compareWith(f.fork, func(c fields.Pair) { f.change(1, source.Moment{Tick: start.Tick, Step: explain.StepAfterRestore}, c) })
	default:
		compareWith(f.start, func(c fields.Pair) { f.reelOf(c.Path, c.A).sides[1].initial = c.B.String() })
	}
}

func (f *film) note(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

// reelOf returns a field's reel. A new one starts with the given value on both sides.
func (f *film) reelOf(path fields.Path, value fields.Value) *reel {
	name := path.String()
	r := f.byName[name]
	if r == nil {
		initial := value.String()
		r = &reel{name: name, sides: [2]series{{initial: initial}, {initial: initial}}}
		f.reels, f.byName[name] = append(f.reels, r), r
		f.size += fieldCost
	}
	return r
}

// begin takes the first state of side a.
func (f *film) begin(start *canon.State) {
	f.chooseSteps(start.Schema)

	// Small kinds of fields come first, so that a terrain cannot crowd them out.
	kinds := map[string]int{}
	var all []fields.Field
	for field := range fields.Where(start.Fields(), f.matcher.Keeps) {
		// The fields of a kind that is too large need not be kept.
		if kinds[field.Path.Kind()]++; kinds[field.Path.Kind()] <= maxConstants {
			all = append(all, field)
		}
	}
	room := maxConstants
	for _, kind := range slices.SortedFunc(maps.Keys(kinds), func(a, b string) int { return cmp.Or(kinds[a]-kinds[b], cmp.Compare(a, b)) }) {
		if room -= kinds[kind]; room < 0 {
			delete(kinds, kind)
		}
	}
	for _, field := range all {
		if kinds[field.Path.Kind()] > 0 {
			f.reelOf(field.Path, field.Value)
		}
	}
}

// change adds an entry. Moment 0 is the start, and each tick then has one for each step.
func (f *film) change(side int, m source.Moment, c fields.Pair) {
	step := slices.Index(f.steps, stepOfTick{m.Step, m.Repeat})
	if step < 0 {
		// Only side b has this system.
		step = f.header.Systems
	}
	s := &f.reelOf(c.Path, c.A).sides[side]
	added := s.add(max(1+int(m.Tick-f.first)*len(f.header.Steps)+step, s.moment), c.B)
	f.size += added
	f.entrySize += added
}

func (f *film) endTick(side int, t *journal.Tick) (more bool) {
	input := hex.EncodeToString(t.Input[:min(len(t.Input), maxInput)])
	if len(t.Input) > maxInput {
		input += fmt.Sprintf("… (%d bytes)", len(t.Input))
	}
	f.header.Inputs[side] = append(f.header.Inputs[side], input)
	// The first entries of a field are its largest, so one tick would make too much of the rest.
	done, allowed := t.Number-f.first, uint64(usualSize/len(f.Sides))
	if side == 0 && f.mayShrink && done >= 2 && uint64(f.entrySize) > allowed/8 {
		if ticks := allowed * done / uint64(f.entrySize); ticks < f.last-f.first {
			f.affordable = max(ticks, fewestTicks)
			return false
		}
	}
	if f.size > maxRecorded*(side+1)/len(f.Sides) && t.Number < f.last {
		f.last = t.Number
		return false
	}
	return true
}
