package sim

import (
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/sim/prng"
)

// A System is one step of every tick.
type System struct {
	// Name must be unique and without spaces, because desync reports print it.
	Name string
	// After names the systems that must run before this one.
	After []string
	Run   func(t *Tick) error
}

// A Tick is what a system or the bot is given. It is valid during the call.
type Tick struct {
	// Number counts from 1.
	Number uint64
	// Input is this tick's input. Systems share it, so do not change it.
	Input []byte
	// Rand is the generator of this system or bot; no other draws from it.
	Rand *prng.Rand
}

// Hooks are a game's optional callbacks. They may read the world but not
// change it; those changes that the world can see panic. AfterRestore may mend
// what [Track] leaves out, such as functions and skipped fields.
type Hooks struct {
	// Bot plays the game in headless runs and fuzzing. It appends the coming
	// tick's input to t.Input, which is empty, and returns the result.
	Bot func(t *Tick) []byte

	// Check tests the game's invariants after Setup and after each tick.
	// An error fails the tick.
	Check func() error

	// AfterRestore rebuilds whatever the game derives from its world and
	// keeps outside it, such as a spatial index.
	AfterRestore func()

	// Save and Load are the game's own saves, if it has any. They come as a pair,
	// and cover what [Track] does. The engine restores the tick, the generators
	// and the entities before it calls Load.
	//
	// The sync test and the fuzzer go through them too, and name each field that
	// they lose. Like a rollback library, they keep the bytes of several saves without
	// a copy, so nothing may change those. A game that rolls back with them calls
	// [Engine.Rewind].
	Save func() ([]byte, error)
	Load func([]byte) error
}

// SetHooks sets the hooks that h has. Setting one twice ends Setup with an
// error. SetHooks panics outside Setup.
func (w *World) SetHooks(h Hooks) {
	w.mustBeInSetup("SetHooks")
	old := w.hooks
	if (h.Bot != nil && old.Bot != nil) || (h.Check != nil && old.Check != nil) || (h.AfterRestore != nil && old.AfterRestore != nil) || (h.Save != nil && old.Save != nil) {
		refuse(fault.Invalid.Errorf("a hook is set twice; set one function that calls both"))
	}
	if (h.Save == nil) != (h.Load == nil) {
		refuse(fault.Invalid.Errorf("Hooks.Save and Hooks.Load come as a pair; set both"))
	}
	if h.Save != nil {
		w.hooks.Save, w.hooks.Load = h.Save, h.Load
	}
	if h.Bot != nil {
		w.hooks.Bot = h.Bot
	}
	if h.Check != nil {
		w.hooks.Check = h.Check
	}
	if h.AfterRestore != nil {
		w.hooks.AfterRestore = h.AfterRestore
	}
}

// AddSystem appends a system. Each tick repeatedly runs the earliest added
// system whose After list has run. The nth system added draws from substream
// n of the seed; in edition 2, a system's name chooses its substream.
//
// A bad or repeated name ends Setup with an error. AddSystem panics outside Setup.
func (w *World) AddSystem(s System) {
	w.mustBeInSetup("AddSystem")
	switch {
	case !text.IsWord(s.Name):
		refuse(fault.Invalid.Errorf("system name %q must be printable, without spaces or quotes", s.Name))
	case slices.Contains(w.systemNames, s.Name):
		refuse(fault.Invalid.Errorf("two systems are named %q; rename one", s.Name))
	case s.Run == nil:
		refuse(fault.Invalid.Errorf("system %s has no Run function", s.Name))
	case len(w.systems) == maxSystems:
		refuse(fault.Budget.Errorf("cannot add system %s: a world has at most %d", s.Name, maxSystems))
	}
	w.systems = append(w.systems, s)
	w.systemNames = append(w.systemNames, s.Name)
	w.rands = append(w.rands, w.edition.Generator(w.config.Seed, len(w.systems)-1, s.Name))
}

// schedule returns the indexes of the systems in the order they run.
func (w *World) schedule() ([]int, error) {
	for _, s := range w.systems {
		for _, name := range s.After {
			if !slices.Contains(w.systemNames, name) {
				return nil, fault.Invalid.Errorf("system %s runs after %q, which does not exist", s.Name, name)
			}
		}
	}
	var order []int
	scheduled := make(map[string]bool, len(w.systems))
	waiting := func(name string) bool { return !scheduled[name] }
	for len(order) < len(w.systems) {
		ready := slices.IndexFunc(w.systems, func(s System) bool {
			return waiting(s.Name) && !slices.ContainsFunc(s.After, waiting)
		})
		if ready < 0 {
			stuck := slices.DeleteFunc(slices.Clone(w.systemNames), func(name string) bool { return scheduled[name] })
			return nil, fault.Invalid.Errorf("the After lists have a cycle, so these systems cannot run: %s", strings.Join(stuck, ", "))
		}
		order = append(order, ready)
		scheduled[w.systemNames[ready]] = true
	}
	return order, nil
}
