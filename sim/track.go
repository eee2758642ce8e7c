package sim

import (
	"reflect"
	"slices"
	"unicode"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/track"
	"github.com/laige-go/laige/internal/track/scan"
)

// Track makes the value behind a pointer a part of the world, with all that it
// leads to. It is then hashed, snapshotted, saved and named like any component,
// so a game that already exists needs no entities at all. Its fields have names
// such as name.Units[3].Path[0].X.
//
// Track follows pointers, slices, maps, strings and interfaces, exported or not.
// What points to the same memory is a part of the state; addresses, the order of
// maps and spare capacity are not. It leaves out functions, channels, locks, the
// world's own handles, fields with the tag laige:"-", and what its options name. A rollback
// leaves those alone.
//
// Restoring a snapshot of the same world puts every object back at its address.
// Loading a save, or a snapshot of another world, fills the objects that Setup
// made, so closures and method values that are bound to them stay good. Other
// objects are new, and can have only functions that Setup stored somewhere.
//
// Track belongs in Setup, and not in a game of [EditionCPP]. What cannot be tracked, such
// as an [unsafe.Pointer] or a pointer to a component, ends Setup with an error that
// names all of it. If it turns up only later, the tick after the next hash or snapshot fails.
func Track[T any](w *World, name string, pointer *T, options ...TrackOption) {
	w.track(scan.Root{Name: name, Pointer: reflect.ValueOf(pointer)}, options)
}

// An Exporter describes state that [Track] cannot walk, such as a C library's state.
type Exporter[S any] interface {
	// Export returns a copy of the state as ordinary Go values. It must change
	// nothing, and is called whenever the world is hashed, saved or compared.
	Export() S
}

// An Importer is an [Exporter] that can be restored.
type Importer[S any] interface {
	Exporter[S]

	// Import replaces the state with one that Export has returned, here or in
	// another process. It may come from a save, so check what you rely on.
	Import(S) error
}

// TrackVia is [Track] for what an exporter returns. Unless that is an [Importer]
// too, [Engine.Restore] returns an error, and all else works.
func TrackVia[S any](w *World, name string, exporter Exporter[S], options ...TrackOption) {
	state := new(S)
	root := scan.Root{Name: name, Pointer: reflect.ValueOf(state), Export: func() { *state = exporter.Export() }}
	if importer, ok := exporter.(Importer[S]); ok {
		root.Import = func() error { return importer.Import(*state) }
	}
	w.track(root, options)
}

// reservedNames start the names of the world's own fields.
var reservedNames = []string{"entity", "rng", "free", "archetype"}

func (w *World) track(root scan.Root, options []TrackOption) {
	w.mustBeInSetup("tracking " + root.Name)
	t := &w.plan
	switch {
	case w.edition != ecs.Named:
		refuse(fault.Invalid.Errorf("cannot track %s: the hash of the C++ engine would not see it; do without sim.EditionCPP", root.Name))
	case !isRootName(root.Name):
		refuse(fault.Invalid.Errorf("cannot track %q: a name has up to 64 letters, digits, _ and -, and starts with a letter", root.Name))
	case root.Pointer.IsNil():
		refuse(fault.Invalid.Errorf("cannot track %s: the pointer is nil", root.Name))
	case slices.Contains(reservedNames, root.Name) && mayBeIndexed(root.Pointer.Type().Elem()):
		refuse(fault.Invalid.Errorf("cannot track %s: the world's own fields have names such as %[1]s[0]; choose another", root.Name))
	case slices.ContainsFunc(t.Roots, func(other scan.Root) bool { return other.Name == root.Name }):
		refuse(fault.Invalid.Errorf("%s is tracked twice; give each value its own name", root.Name))
	case len(t.Roots) == canon.MaxTracked:
		refuse(fault.Budget.Errorf("cannot track %s: a world has at most %d tracked values; put them in one struct or slice", root.Name, canon.MaxTracked))
	}
	t.Roots = append(t.Roots, root)
	for _, option := range options {
		if slices.Contains(option.types, nil) {
			refuse(fault.Invalid.Errorf("cannot track %s: sim.Types has a nil without a type; write (*T)(nil) or T{}", root.Name))
		}
		t.Rules = append(t.Rules, option.rules...)
		t.Types = append(t.Types, option.types...)
		t.Shared = append(t.Shared, option.shared...)
	}
}

func isRootName(name string) bool {
	for i, r := range name {
		if !unicode.IsLetter(r) && (i == 0 || (r != '_' && r != '-' && !unicode.IsDigit(r))) {
			return false
		}
	}
	return name != "" && len(name) <= 64
}

// mayBeIndexed reports whether the names of a value's fields may start with an index.
func mayBeIndexed(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() != reflect.Struct
}

// startTracking comes after Setup.
func (w *World) startTracking() error {
	if len(w.plan.Roots) == 0 {
		return nil
	}
	tracker, err := track.New(w.plan.Roots, w.plan.Options)
	if err != nil {
		return err
	}
	w.tracker = tracker
	for _, root := range w.plan.Roots {
		w.trackedNames = append(w.trackedNames, root.Name)
	}
	slices.Sort(w.trackedNames)
	return nil
}

// resumeTracking comes before a tick. If another world has had the tracked
// memory in the meantime, the game hears of it as it would of a restore.
func (e *Engine) resumeTracking() error {
	tracker := e.world.tracker
	if tracker == nil {
		return nil
	}
	return e.guard(inHook, "tracked values", func() error {
		restored, err := tracker.Resume()
		if hook := e.world.hooks.AfterRestore; restored && err == nil && hook != nil {
			hook()
		}
		return err
	})
}

// logLosses comes after a restore. A loss is no error, because the function may be
// a callback that only plays a sound. Each kind is logged once.
func (e *Engine) logLosses() {
	tracker := e.world.tracker
	if tracker == nil {
		return
	}
	for _, lost := range tracker.FinishLoad() {
		if !slices.Contains(e.loggedLosses, lost.Kind) {
			e.loggedLosses = append(e.loggedLosses, lost.Kind)
			e.game.Logger.Warn("sim/load_incomplete", "tick", e.world.tick, "why", fields.DescribeLosses([]fields.Loss{lost}))
		}
	}
}
