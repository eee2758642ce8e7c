package census

import (
	"cmp"
	"maps"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/graph"
)

// A Runner starts side 0 or 1 afresh, and gives it to a check.
type Runner func(side int, check func(protocol.Player) error) error

// FindUses sets the Use of each entry that the rules of both sides use. One that a side can do
// without is cosmetic. It also adds the constants that a side has changed. After an error, it is not known which of the others are.
func (r *Result) FindUses(run Runner, progress func(tick uint64)) error {
	suspects := slices.DeleteFunc(slices.Clone(r.Entries), func(e *Entry) bool { return e.Skip == "" })
	var trials [2]*trial
	for side := range trials {
		t := &trial{listed: r.Entries, suspects: slices.Clone(suspects), uses: map[*Entry]string{}, effects: map[*Entry][]*Entry{}}
		trials[side] = t
		if len(suspects) == 0 && !r.hasConstants {
			continue
		}
		err := run(side, func(e protocol.Player) error { return t.play(e, r, progress) })
		if err != nil {
			return fault.At("run-"+protocol.SideName(side), err)
		}
		t.spreadUses()
		suspects = slices.DeleteFunc(suspects, func(e *Entry) bool { return t.uses[e] == "" })
	}
	r.addThawed([2][]string{trials[0].thawed, trials[1].thawed})
	for _, e := range suspects {
		e.Use, e.affects = trials[0].uses[e], len(trials[0].effects[e])
	}
	r.sort()
	return nil
}

// addThawed lists the fields of constants that only one side has changed, as a renderer does with its caches.
func (r *Result) addThawed(kinds [2][]string) {
	for side := range kinds {
		for _, kind := range kinds[side] {
			if slices.Contains(kinds[1-side], kind) || slices.ContainsFunc(r.Entries, func(e *Entry) bool { return e.Name == kind }) {
				continue
			}
			values := [2]fields.Value{fields.Describe("frozen"), fields.Describe("frozen")}
			values[side] = fields.Describe("changed")
			example := fields.Pair{Path: fields.Named(kind), A: values[0], B: values[1]}
			r.Entries = append(r.Entries, &Entry{Name: kind, Skip: kind, FirstTick: r.Last, Ticks: 1, Example: example, IsInConstant: true})
		}
	}
}

// ticksToTry returns ticks from all over the run, and the first ones at which the entries differ.
func (r *Result) ticksToTry(entries []*Entry) (ticks []uint64) {
	const spread, mostFirst = 16, 8
	if len(entries) == 0 {
		return nil
	}
	for _, e := range entries {
		if len(ticks) < 2*mostFirst && !slices.Contains(ticks, e.FirstTick) {
			// Two ticks in a row get both kinds of value.
			ticks = append(ticks, e.FirstTick, e.FirstTick+1)
		}
	}
	for i := range uint64(spread) {
		ticks = append(ticks, r.First+(r.Last-r.First)*i/spread)
	}
	slices.Sort(ticks)
	return slices.DeleteFunc(slices.Compact(ticks), func(tick uint64) bool { return tick >= r.Last })
}

// A trial finds what one side uses.
type trial struct {
	engine   protocol.Player
	progress func(tick uint64)
	// thawed has the fields of constants that the side has changed.
	thawed []string

	// suspects are those of the listed entries that are still to be tried.
	listed, suspects []*Entry
	uses             map[*Entry]string
	// effects has the listed entries that each has been seen to change.
	effects map[*Entry][]*Entry

	// The tick that is being tried starts from before, and ends in want.
	start        engine.Snapshot
	before, want *canon.State
	input        []byte
	isLarge      bool
	// noise has what differs even without a scramble, because the game keeps state outside its world.
	noise list
}

func (t *trial) play(e protocol.Player, r *Result, progress func(tick uint64)) error {
	t.engine, t.progress = e, progress
	// The first check lets the second name the fields.
	e.ChangedConstant()
	if err := t.tryTicks(r.ticksToTry(t.suspects)); err != nil || !r.hasConstants {
		return err
	}
	err := t.playTo(r.Last)
	t.thawed = e.ChangedConstant().Kinds
	return err
}

func (t *trial) playTo(tick uint64) (err error) {
	for t.engine.Tick() < tick && err == nil {
		t.progress(t.engine.Tick())
		_, err = t.engine.Play()
	}
	return err
}

