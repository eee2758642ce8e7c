package watchpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/protocol"
)

// These are laige.h's names for a run under a debugger.
const (
	tickVariable = "LAIGE_LOCATE"
	fileVariable = "LAIGE_LOCATE_FILE"
	boundary     = "laige_boundary_"
)

// A debugger runs a scenario under gdb, up to the end of one tick.
type debugger struct {
	detcheck.Scenario
	tick    uint64
	timeout time.Duration

	// dir is for the files of a run.
	dir string

	// stack is the stack pointer at the start of the step that was last watched.
	stack uint64
}

// command returns that of gdb with some options. The launcher starts gdb, so that what it
// sets up reaches the program. The program's output goes nowhere, whoever runs this,
// because the C library would give a terminal another buffer, and so move the heap.
func (d *debugger) command(dump string, options ...string) []string {
	variables := []string{"env", fmt.Sprint(tickVariable, "=", d.tick), fileVariable + "=" + dump}
	gdb := []string{"gdb", "-q", "-tty", os.DevNull}
	return slices.Concat(variables, d.Launcher, gdb, options, []string{"--args", proc.Locate(d.Path)}, d.Args)
}

// settings make gdb's output one line for each frame, and let signals pass.
const settings = `set confirm off
set width 0
set breakpoint pending on
set filename-display absolute
set print address off
set print frame-arguments none
set print thread-events off
set backtrace past-main off
handle all nostop noprint pass
`

// maxOutput bounds what is read of gdb's output.
const maxOutput = 64 << 20

// run returns the output of gdb for a script, and the dump that the program has left.
func (d *debugger) run(ctx context.Context, script string) (output string, sections []section, err error) {
	scriptPath, dumpPath := filepath.Join(d.dir, "script"), filepath.Join(d.dir, "dump")
	messages, err := os.Create(filepath.Join(d.dir, "messages"))
	if err != nil {
		return "", nil, err
	}
	defer messages.Close()
	if err := errors.Join(os.WriteFile(scriptPath, []byte(settings+script), 0o600), os.WriteFile(dumpPath, nil, 0o600)); err != nil {
		return "", nil, err
	}
	env := d.Env
	if env == nil {
		env = os.Environ()
	}
	// Without a server's address, gdb asks the network for nothing.
	env = append(slices.Clip(env), "DEBUGINFOD_URLS=", "SHELL=/bin/sh", protocol.StepVariable+"=")
	gdb, err := proc.Start(ctx, proc.Command{
		Argv: d.command(dumpPath, "-nx", "-batch", "-x", scriptPath), Env: env, Stderr: messages, Silence: cmp.Or(d.timeout, detcheck.DefaultTimeout),
	})
	if err != nil {
		return "", nil, fmt.Errorf("cannot be started under gdb: %w", err)
	}
	defer gdb.Close()
	printed, err := io.ReadAll(io.LimitReader(gdb, maxOutput))
	if err != nil {
		complaint, _ := os.ReadFile(messages.Name()) // The error still says how gdb ended.
		return "", nil, fmt.Errorf("failed under gdb: %s", cmp.Or(text.Printable(text.LastLine(string(complaint))), err.Error()))
	}
	dump, err := os.Open(dumpPath)
	if err != nil {
		return "", nil, err
	}
	defer dump.Close()
	if sections, err = readSections(dump); err != nil || len(sections) < 2 {
		return "", nil, fmt.Errorf("did not give its addresses at tick %d under gdb; it must be built with this release's laige.h", d.tick)
	}
	return string(printed), sections, nil
}

// survey returns the fields at the start of the tick, and after each of its steps.
func (d *debugger) survey(ctx context.Context) ([]section, error) {
	if len(d.Launcher) > 0 && emulator.MatchString(filepath.Base(d.Launcher[0])) {
		return nil, fmt.Errorf("runs under %s, where gdb cannot watch it", text.Word(d.Launcher[0]))
	}
	_, sections, err := d.run(ctx, "run\n")
	return sections, err
}

var emulator = regexp.MustCompile(`^(qemu-|wine|valgrind)`)

// maxStops bounds the writes that are looked at, each of which takes about a millisecond.
const maxStops = 5000

