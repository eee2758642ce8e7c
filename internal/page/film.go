package page

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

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

	// A component with more fields than this is listed only where it changes or differs.
	largeComponent = 64

	// fieldCost stands for the memory that a field takes besides its entries.
	fieldCost = 100

	maxInput = 256
)

// A Scene says what to film.
type Scene struct {
	// Open has a function for each side. The sides are gone through one after the
	// other, so a game's package variables do no harm.
	Open []func() (source.Source, error)

	// The film starts at the end of the tick First.
	First, Last uint64

	Matcher *fields.Matcher

	// Narrow says how to get a smaller film.
	Narrow string

	// Filtered says why the page lacks what the matcher does not keep, or is "" if that keeps all.
	Filtered string
}

// A film is the fields of one side or two, step by step.
type film struct {
	Scene
	header header
	steps  []stepOfTick

	// reels are in the order in which they were met.
	reels  []*reel
	byName map[string]*reel
	size   int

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

// Film records a scene for the page.
func (p *Page) Film(scene Scene) error {
	f := &film{Scene: scene, header: header{First: scene.First}, byName: map[string]*reel{}, leftOut: leftOut{}}
	if scene.Last-scene.First > maxTicks {
		f.Last = scene.First + maxTicks
	}
	var startOfA *canon.State
	for side, open := range scene.Open {
		match, err := open()
		if err != nil {
			return err
		}
		defer match.Close()
		f.header.Inputs = append(f.header.Inputs, []string{})
		err = source.Watch{
			Source: match, Matcher: scene.Matcher, From: f.First + 1, To: f.Last,
			OnStart: func(start *canon.State) {
				if side == 0 {
					startOfA = start.Clone()
					f.begin(start)
				} else {
					fields.Changes(startOfA.KeptUnlike(start, scene.Matcher), start.KeptUnlike(startOfA, scene.Matcher), f.beginApart)
				}
			},
			OnTick:   func(t *journal.Tick) bool { return f.endTick(side, t) },
			OnChange: func(m source.Moment, c fields.Pair) { f.change(side, m, c) },
		}.Run()
		if failure, ok := errors.AsType[*sim.TickError](err); ok {
			f.note("Side %c ends where it failed: %v.", 'a'+side, failure)
		} else if err != nil {
			return err
		}
	}
	if f.Last < scene.Last {
		f.note("The ticks after %d are left out, to keep the page small. %s", f.Last, f.Narrow)
	}
	f.noteFiltered(startOfA)
	p.film = f
	p.Headline = cmp.Or(p.Headline, fmt.Sprintf("Ticks %d to %d", f.First, f.Last))
	return fields.RefuseMisses(scene.Matcher.Misses(startOfA.Fields()))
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

	var component []fields.Pair
	holder := ""
	flush := func() {
		isSkipped := len(component) > largeComponent || len(f.reels) > maxConstants
		for _, c := range component {
			if isSkipped {
				f.leftOut.add(c.Path.String(), whyConstant)
			} else {
				f.reelOf(c.Path, c.B)
			}
		}
		component = component[:0]
	}
	start.Schema.Select(f.Matcher).Changes(nil, start, func(c fields.Pair) {
		if next := c.Path.ComponentName(); next != holder || next == "" {
			flush()
			holder = next
		}
		component = append(component, c)
	})
	flush()
	if count, kinds := f.leftOut.summary(whyConstant); count > 0 {
		f.note("%d fields, of large components or past the first %d, are shown only if they change or differ: %s.", count, maxConstants, kinds)
	}
}

// beginApart takes a field in which the sides differ from the start.
func (f *film) beginApart(c fields.Pair) { f.reelOf(c.Path, c.A).sides[1].initial = c.B.String() }

// change adds an entry. Moment 0 is the start, and each tick then has one for each step.
func (f *film) change(side int, m source.Moment, c fields.Pair) {
	step := slices.Index(f.steps, stepOfTick{m.Step, m.Repeat})
	if step < 0 {
		// Only side b has this system.
		step = f.header.Systems
	}
	s := &f.reelOf(c.Path, c.A).sides[side]
	f.size += s.add(max(1+int(m.Tick-f.First)*len(f.header.Steps)+step, s.moment), c.B)
}

func (f *film) endTick(side int, t *journal.Tick) (more bool) {
	input := hex.EncodeToString(t.Input[:min(len(t.Input), maxInput)])
	if len(t.Input) > maxInput {
		input += fmt.Sprintf("… (%d bytes)", len(t.Input))
	}
	f.header.Inputs[side] = append(f.header.Inputs[side], input)
	if f.size > maxRecorded*(side+1)/len(f.Open) {
		f.Last = t.Number
	}
	return t.Number < f.Last || t.Number == f.Scene.Last
}
