// Package stdin keeps a checker's commands from a game that reads its standard input,
// as one with a debug console does. Such a game finds its input empty, as in a plain run.
//
// A console may start in any package's init. So this package imports only syscall, which
// has it initialised before package os and all that could read os.Stdin.
package stdin

import "syscall"

// variable is step.Variable, which is "1" in a process that a checker steps.
const variable = "LAIGE_STEP"

var hidden, isHidden = hideIfStepped()

func hideIfStepped() (descriptor uintptr, ok bool) {
	if value, _ := syscall.Getenv(variable); value != "1" {
		return 0, false
	}
	return hide()
}

// Hidden returns the descriptor of what was the standard input, if that has been replaced.
func Hidden() (descriptor uintptr, ok bool) { return hidden, isHidden }
