package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/state/fields"
)

// forSteadySides advises on two sides that each repeat themselves, or on a
// player's run that cannot be repeated. What differs between the sides is what
// there is to suspect.
func (s Situation) forSteadySides(step string, clues diff.Clues) string {
	floats := clues.Floats
	var sentences []string
	switch {
	case clues.Has(fields.Draws):
		sentences = append(sentences, extraDraw(step, clues))
	case clues.Only(fields.Order):
		sentences = append(sentences, step+" destroyed entities or added components in a different order, which changes later slots and loops.")
	case clues.Only(fields.Moved):
		sentences = append(sentences, step+" leaves the same objects in another order, as a sort does that breaks ties differently.")
	case clues.Rounding:
		sentences = append(sentences, fmt.Sprintf("Floats are a few ULP apart after %s.", step))
	}
	suspects := slices.Concat(s.targetSuspects(floats), s.commandSuspects(clues))
	if s.Foreign && s.Sides[0].Build != nil && s.Sides[1].Build != nil {
		suspects = s.compilerSuspects(clues)
	}
	reader := step
	if step == explain.StepWholeTick {
		reader = "the tick"
	}
	if s.Cause == explain.Live && s.Foreign {
		suspects = append(suspects, "The state and the input were equal, so look for what "+reader+
			" reads outside the visited state, such as uninitialised memory, a data file, a setting, the sound or the camera, or the order of addresses. "+
			"If the game rolls back, run the sync test, which finds a static variable that the save forgets.")
	} else if s.Cause == explain.Live {
		suspects = append(suspects, "The state and the input were equal, so look for what "+reader+
			" reads outside the world, such as a data file, a setting, a cache that the UI also fills, the clock or a map's order.")
	}
	if len(sentences) == 0 && s.Cause != explain.Live {
		sentences = append(sentences, fmt.Sprintf("Each side repeats itself, but they part in %s.", step))
	}
	return strings.Join(append(sentences, suspects...), " ")
}

// differ reports whether both builds give a fact, and give it differently.
func (s Situation) differ(fact string) bool {
	a, b := s.Sides[0].Build.Get(fact), s.Sides[1].Build.Get(fact)
	return a != "" && b != "" && a != b
}

// targetSuspects lists what differs between the CPUs that the sides were built for or ran on.
func (s Situation) targetSuspects(floats bool) []string {
	a, b := s.Sides[0].Build, s.Sides[1].Build
	otherTarget := s.differ(platform.Arch) || s.differ(platform.Level)
	var arithmetic, width []string
	if (otherTarget && (a.Fuses() || b.Fuses())) || (s.differ(platform.Optimized) && a.Fuses()) {
		arithmetic = append(arithmetic, fmt.Sprintf("The targets (%s and %s) may round x*y+z differently: look for a fused multiply-add, and write float32(x*y)+z, or use sim/f32 or sim/fpx.",
			text.Printable(a.Target()), text.Printable(b.Target())))
	}
	if s.differ(platform.Arch) || s.differ(platform.FMA) {
		arithmetic = append(arithmetic, "The CPUs differ: look for a call of package math such as Exp, Pow or Sin, or a float out of range converted to an integer.")
	}
	if s.differ(platform.Arch) && a.NarrowInt() != b.NarrowInt() {
		width = append(width, "On one side int has 32 bits: look for a product or a sum that overflows, and use int64.")
	}
	if floats {
		return append(arithmetic, width...)
	}
	if len(arithmetic) > 0 {
		arithmetic[0] = "No float field differs, but a float may decide a branch. " + arithmetic[0]
	}
	return append(width, arithmetic...)
}

// commandSuspects lists what differs between the programs and how they were started.
func (s Situation) commandSuspects(clues diff.Clues) []string {
	var suspects []string
	otherCode := s.differ(platform.Revision) || s.differ(platform.Version) || s.differ(platform.Module) || len(s.Layouts) > 0
	explained := s.differ(platform.Arch) || s.differ(platform.Level) || s.differ(platform.Optimized)
	if otherCode || (s.OtherProgram && !explained) {
		suspects = append(suspects, "The builds differ: look for changed code.")
	}
	if s.differ(platform.Go) {
		suspects = append(suspects, "The versions of Go differ, and with them how an unstable sort breaks ties.")
	}
	if s.differ(platform.Optimized) {
		suspects = append(suspects, "Only one build is optimised: look for a data race, or for code that depends on addresses or on timing.")
	}
	// A difference in GODEBUG that turns a CPU feature off is named as that.
	if len(s.Variables) > 0 && !s.differ(platform.FMA) && !s.differ(platform.Arch) {
		suspects = append(suspects, fmt.Sprintf("The environments differ (%s): look for code that reads them, or the time zone, the locale or the number of cores.",
			text.Printable(strings.Join(s.Variables[:min(len(s.Variables), 8)], ", "))))
	}
	otherLauncher := s.Sides[0].Launcher != s.Sides[1].Launcher && !s.differ(platform.Arch)
	if otherLauncher {
		suspects = append(suspects, "The launchers differ, so the machine may: look for what depends on the CPU, the system's libraries or local files.")
	}
	if s.OtherArguments {
		suspects = append(suspects, "The arguments differ: look at what they choose.")
	}
	if s.Foreign && (s.OtherProgram || otherLauncher) {
		suspects = append(suspects, foreignSuspects(clues))
	}
	return suspects
}
