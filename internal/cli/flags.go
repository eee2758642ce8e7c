package cli

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/peterbourgon/ff/v3"

	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/internal/text"
)

//go:embed help
var helpFiles embed.FS

// flags is a flag set that takes operands between its flags, refuses doubtful
// values, and remembers what was given.
type flags struct {
	*flag.FlagSet
	operands []string
	trailing []string // after --
	given    map[string]bool
	refused  error // by a flag's own parser
}

func newFlags(helpPage string) *flags {
	f := &flags{FlagSet: flag.NewFlagSet(helpPage, flag.ContinueOnError), given: map[string]bool{}}
	f.SetOutput(io.Discard)
	return f
}

// parse reads the tool's arguments. For --help and --version it answers, and
// returns exitOK.
func (t *tool) parse(f *flags) error {
	showVersion, verbose := f.Bool("version", false, ""), f.Bool("verbose", false, "")
	args := t.args
	if slices.Equal(args, []string{"help"}) {
		return t.help(f.Name())
	}
	if i := slices.Index(args, "--"); i >= 0 {
		args, f.trailing = args[:i], args[i+1:]
	}
	// Parsing stops at each operand, so take that and go on.
	for len(args) > 0 {
		if err := ff.Parse(f.FlagSet, args); errors.Is(err, flag.ErrHelp) {
			return t.help(f.Name())
		} else if err != nil {
			return t.usageError("%s", f.explain(err))
		}
		if args = f.Args(); len(args) > 0 {
			f.operands, args = append(f.operands, args[0]), args[1:]
		}
	}
	f.Visit(func(given *flag.Flag) { f.given[given.Name] = true })
	if *verbose {
		t.logLevel.Set(slog.LevelDebug)
	}
	if *showVersion {
		t.print("%s %s (%s %s/%s)\n", t.name, buildName(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return exitOK
	}
	return nil
}

func (t *tool) help(page string) error {
	help, _ := helpFiles.ReadFile("help/" + page + ".txt")
	command := t.name
	if !t.builtIn {
		command = shellLine(t.self)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(help), "$0", command)) {
		// A line can be marked as only for the four tools, or only for a game's program.
		line, forTools := strings.CutPrefix(line, "[tools]")
		line, forGames := strings.CutPrefix(line, "[game]")
		if t.builtIn && !forGames || !t.builtIn && !forTools {
			t.stdout.WriteString(line)
		}
	}
	return exitOK
}

// explain rewords the flag package's errors, which spell flags with one dash.
func (f *flags) explain(err error) string {
	if f.refused != nil {
		return f.refused.Error()
	}
	if _, name, ok := strings.Cut(err.Error(), "flag needs an argument: -"); ok {
		return "--" + name + " needs a value"
	}
	_, name, ok := strings.Cut(err.Error(), "flag provided but not defined: -")
	if !ok {
		return errors.Unwrap(err).Error()
	}
	if name == "record" && f.Lookup("replay") != nil {
		return "unknown flag --record; the flag that records is --replay"
	}
	var known []string
	f.VisitAll(func(each *flag.Flag) { known = append(known, each.Name) })
	if i := text.Nearest(name, known); i >= 0 {
		return fmt.Sprintf("unknown flag --%s; did you mean --%s?", name, known[i])
	}
	if f.Name() == "detcheck" {
		return "unknown flag --" + name + "; put the scenario's arguments after --"
	}
	return "unknown flag --" + name
}

// value defines a flag whose parser reports whether the text is what it needs.
func (f *flags) value(name, needs string, parse func(string) bool) {
	f.Func(name, "", func(s string) error {
		if !parse(s) {
			f.refused = fmt.Errorf("--%s needs %s, not %s", name, needs, text.Quote(s))
		}
		return f.refused
	})
}

// text refuses what an unset shell variable leaves: nothing, or the next flag.
func (f *flags) text(p *string, name, needs string) {
	f.value(name, needs, func(s string) bool {
		*p = s
		return s != "" && !strings.HasPrefix(s, "--")
	})
}

func (f *flags) path(p *string, name string) { f.text(p, name, "a path") }

// number takes decimal digits only, so that 010 is not 8.
func number[N int | int64 | uint64](f *flags, p *N, name string, lo, hi N) {
	needs := fmt.Sprintf("an integer in %d..%d", lo, hi)
	if uint64(hi) >= math.MaxInt32 {
		needs = fmt.Sprintf("a decimal integer of at least %d", lo)
	}
	f.value(name, needs, func(s string) bool {
		n, err := strconv.ParseUint(s, 10, 64)
		*p = N(n)
		return err == nil && uint64(lo) <= n && n <= uint64(hi)
	})
}

func (f *flags) seed(p *uint64) {
	f.value("seed", "a 64-bit number, in decimal or as 0x and hex", func(s string) bool {
		var err error
		if digits, isHex := strings.CutPrefix(strings.ToLower(s), "0x"); isHex {
			*p, err = strconv.ParseUint(digits, 16, 64)
		} else {
			*p, err = strconv.ParseUint(s, 10, 64)
		}
		return err == nil
	})
}

// entries stores the flag as the libraries take it, where none is negative.
func (f *flags) entries(p *int) {
	f.value("entries", fmt.Sprintf("an integer in 0..%d", fields.MaxEntries), func(s string) bool {
		n, err := strconv.ParseUint(s, 10, 8)
		if *p = int(n); n == 0 {
			*p = -1
		}
		return err == nil && n <= fields.MaxEntries
	})
}

func (f *flags) timeout(p *time.Duration) {
	f.value("timeout", "a duration such as 30s or 5m", func(s string) bool {
		var err error
		*p, err = time.ParseDuration(s)
		return err == nil && *p > 0
	})
}

// mode defines a flag that takes operands, wherever they stand.
func (f *flags) mode(name string) {
	f.BoolFunc(name, "", func(s string) error {
		if s != "true" {
			f.operands = append(f.operands, s)
		}
		return nil
	})
}

// restrict refuses what a mode would ignore: flags that are not in the
// space-separated list, and any but so many operands.
func (t *tool) restrict(f *flags, mode, allowed string, operands int) (err error) {
	f.Visit(func(given *flag.Flag) {
		if err == nil && !slices.Contains(strings.Fields(allowed+" verbose version"), given.Name) {
			err = t.usageError("--%s does not go with %s", given.Name, mode)
		}
	})
	if err == nil {
		err = t.noMoreThan(f, operands)
	}
	return err
}

func (t *tool) noMoreThan(f *flags, operands int) error {
	if extra := slices.Concat(f.operands[min(operands, len(f.operands)):], f.trailing); len(extra) > 0 {
		return t.usageError("unexpected argument %s", text.Quote(extra[0]))
	}
	return nil
}
