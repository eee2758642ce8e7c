package advice

import (
	"fmt"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
)

// This file advises on engines in C, C++ and other languages than Go.

// forForeignStep returns "" where the advice for Go holds as well.
func (s Situation) forForeignStep(step string, clues diff.Clues) string {
	switch {
	case step == explain.StepLoad:
		return "The game's own save and load do not bring these fields back as they were. Save them too, or leave them out of the visit if they do not affect play."
	case step == explain.StepAfterRestore:
		return "The rollback did not bring these fields back as they were, so a side that rolls back differs from one that does not. Check the game's save and load with the sync test."
	case step == explain.StepBetweenTicks && s.afterRestore():
		return "The game's save has changed the state, so a side that saves differs from one that does not."
	case step == explain.StepBetweenTicks && clues.Only(fields.Order):
		return movedBetweenTicks
	case step == explain.StepBetweenTicks:
		return "Something wrote to the state between two ticks: look in the renderer, the sound, the UI or the network code for a write to this field. " +
			"A rollback looks the same if the box is not told of it, by laige_box_rewind or Rewind."
	case s.Cause == explain.FreshWorld:
		return step + " gives another result in a new process that has loaded a save. So it depends on something that is neither saved nor visited, such as a static variable, a cache or a pointer."
	case s.Cause == explain.Rollback:
		return step + " gives another result after a rollback. So it depends on something that the load does not reset and the visit leaves out, such as a static variable or a cache."
	case s.Cause == explain.Misprediction:
		return step + " remembers something from a tick that ran on guessed input and was rolled back: look for a static variable or a cache, and reset it in the load."
	case clues.Only(fields.Order):
		return step + " leaves the same objects in another order: look for an unstable sort, a loop over a hash map, or ordering by pointer address."
	}
	return ""
}

// compilerSuspects lists what differs between two programs that say how they were built.
func (s Situation) compilerSuspects(clues diff.Clues) (suspects []string) {
	a, b := s.Sides[0].Build, s.Sides[1].Build
	// Some facts are given only where they hold. The others may be unknown: MSVC does not say whether it optimises.
	onlyOneHas := func(fact string) bool { return (a.Get(fact) == "true") != (b.Get(fact) == "true") }
	differs := func(fact string) bool { return a.Get(fact) != b.Get(fact) && a.Get(fact) != "" && b.Get(fact) != "" }
	for _, suspect := range []struct {
		applies bool
		text    string
	}{
		{onlyOneHas(platform.HeapFalls), "One side's heap hands out falling addresses: look for a set or a map of pointers, a sort by pointer, or a hash of one."},
		{onlyOneHas(platform.HeapFilled), "One side fills fresh memory with a pattern: look for a variable, or a field of a new object, that is read before it is set."},
		{onlyOneHas(platform.FastMath), "Only one build has -ffast-math, which lets the compiler reorder arithmetic: build the simulation without it."},
		{onlyOneHas(platform.X87), "One build calculates with the x87's 80 bits, and rounds wherever the compiler likes: build with -msse2 -mfpmath=sse."},
		{onlyOneHas(platform.CanFuse) && clues.Floats, "Only one build can fuse x*y+z, which then rounds once: build with -ffp-contract=off."},
		{differs(platform.CxxLibrary), "The standard libraries differ: look for a loop over an unordered container, std::sort with ties, std::shuffle or a random distribution."},
		{differs(platform.Arch) || differs(platform.OS), "The platforms differ: look for a call of libm, the sign of char, the width of long, or a float out of range converted to an integer."},
		{differs(platform.Compiler) || differs(platform.Arch), "The builds may evaluate in another order: look for two calls with side effects in one expression or list of arguments, and for undefined behaviour."},
		{differs(platform.Optimized), "Only one build is optimised: look for undefined behaviour, such as signed overflow or an uninitialised variable."},
	} {
		if suspect.applies {
			suspects = append(suspects, suspect.text)
		}
	}
	if len(suspects) > 0 {
		return suspects
	}
	return s.commandSuspects(clues)
}

// foreignSuspects lists what a compiler can change, for a program that does not say how it was built.
func foreignSuspects(clues diff.Clues) string {
	if clues.Floats {
		return "In C or C++, look for a fused multiply-add (build with -ffp-contract=off, and without -ffast-math) or a call of libm."
	}
	return "In C or C++, look for undefined behaviour, the width of long, the order in which arguments are evaluated, an unstable sort, or ordering by pointer address."
}

// A Vocabulary has a language's names for what advice on a box speaks of.
type Vocabulary struct {
	Ticks, MaxBytes, Setup, Load string

	// Seed is a sentence for a box whose seed is the game's to give, or "".
	Seed string

	// FirstSuspect follows the news that a player had rolled back or loaded.
	FirstSuspect string
}

// VocabularyOf returns that for the game of a schema.
func VocabularyOf(schema *canon.Schema) Vocabulary {
	if schema.HasCells {
		return Vocabulary{
			Ticks: "laige_box_options.ticks", MaxBytes: "laige_box_options.max_bytes", Setup: "the set-up", Load: "the load does",
			FirstSuspect: "so the first suspect is a value that the game's load does not restore, such as a static variable; the sync test finds it",
			Seed:         fmt.Sprintf(" The box says that the seed was %d; if it was not, set laige_box_options.seed.", schema.Seed),
		}
	}
	return Vocabulary{
		Ticks: "blackbox.Options.Ticks", MaxBytes: "blackbox.Options.MaxBytes", Setup: "Setup", Load: "Hooks.Load and Hooks.AfterRestore do",
		FirstSuspect: "so the first suspect is a value that a restore does not bring back, such as a package variable or a cache; the sync test finds it",
	}
}
