package sim

import (
	"fmt"
	"path"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
)

// These are the four error codes of the C++ engine, for use with [errors.Is].
var (
	// ErrInvalidArgument means that a value is out of range or out of place.
	ErrInvalidArgument error = fault.Invalid
	// ErrMalformedInput means that a file breaks its format.
	ErrMalformedInput error = fault.Malformed
	// ErrBudgetExhausted means that a capacity or a size cap is reached.
	ErrBudgetExhausted error = fault.Budget
	// ErrIO means that a file cannot be read or written.
	ErrIO error = fault.IO
)

// A TickError is a failure of the game's own code: a system or a hook
// returned an error or panicked, or a deferred change could not be made.
type TickError struct {
	// Tick is 0 for a failure in Setup.
	Tick uint64
	// System is empty for a failure in Setup or a hook.
	System string
	Err    error
	// Stack shows where the game panicked, and is empty if it did not.
	Stack string
}

func (e *TickError) Error() string {
	if e.System == "" {
		return fmt.Sprintf("tick %d: %v", e.Tick, e.Err)
	}
	return fmt.Sprintf("tick %d: system %s: %v", e.Tick, e.System, e.Err)
}

func (e *TickError) Unwrap() error { return e.Err }

// A refusal ends Setup with an error, from a call that has no error result.
type refusal struct{ err error }

func refuse(err error) { panic(refusal{err}) }

// recovered describes a panic. Call it from the deferred function, while the
// stack still shows where the panic arose.
func recovered(value any) *TickError {
	if r, ok := value.(refusal); ok {
		return &TickError{Err: r.err}
	}
	return &TickError{Err: fmt.Errorf("panic: %v%s", value, panicSite()), Stack: string(debug.Stack())}
}

// panicSite names the innermost line of the game's code on the stack.
func panicSite() string {
	var callers [64]uintptr
	n := runtime.Callers(1, callers[:])
	frames := runtime.CallersFrames(callers[:n])
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		library := false
		for _, prefix := range []string{"runtime.", "internal/", "github.com/laige-go/laige/sim.", "github.com/laige-go/laige/sim/"} {
			if strings.HasPrefix(f.Function, prefix) {
				library = true
			}
		}
		if !library {
			return fmt.Sprintf(" (%s:%d)", path.Base(f.File), f.Line)
		}
	}
	return ""
}
