package cli

import (
	"flag"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/diff"
)

// A Flag is a [Value] of any type.
type Flag interface {
	Name() string
	define(*flag.FlagSet, *Tool)
}

// A Value describes a flag. It holds no state, so it can be a package
// variable beside the mode that reads it; the [Tool] holds what was given.
type Value[T any] struct {
	name     string
	needs    string
	parse    func(string) (T, bool)
	fallback T
	syntax   syntax
}

// A syntax says how a flag takes its text.
type syntax int

const (
	withValue    syntax = iota // as --flag TEXT or --flag=TEXT
	withoutValue               // as --flag, which stands for --flag=true
	withOperands               // as --flag; the text of --flag=TEXT is an operand
)

// NewValue describes a flag whose parser reports whether a text is good. An
// error says that the flag needs what needs says.
func NewValue[T any](name, needs string, parse func(string) (T, bool)) *Value[T] {
	return &Value[T]{name: name, needs: needs, parse: parse}
}

// Or returns the flag with another default than the zero value.
func (v Value[T]) Or(fallback T) *Value[T] {
	v.fallback = fallback
	return &v
}

// Name returns the flag's name, without dashes.
func (v *Value[T]) Name() string { return v.name }

// Given reports whether the flag is on the command line.
func (v *Value[T]) Given(t *Tool) bool { return len(t.given[v.name]) > 0 }

// Get returns the last value that was given, or else the default.
func (v *Value[T]) Get(t *Tool) T {
	all := v.All(t)
	if len(all) == 0 {
		return v.fallback
	}
	return all[len(all)-1]
}

// All returns each value of a flag that may be repeated.
func (v *Value[T]) All(t *Tool) []T {
	var values []T
	for _, s := range t.given[v.name] {
		value, _ := v.parse(s) // Only texts that parse are kept.
		values = append(values, value)
	}
	return values
}

func (v *Value[T]) define(set *flag.FlagSet, t *Tool) {
	keep := func(s string) error {
		if v.syntax == withOperands && s != "true" {
			t.Operands = append(t.Operands, s)
			s = "true"
		}
		if _, ok := v.parse(s); !ok {
			t.refusal = fmt.Errorf("--%s needs %s, not %s", v.name, v.needs, text.Quote(s))
			return t.refusal
		}
		t.given[v.name] = append(t.given[v.name], s)
		return nil
	}
	if v.syntax == withValue {
		set.Func(v.name, "", keep)
	} else {
		set.BoolFunc(v.name, "", keep)
	}
}

// Switch describes a flag that is on or off.
func Switch(name string) *Value[bool] {
	v := NewValue(name, "true or false", func(s string) (bool, bool) {
		on, err := strconv.ParseBool(s)
		return on, err == nil
	})
	v.syntax = withoutValue
	return v
}

// Selector describes a flag that chooses a mode whose operands may stand
// anywhere, as in "--diff --entries 4 a b".
func Selector(name string) *Value[bool] {
	v := Switch(name)
	v.syntax = withOperands
	return v
}

// Text describes a flag that takes a word. It refuses what an unset shell
// variable leaves in the word's place: nothing, or the next flag.
func Text(name, needs string) *Value[string] {
	return NewValue(name, needs, func(s string) (string, bool) {
		return s, s != "" && !strings.HasPrefix(s, "--")
	})
}

// Path describes a flag that names a file.
func Path(name string) *Value[string] { return Text(name, "a path") }

// Number describes a flag that takes decimal digits only, so that 010 is not 8.
func Number[N int | int64 | uint64](name string, lo, hi N) *Value[N] {
	needs := fmt.Sprintf("an integer in %d..%d", lo, hi)
	if uint64(hi) >= math.MaxInt32 {
		needs = fmt.Sprintf("a decimal integer of at least %d", lo)
	}
	return NewValue(name, needs, func(s string) (N, bool) {
		n, err := strconv.ParseUint(s, 10, 64)
		return N(n), err == nil && uint64(lo) <= n && n <= uint64(hi)
	})
}

// The flags that several tools have.
var (
	JSON    = Switch("json")
	Seed    = NewValue("seed", "a 64-bit number, in decimal or as 0x and hex", parseSeed)
	Timeout = NewValue("timeout", "a duration such as 30s or 5m", parseTimeout)

	Shard = NewValue("shard", "I/N with I from 0 to N-1", parseShard).Or(Part{Index: 0, Count: 1})

	// Entries is in the form that the libraries take, where none is negative.
	Entries = NewValue("entries", fmt.Sprintf("an integer in 0..%d", diff.MaxEntries), parseEntries)
)

// A Part is one of several shares of some work.
type Part struct{ Index, Count uint64 }

func parseShard(s string) (Part, bool) {
	i, n, _ := strings.Cut(s, "/")
	index, errIndex := strconv.ParseUint(i, 10, 63)
	count, errCount := strconv.ParseUint(n, 10, 63)
	return Part{index, count}, errIndex == nil && errCount == nil && index < count
}

func parseSeed(s string) (uint64, bool) {
	base := 10
	digits, isHex := strings.CutPrefix(strings.ToLower(s), "0x")
	if isHex {
		base = 16
	}
	seed, err := strconv.ParseUint(digits, base, 64)
	return seed, err == nil
}

func parseTimeout(s string) (time.Duration, bool) {
	timeout, err := time.ParseDuration(s)
	return timeout, err == nil && timeout > 0
}

func parseEntries(s string) (int, bool) {
	n, err := strconv.ParseUint(s, 10, 8)
	if n == 0 {
		return -1, err == nil
	}
	return int(n), err == nil && n <= diff.MaxEntries
}
