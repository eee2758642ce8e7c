// Package fault holds the four error codes of the C++ engine. An error's text
// starts with its code, because scripts grep for "<stage>: <code>".
package fault

import (
	"errors"
	"fmt"
	"strings"
)

// A Code classifies an error, and matches it with [errors.Is].
type Code string

// The codes, spelled as the tools print them.
const (
	Invalid   Code = "invalid_argument"
	Malformed Code = "malformed_input"
	Budget    Code = "budget_exhausted"
	IO        Code = "io_error"
)

func (c Code) Error() string { return string(c) }

// Errorf returns a formatted error with this code.
func (c Code) Errorf(format string, args ...any) error {
	return fmt.Errorf("%w: %w", c, fmt.Errorf(format, args...))
}

// Wrap gives err this code, unless it is nil or has a code already.
func (c Code) Wrap(err error) error {
	if err == nil || CodeOf(err) != "" {
		return err
	}
	return fmt.Errorf("%w: %w", c, err)
}

// CodeOf returns the code of err, or "" if it has none.
func CodeOf(err error) Code {
	code, _ := errors.AsType[Code](err)
	return code
}

// Detail returns the text of err without its code.
func Detail(err error) string {
	if code := CodeOf(err); code != "" {
		return strings.Replace(err.Error(), string(code)+": ", "", 1)
	}
	return err.Error()
}

// At adds the place where err arose, after its code. At(place, nil) is nil.
func At(place string, err error) error {
	if err == nil {
		return nil
	}
	return placed{place: place, err: err}
}

// A placed error reads "code: place: detail", so that the code stays in front.
type placed struct {
	place string
	err   error
}

func (p placed) Unwrap() error { return p.err }

func (p placed) Error() string {
	text := p.place + ": " + Detail(p.err)
	if code := CodeOf(p.err); code != "" {
		return string(code) + ": " + text
	}
	return text
}
