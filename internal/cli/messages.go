package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/text"
	"github.com/laige-go/laige/sim"
)

// A stageError prints as "<stage>: <code>: <detail>", which scripts grep for.
type stageError struct {
	stage string
	err   error
}

func (e *stageError) Error() string {
	return fmt.Sprintf("%s: %s: %s", e.stage, cmp.Or(fault.CodeOf(e.err), fault.Invalid), fault.Detail(e.err))
}

func (e *stageError) Unwrap() error { return e.err }

// at names the stage of an error that has none yet. at(stage, nil) is nil.
func at(stage string, err error) error {
	if _, staged := errors.AsType[*stageError](err); err == nil || staged {
		return err
	}
	return &stageError{stage, err}
}

func (t *tool) usageError(format string, args ...any) error {
	return at("usage", fault.Invalid.Errorf("%s (see %s --help)", fmt.Sprintf(format, args...), shellLine(t.self)))
}

// say writes one line for people. Names from files and games stay text.
func (t *tool) say(format string, args ...any) {
	fmt.Fprintf(t.stderr, "%s: %s\n", t.name, text.Printable(fmt.Sprintf(format, args...)))
}

// detail writes an indented line under the last one.
func (t *tool) detail(format string, args ...any) {
	fmt.Fprintf(t.stderr, "  %s\n", text.Printable(fmt.Sprintf(format, args...)))
}

// complain writes an error, and the stack if the game panicked.
func (t *tool) complain(err error) {
	t.say("%v", err)
	if failure, ok := errors.AsType[*sim.TickError](err); ok && failure.Stack != "" {
		fmt.Fprintf(t.stderr, "\n%s\n", failure.Stack)
	}
}

func (t *tool) print(format string, args ...any) { fmt.Fprintf(t.stdout, format, args...) }

// flush reports any write to stdout that has failed.
func (t *tool) flush() error {
	t.flushing.Lock()
	defer t.flushing.Unlock()
	return at("stdout", fault.IO.Wrap(t.stdout.Flush()))
}

// sibling returns the command for another tool with the same games.
func (t *tool) sibling(name string) []string {
	switch {
	case t.builtIn:
		if i := strings.LastIndex(t.self[0], t.name); i >= 0 {
			return []string{t.self[0][:i] + "laige-" + name + t.self[0][i+len(t.name):]}
		}
		return []string{"laige-" + name}
	case t.subcommand:
		return slices.Concat(t.self[:len(t.self)-1], []string{name})
	}
	return slices.Concat(t.self, []string{name})
}

// shellLine quotes a command so that it can be pasted.
func shellLine(parts ...[]string) string {
	shellSafe := regexp.MustCompile(`^[\pL\pN_./:=+,@-]+$`)
	words := slices.Concat(parts...)
	for i, word := range words {
		switch {
		case shellSafe.MatchString(word):
		case runtime.GOOS != "windows":
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		case !shellSafe.MatchString(strings.ReplaceAll(word, `\`, "/")):
			words[i] = `"` + word + `"`
		}
	}
	return strings.Join(words, " ")
}
