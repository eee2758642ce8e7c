package cli

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/text"
)

// A Command describes a tool.
type Command struct {
	// Name is the tool's name without "laige-", which is also its subcommand.
	Name string

	// Modes are the ways to use the tool. The first that is chosen runs.
	Modes []Mode

	// Subcommands are the tools that a first argument can select instead.
	Subcommands []*Command

	// The help is Usage, then the Help of each mode, then Notes. In all three,
	// $0 stands for the command. A line that starts with [tools] is only for a
	// standalone tool, and one that starts with [game] only for a game's program.
	Usage, Notes string
}

// A Mode is one way to use a tool.
type Mode struct {
	// Name is what messages call the mode, such as "--diff".
	Name string

	// Chosen reports whether the arguments ask for this mode. It is nil for
	// the last mode of a table, which is the default.
	Chosen func(*Tool) bool

	// Check, if set, can refuse the arguments in the mode's own words, before
	// they are held against the three fields below.
	Check func(*Tool) error

	// Flags are all the flags that the mode reads. Any other is refused,
	// because the mode would silently ignore it.
	Flags []Flag

	// Operands is the most operands that the mode takes.
	Operands int

	// Trailing is set if the mode passes the arguments after "--" to a scenario.
	Trailing bool

	Help string
	Run  func(*Tool) error
}

// AnyOperands is the Operands of a mode that counts them itself.
const AnyOperands = math.MaxInt

// Every tool takes these flags, in every mode.
var (
	versionFlag = Switch("version")
	verboseFlag = Switch("verbose")
	commonFlags = []Flag{versionFlag, verboseFlag}
)

const trailingHint = "; put the scenario's arguments after --"

// runMode runs the mode that the parsed arguments choose.
func (t *Tool) runMode(c *Command) error {
	i := slices.IndexFunc(c.Modes, func(m Mode) bool { return m.Chosen == nil || m.Chosen(t) })
	mode := &c.Modes[i]
	if mode.Check != nil {
		if err := mode.Check(t); err != nil {
			return err
		}
	}
	if err := t.refuseUnused(mode); err != nil {
		return err
	}
	return mode.Run(t)
}

// refuseUnused refuses the flags and arguments that a mode would ignore.
func (t *Tool) refuseUnused(m *Mode) error {
	extra := t.Operands[min(m.Operands, len(t.Operands)):]
	hint := trailingHint
	if !m.Trailing {
		extra = slices.Concat(extra, t.Trailing)
		hint = ""
	}
	allowed := slices.Concat(m.Flags, commonFlags)
	for _, name := range slices.Sorted(maps.Keys(t.given)) {
		if !slices.ContainsFunc(allowed, func(f Flag) bool { return f.Name() == name }) {
			return t.UsageError("--%s does not go with %s%s", name, m.Name, hint)
		}
	}
	if len(extra) > 0 {
		return t.UsageError("unexpected argument %s%s", text.Quote(extra[0]), hint)
	}
	return nil
}

// flags returns the flags of all the command's modes, some of them more than once.
func (c *Command) flags() []Flag {
	all := slices.Clone(commonFlags)
	for _, m := range c.Modes {
		all = append(all, m.Flags...)
	}
	return all
}

// help returns the command's help, as this tool spells it.
func (t *Tool) help(c *Command) string {
	page := c.Usage
	for _, m := range c.Modes {
		page += m.Help
	}
	page += c.Notes

	command, own, foreign := t.Name, "[tools]", "[game]"
	if t.Kind != Standalone {
		command, own, foreign = ShellLine(t.Self), "[game]", "[tools]"
	}
	var help strings.Builder
	for line := range strings.Lines(page) {
		if !strings.HasPrefix(line, foreign) {
			help.WriteString(strings.ReplaceAll(strings.TrimPrefix(line, own), "$0", command))
		}
	}
	return help.String()
}
