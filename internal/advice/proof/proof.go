// Package proof defines the source lines of a report, and what they rest on.
package proof

import (
	"fmt"
	"slices"
)

// MaxLines is the most lines that a report has.
const MaxLines = 5

// A Chain has the lines, if any were found, and what a person should know of them.
type Chain struct {
	Lines []Line
	Proof Kind

	// Cause says in a sentence what the lines do wrong, if that is known.
	Cause string
	Notes []string

	// Debug is a command that stops at the write, or nil.
	Debug []string
}

// A Kind says what the lines of a chain rest on.
type Kind string

// The kinds of proof.
const (
	Experiment Kind = "experiment" // Both sides ran here, and agree once one has the other's value.
	Observed   Kind = "observed"   // The deed was seen.
	Reproduced Kind = "reproduced" // A change on our side gives the player's state.
	None       Kind = "none"       // The lines, if there are any, are candidates.
)

// Explain returns a sentence on what lines with this proof show.
func (k Kind) Explain() string {
	switch k {
	case Experiment:
		return "Both sides ran here, and they agree once one is given the other's value."
	case Observed:
		return "These lines were seen to do it."
	case Reproduced:
		return "Only our side can run. This change gives the player's state, though another might too."
	}
	return "These lines could have done it, but nothing shows that they did."
}

// A Line is a place in the source.
type Line struct {
	Kind Role
	File string
	Line int

	// Function is the one that has the line, and Code has the line with its neighbours. Either may be unknown.
	Function string
	Code     []CodeLine

	// Text is the line itself, and Meaning says what it has to do with the desync.
	Text, Meaning string

	// A and B are what each side had there. One that is empty was not seen.
	A, B string
}

// A CodeLine is a line of a file, as it stands there.
type CodeLine struct {
	Number int    `json:"line"`
	Text   string `json:"text"`
}

// A Role says what happened at a line.
type Role string

// The roles.
const (
	Value  Role = "value"
	Branch Role = "branch"
	Write  Role = "write"
	Read   Role = "read"
	Call   Role = "call"
)

// Add appends the lines that the chain does not have yet, as far as it has room.
func (c *Chain) Add(lines ...Line) {
	for _, l := range lines {
		isSame := func(other Line) bool { return other.File == l.File && other.Line == l.Line }
		if len(c.Lines) < MaxLines && !slices.ContainsFunc(c.Lines, isSame) {
			c.Lines = append(c.Lines, l)
		}
	}
}

// Note adds a note, unless the chain has it.
func (c *Chain) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(c.Notes, note) {
		c.Notes = append(c.Notes, note)
	}
}