func (t *trial) tryTicks(ticks []uint64) error {
	e := t.engine
	t.want = e.View().Clone()
	var end engine.Snapshot
	for _, tick := range ticks {
		err := t.playTo(tick)
		if err == nil {
			t.start, err = e.Save(t.start)
		}
		if err != nil {
			return err
		}
		earlier := t.want
		t.before = e.View().Clone()
		input, err := e.Play()
		if err != nil {
			return err
		}
		t.input, t.want, t.isLarge = slices.Clone(input), e.View().Clone(), !t.isLarge
		if end, err = e.Save(end); err != nil {
			return err
		}
		if err := cmp.Or(t.noteWrites(earlier), t.tryTick(), e.Load(end)); err != nil {
			return err
		}
	}
	return nil
}

// noteWrites finds the suspects that the side's own ticks have changed since an earlier state.
func (t *trial) noteWrites(earlier *canon.State) error {
	changed := list{}
	err := changed.compare(earlier, t.want)
	for _, change := range changed.sorted() {
		for _, e := range t.suspects {
			if e.Name == change.Name || (e.IsType && e.covers(change.Example.Path)) {
				t.uses[e] = cmp.Or(t.uses[e], "both sides change it")
			}
		}
	}
	return err
}

func (l list) sorted() []*Entry {
	r := Result{Entries: slices.Collect(maps.Values(l))}
	r.sort()
	return r.Entries
}

func (t *trial) tryTick() (err error) {
	t.suspects = slices.DeleteFunc(t.suspects, func(e *Entry) bool { return t.uses[e] != "" })
	if len(t.suspects) == 0 {
		return nil
	}
	t.noise = nil
	if t.noise, err = t.rerun(nil); engine.IsFailure(err) {
		// This tick can show nothing.
		return nil
	}
	if err != nil {
		return err
	}
	return t.try(t.suspects)
}

// try scrambles a group of entries. Most are cosmetic, so it halves the group only if that has an effect.
func (t *trial) try(group []*Entry) error {
	effects, err := t.rerun(group)
	switch {
	case err != nil && !engine.IsFailure(err):
		return err
	case err == nil && len(effects) == 0:
		return nil
	case len(group) > 1:
		return cmp.Or(t.try(group[:len(group)/2]), t.try(group[len(group)/2:]))
	case err != nil:
		t.uses[group[0]] = "with another value the tick fails"
	}
	for _, effect := range effects.sorted() {
		e := group[0]
		i := slices.IndexFunc(t.listed, func(listed *Entry) bool { return listed.Name == effect.Name || listed.covers(effect.Example.Path) })
		if i < 0 || t.listed[i].Skip == "" {
			t.uses[e] = cmp.Or(t.uses[e], "another value changes "+effect.Name)
		}
		if i >= 0 && !slices.Contains(t.effects[e], t.listed[i]) {
			t.effects[e] = append(t.effects[e], t.listed[i])
		}
	}
	return nil
}

// rerun runs the tick again with a group of entries scrambled, and returns what else then differs.
func (t *trial) rerun(group []*Entry) (list, error) {
	if err := t.engine.Load(t.start); err != nil {
		return nil, err
	}
	scrambled := map[string]bool{}
	if group != nil {
		g, err := t.before.Graph()
		if err != nil {
			return nil, err
		}
		var last fields.Path
		state := t.before.Clone()
		*state.Image() = *graph.Scramble{
			IsChosen: func(kind fields.Path) bool {
				return slices.ContainsFunc(group, func(e *Entry) bool { return e.covers(kind) })
			},
			Changed: func(kind fields.Path) {
				if kind != last {
					last, scrambled[kind.Kind()] = kind, true
				}
			},
			IsLarge: t.isLarge,
		}.Apply(g)
		if len(scrambled) == 0 {
			return nil, nil
		}
		if err := t.engine.Rewrite(state); err != nil {
			return nil, err
		}
	}
	if err := t.engine.Step(t.input); err != nil {
		return nil, err
	}
	effects := list{}
	err := effects.compare(t.want, t.engine.View())
	maps.DeleteFunc(effects, func(key [2]string, effect *Entry) bool {
		isOwn := slices.ContainsFunc(group, func(e *Entry) bool { return e.Name == effect.Name })
		return isOwn || scrambled[effect.Name] || t.noise[key] != nil
	})
	return effects, err
}

// spreadUses counts an entry as used if it changes one that is.
func (t *trial) spreadUses() {
	for isDone := false; !isDone; {
		isDone = true
		for _, e := range t.listed {
			i := slices.IndexFunc(t.effects[e], func(effect *Entry) bool { return t.uses[effect] != "" })
			if i >= 0 && t.uses[e] == "" {
				t.uses[e], isDone = "another value changes "+t.effects[e][i].Name, false
			}
		}
	}
}
