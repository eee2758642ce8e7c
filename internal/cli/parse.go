package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/peterbourgon/ff/v3"
	"github.com/peterbourgon/ff/v3/ffcli"

	"github.com/laige-go/laige/internal/base/text"
)

// execute parses the arguments, and runs the command or one of its subcommands.
func (t *Tool) execute(c *Command) error {
	t.given = map[string][]string{}
	args := t.Argv[len(t.Self):]
	// Package flag would swallow the "--", and with it where the operands end.
	if i := slices.Index(args, "--"); i >= 0 {
		args, t.Trailing = args[:i], args[i+1:]
	}
	root := t.tree(c)
	parseErr := root.Parse(args)

	// ffcli parses the flags of the subcommand that it selects, and of no other.
	selected := root
	if i := slices.IndexFunc(root.Subcommands, func(sub *ffcli.Command) bool { return sub.FlagSet.Parsed() }); i >= 0 {
		selected, c = root.Subcommands[i], c.Subcommands[i]
		if args[0] != c.Name {
			// The flags before a subcommand would be lost on it.
			return t.UsageError("unexpected argument %s", text.Quote(root.FlagSet.Arg(0)))
		}
		// Messages keep the tool's name, so that one grep fits both forms.
		t.Name = "laige-" + c.Name
		t.Self = t.Argv[:len(t.Self)+1]
		t.Kind = Subcommand
	}
	if parseErr != nil {
		return t.parseError(c, selected.FlagSet, parseErr)
	}
	return root.Run(context.Background())
}

// tree returns the command and its subcommands as ffcli takes them.
func (t *Tool) tree(c *Command) *ffcli.Command {
	set := flag.NewFlagSet(c.Name, flag.ContinueOnError)
	// Help goes to stdout, and errors are reworded, so the set prints nothing.
	set.SetOutput(io.Discard)
	for _, f := range c.flags() {
		if set.Lookup(f.Name()) == nil {
			f.define(set, t)
		}
	}
	node := &ffcli.Command{
		Name:    c.Name,
		FlagSet: set,
		Exec:    func(_ context.Context, rest []string) error { return t.finishParsing(c, set, rest) },
	}
	for _, sub := range c.Subcommands {
		node.Subcommands = append(node.Subcommands, t.tree(sub))
	}
	return node
}

// finishParsing reads the arguments from the first operand on, where ffcli
// stops, and then runs the command.
func (t *Tool) finishParsing(c *Command, set *flag.FlagSet, rest []string) error {
	if len(t.given) == 0 && slices.Equal(rest, []string{"help"}) {
		return t.parseError(c, set, flag.ErrHelp)
	}
	for len(rest) > 0 {
		t.Operands = append(t.Operands, rest[0])
		if err := ff.Parse(set, rest[1:]); err != nil {
			return t.parseError(c, set, err)
		}
		rest = set.Args()
	}
	if verboseFlag.Get(t) {
		t.logLevel.Set(slog.LevelDebug)
	}
	if versionFlag.Get(t) {
		t.Printf("%s\n", VersionLine(text.Printable(t.Name)))
		return nil
	}
	return t.runMode(c)
}

// parseError answers a request for help, and rewords any other error of
// package flag, which spells flags with one dash and suggests nothing.
func (t *Tool) parseError(c *Command, set *flag.FlagSet, err error) error {
	if errors.Is(err, flag.ErrHelp) {
		t.Printf("%s", t.help(c))
		return nil
	}
	if t.refusal != nil {
		return t.UsageError("%v", t.refusal)
	}
	if _, name, ok := strings.Cut(err.Error(), "flag needs an argument: -"); ok {
		return t.UsageError(t.phrase("--%s needs a value", "--%s is missing its value"), name)
	}
	if _, name, ok := strings.Cut(err.Error(), "flag provided but not defined: -"); ok {
		return t.UsageError(t.phrase("unknown flag --%s%s", "unknown option --%s%s"), name, suggestFlag(c, set, name))
	}
	return t.UsageError("%v", errors.Unwrap(err))
}

// phrase chooses between two wordings. The tests of the C++ engine expect the
// second of a game's program without a subcommand.
func (t *Tool) phrase(ofTool, ofProgram string) string {
	if t.Kind == Program {
		return ofProgram
	}
	return ofTool
}

// suggestFlag guesses what an unknown flag was meant to be.
func suggestFlag(c *Command, set *flag.FlagSet, name string) string {
	if name == "record" && set.Lookup("replay") != nil {
		return "; the flag that records is --replay"
	}
	var known []string
	set.VisitAll(func(f *flag.Flag) { known = append(known, f.Name) })
	if i := text.Nearest(name, known); i >= 0 {
		return fmt.Sprintf("; did you mean --%s?", known[i])
	}
	if slices.ContainsFunc(c.Modes, func(m Mode) bool { return m.Trailing }) {
		return trailingHint
	}
	return ""
}
