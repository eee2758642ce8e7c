// Package tracing is where a build with probes hears of the steps of a game. In
// any other build the hook is nil, and costs a comparison for each step.
//
// Package locate links its probes to Hook by name, because
// code in a user's module cannot import this package. So neither may be renamed.
package tracing

// Hook is called with a step's name before the game's code runs, with End after
// it, and with Dump when a checker asks for the tick.
var Hook func(tick uint64, step string)

// These are no system's name, which is one word.
const (
	End  = ""
	Dump = " dump"
)

// Tell calls the hook, if there is one.
func Tell(tick uint64, step string) {
	if Hook != nil {
		Hook(tick, step)
	}
}