// watchScript takes the commands that go to the start of the step, how many boundaries later it ends, the
// commands that watch, and the most stops. A watchpoint stops after the instruction that wrote, which may
// be the last of an inlined call, so the stack is looked up at the address before.
const watchScript = `%s
printf "stack %%llu\n", (unsigned long long)$sp
set $left = %d
break ` + boundary + ` if ($left = $left - 1) == 0
%s
echo ` + stopMarker + `\n
set $stops = 0
while $stops < %d
continue
if $left == 0
loop_break
end
echo ` + stopMarker + `\n
set $pc = (char *)$pc - 1
backtrace 24
set $pc = (char *)$pc + 1
set $stops = $stops + 1
end
`

// stopMarker follows the values of the fields in gdb's output: first those at the start, and then those after each write.
const stopMarker = "laige-stop"

// goTo returns the commands that run the program to a boundary.
func goTo(from int) []string {
	return []string{"tbreak " + boundary, fmt.Sprint("ignore $bpnum ", from), "run"}
}

// valueAt returns gdb's expression for the bits at an address.
func valueAt(width int, address string) string {
	types := map[int]string{1: "char", 2: "short", 4: "int", 8: "long long"}
	return fmt.Sprintf("*(unsigned %s *)%s", types[width], address)
}

// watchCommands returns those that stop at each change of some fields, and show all their values.
//
// If one instruction writes two fields, gdb looks at only one of their watchpoints. So the fields
// in one page of memory share a watchpoint, on a hash of their values. Those in different pages
// cannot, because a page that is not mapped yet would leave the others unwatched.
func watchCommands(spots []spot) (commands []string) {
	const pageSize = 4096
	hashes := map[uint64]string{}
	for _, s := range spots {
		value, page := valueAt(s.width, fmt.Sprintf("%#x", s.address)), s.address/pageSize
		commands = append(commands, "display/u "+value)
		hashes[page] = fmt.Sprintf("(%s * 0x9e3779b97f4a7c15ull + %s)", cmp.Or(hashes[page], "0"), value)
	}
	for _, page := range slices.Sorted(maps.Keys(hashes)) {
		commands = append(commands, "watch "+hashes[page])
	}
	return commands
}

// watchStep returns the writes that change some fields between two boundaries.
func (d *debugger) watchStep(ctx context.Context, from, to int, spots []spot) ([]write, error) {
	output, sections, err := d.run(ctx, fmt.Sprintf(watchScript, strings.Join(goTo(from), "\n"), to-from, strings.Join(watchCommands(spots), "\n"), maxStops))
	if err != nil && ctx.Err() == nil && strings.Contains(err.Error(), "No registers") {
		err = errors.New("has no symbols; build it with -g, and do not strip it")
	}
	if err != nil {
		return nil, err
	}
	for _, s := range spots {
		if again, _ := sections[min(to, len(sections)-1)].find(s.name()); s.role != gone && s.role != movedFrom && s.width > 1 && len(sections) > to && again.address != s.address {
			return nil, fmt.Errorf("has %s at another address in each run, so it cannot be watched; is gdb allowed to turn off address randomisation here?", text.Term(s.name()))
		}
	}
	if _, rest, ok := strings.Cut(output, "\nstack "); ok {
		fmt.Sscan(rest, &d.stack)
	}
	return parseWrites(output, spots), nil
}

// stopAt returns the command that leaves a person in gdb just after a write.
func (d *debugger) stopAt(from int, w write) []string {
	// The stack moves with the size of the environment, which will be another.
	const stackSize = 64 << 20
	address := fmt.Sprintf("%#x", w.spot.address)
	if above := w.spot.address - d.stack; above < stackSize {
		address = fmt.Sprintf("((char *)$sp + %d)", above)
	}
	var options []string
	for _, command := range append(goTo(from), "watch -l "+valueAt(w.spot.width, address), fmt.Sprint("ignore $bpnum ", w.earlier), "continue") {
		options = append(options, "-ex", command)
	}
	return d.command(os.DevNull, append([]string{"-ex", "set breakpoint pending on"}, options...)...)
}
