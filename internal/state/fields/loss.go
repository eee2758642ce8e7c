package fields

import (
	"slices"
	"strings"
)

// This file names what a restore could not bring back.

// A Loss is something that a restore could not bring back.
type Loss struct {
	// Field is its name, such as game.Timers[0].Fire.
	Field string

	// Kind is the same for one field of all values of a type, such as Timer.Fire.
	Kind string

	// Reason completes a sentence that starts with the name, and Remedy is another sentence.
	Reason, Remedy string
}

// DescribeLosses returns sentences that name some losses, and then say what to do about them.
func DescribeLosses(losses []Loss) string {
	var facts, remedies []string
	for _, loss := range losses {
		facts = append(facts, loss.Field+" "+loss.Reason+".")
		if !slices.Contains(remedies, loss.Remedy) {
			remedies = append(remedies, loss.Remedy)
		}
	}
	return strings.Join(append(facts, remedies...), " ")
}
