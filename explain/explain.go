// Package explain defines the answer to "why did these two runs differ?".
// Packages replay and detcheck both give it.
package explain

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
)

// A Report names the tick, the step and the fields at which two runs part.
type Report struct {
	Tick uint64

	// Step is the part of the tick after which the runs first differ. For a Go
	// game it is a system's name, or one of the Step constants.
	Step string

	Cause Cause

	// Count is how many fields differ in all, and Fields lists the first ones.
	Count  int
	Fields []Field

	// Kinds sums up all the differing fields, if Fields lists only some. It has the
	// 64 most frequent.
	Kinds []Kind

	// Unavailable is set when the difference could not be traced to a field.
	Unavailable Reason

	// Advice says what to look at next. Its wording may change.
	Advice string

	// The advice may tell of an error, which the tools word in their own way.
	//lint:ignore U1000 Package fault reaches it through its unexported method.
	errorCarrier
}

type errorCarrier = fault.Carrier

// The steps of a Go game that are not systems.
const (
	StepSetup        = "setup"         // Setup itself
	StepStart        = "start"         // the tick's input
	StepAfterRestore = "after-restore" // the AfterRestore hook
	StepBetweenTicks = "between-ticks" // anything else that wrote to the world
	StepLoad         = "load"          // the game's own Load hook
	StepWholeTick    = "whole-tick"    // some system, where the record does not say which
)

// A Field is one named value on both sides. An empty value means that the
// side has no such field.
type Field struct{ Name, A, B string }

// A Kind is one field of all the objects of a type, such as Unit.HP.
type Kind struct {
	Name string

	// Count is how many of them differ, and Example is the first.
	Count   int
	Example Field
}

// A Cause says what was different about the two runs.
type Cause string

// The causes.
const (
	Unstable      Cause = "unstable"      // A command does not repeat itself.
	SidesDiffer   Cause = "sides_differ"  // Two commands each repeat themselves, but not each other.
	FreshWorld    Cause = "fresh_world"   // One run was restored into a new world.
	Rollback      Cause = "rollback"      // One run was rolled back and played again.
	Misprediction Cause = "misprediction" // One run was played on guessed input, and rolled back.
	OwnSave       Cause = "own_save"      // One run went through the game's own save and load.
	ConstChanged  Cause = "const_changed" // The game changed what it had called constant.
	Live          Cause = "live"          // A player's own run went another way than a replay, or than a peer.
	Seed          Cause = "seed"          // Two logs have different seeds.
	Input         Cause = "input"         // Two logs have different input.
	Outside       Cause = "outside"       // Two logs agree, so the game keeps state outside its world.
)

// A Reason says why there is no explanation.
type Reason string

// The reasons.
const (
	Unsupported    Reason = "unsupported"      // A scenario does not speak the step protocol.
	NotReproduced  Reason = "not_reproduced"   // The runs agreed when watched.
	NoFieldDiffers Reason = "no_field_differs" // The hash covers something that the dump does not.
	Length         Reason = "length"           // One run is only shorter.
	Interrupted    Reason = "interrupted"      // A signal came first.
	BeforeWindow   Reason = "before_window"    // The states differ already where a black box begins.
	Failed         Reason = "failed"           // A watched run broke.
)

// String returns the lines that the tools print, each with its newline.
func (r Report) String() string {
	if r.Unavailable != "" {
		return fmt.Sprintf("explain unavailable reason=%s\n", r.Unavailable)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "explain tick=%d step=%s cause=%s differing_fields=%d reported_fields=%d\n",
		r.Tick, text.Word(r.Step), r.Cause, r.Count, len(r.Fields))
	for _, f := range r.Fields {
		fmt.Fprintf(&b, "field %v\n", f)
	}
	return b.String()
}

// String returns "name a=value b=value". A missing value is -, and one with
// spaces or control characters is quoted.
func (f Field) String() string {
	return fmt.Sprintf("%s a=%s b=%s", text.Term(f.Name), value(f.A), value(f.B))
}

func value(s string) string {
	switch s {
	case "":
		return "-"
	case "-":
		// A bare - would read as a missing value.
		return strconv.Quote(s)
	}
	return text.Term(s)
}
