package protocol

import (
	"bufio"
	"encoding/base64"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/internal/state/fields"
)

// The protocol's words.
const (
	// StepVariable is "1" for a scenario that is to step. Offer is "3" if it may speak that version.
	StepVariable  = "LAIGE_STEP"
	OfferVariable = "LAIGE_STEP_MAX"

	// Greeting1 starts version 1, in which a dump is text.
	Greeting1 = "laige-step 1"

	// Greeting3 starts version 3, which sends checksums, and a journal as its dump.
	Greeting3 = "laige-step 3"

	Next = "next"
	Dump = "dump"
	End  = "end "

	// Stream is for version 3. The scenario then waits for no more commands. It sends
	// its state as a dump, the record of each later tick in the same way, and End.
	Stream = "stream"

	// Skip is for version 3, and has a line's number after it. The scenario plays on
	// to that line, and prints none before it.
	Skip = "skip"

	// Drive is for version 3. From then on the scenario takes the commands of drive.go.
	// ConfigVariable may hold the config to set the game up with, as JSON. A program with cells gets only the Seed.
	Drive          = "drive"
	ConfigVariable = "LAIGE_STEP_CONFIG"
	SeedVariable   = "LAIGE_STEP_SEED"

	// SignlessVariable is "1" for a program with cells to print the hashes that package hashstream describes.
	SignlessVariable = "LAIGE_STEP_SIGNLESS"

	// WindowVariable names a directory, in which a dump also leaves the latest ticks as a
	// black box. Side is "a" or "b", and is that file's name.
	WindowVariable = "LAIGE_STEP_WINDOW"
	SideVariable   = "LAIGE_STEP_SIDE"
)

// A BoxConfig is the value of [ConfigVariable].
type BoxConfig struct {
	ecs.Config
	Game    string
	Edition ecs.Edition
}

// Requested reports whether a checker has asked this process to step.
func Requested() bool { return os.Getenv(StepVariable) == "1" }

// Before returns the line to skip to, for a divergence at a line. That leaves a page its
// ticks. It is 0 if there is little to gain.
func Before(line uint64) uint64 {
	const margin, least = 256, 2048
	if line < least {
		return 0
	}
	return line - margin
}

// SideName returns the value of [SideVariable] for side 0 or 1.
func SideName(side int) string { return [...]string{"a", "b"}[side] }

// A Game is a game with input of its own.
type Game struct {
	World engine.Engine

	// Advance runs the world's next tick, or returns io.EOF after the last. That is
	// after Length ticks, unless Length is 0.
	Advance func() error
	Length  uint64

	// Hash gives the hashes of version 1.
	Hash func() uint64
}

// pipeSize is what a pipe usually holds. Smaller writes would double the time of a stream.
const pipeSize = 64 << 10

// Serve plays the scenario's end of the protocol.
func Serve(scenario Game, commands io.Reader, stdout io.Writer) error {
	w, advance := scenario.World, scenario.Advance
	s := &server{world: w, hash: scenario.Hash, advance: advance, length: scenario.Length, out: bufio.NewWriterSize(stdout, pipeSize)}
	s.journal.Follow(w)
	defer s.journal.Stop()

	greeting, dump := Greeting1, writeText
	if offer, _ := strconv.Atoi(os.Getenv(OfferVariable)); offer >= 3 {
		greeting, dump, s.hash = Greeting3, writeJournal, s.journal.Checksum
	}
	saveWindow := KeepWindow(&s.journal, w, os.Getenv(WindowVariable), os.Getenv(SideVariable))
	lines := text.NewLines(commands, MaxLine)
	s.out.WriteString(greeting + "\n")
	for {
		s.writeHash()
		if err := s.out.Flush(); err != nil {
			return err
		}
		command, err := lines.Next()
		move := advance
		line, isSkip := strings.CutPrefix(string(command), Skip+" ")
		switch {
		case err == io.EOF:
			return nil
		case isSkip && greeting == Greeting3:
			move = func() error { return s.skipTo(line) }
		case string(command) == Drive && greeting == Greeting3:
			return s.obey(lines)
		case string(command) == Dump:
			saveWindow()
			dump(s.out, s.journal.Rewound())
			return s.out.Flush()
		case string(command) == Stream && greeting == Greeting3:
			return s.stream()
		case string(command) != Next:
			return fault.Malformed.Errorf("%s is set, so stdin must say %q or %q, not %s", StepVariable, Next, Dump, text.Quote(command))
		}
		err = move()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// A server is the scenario's end of one conversation.
type server struct {
	world   engine.Engine
	advance func() error
	length  uint64
	out     *bufio.Writer
	journal journal.Journal

	hash func() uint64
	line uint64
}

// KeepWindow keeps the latest ticks of a journal, for a page that shows them. It returns a
// function that saves them under a name in a directory. If that is empty, it does nothing.
func KeepWindow(j *journal.Journal, world journal.World, dir, name string) (save func()) {
	if dir == "" {
		return func() {}
	}
	const ticks, size = 200, 32 << 20
	w := journal.NewWindow(ticks, size)
	j.OnStart = func() { w.Reset(j.State().Tick, world.TickID()) }
	j.OnStart()
	j.OnTick = func(t *journal.Tick) { w.Push(t, world.TickID()) }
	return func() {
		// Without the file, the page still has the answer.
		file, _, _ := boxfile.PackLatest(headerOf(j.State()), j.State(), w.Ticks(), boxfile.UntrustedLimits)
		os.WriteFile(filepath.Join(dir, name), file, 0o600)
	}
}

func (s *server) writeHash() {
	s.out.Write(hashstream.AppendLine(s.out.AvailableBuffer(), s.line, s.hash()))
	s.line++
}

// skipTo plays on to a line. Only the last tick before it needs a journal.
func (s *server) skipTo(number string) error {
	line, err := strconv.ParseUint(number, 10, 64)
	if err != nil || line < s.line {
		return fault.Malformed.Errorf("%q needs the number of a later line, not %s", Skip, text.Quote(number))
	}
	s.journal.Stop()
	for ; s.line < line; s.line++ {
		if err := s.advance(); err != nil {
			return err
		}
	}
	s.journal.Follow(s.world)
	return s.advance()
}

func writeText(out *bufio.Writer, run journal.Transition) {
	sections := diff.SectionsOf(run)
	if !run.Tick.Ran {
		sections = slices.Values([]fields.Section{{Step: explain.StepSetup, Fields: run.State.Fields()}})
	}
	for section := range sections {
		out.WriteString("step " + section.Step + "\n")
		WriteFields(out, fields.Printed(section.Fields))
		if out.WriteByte('\n') != nil {
			return
		}
	}
}

// writeJournal sends the tick as a black box would hold it. It is in lines of
// base64, because a launcher may pass only text.
func writeJournal(out *bufio.Writer, run journal.Transition) {
	WriteBase64(out, boxfile.Pack(headerOf(run.State), run.State, [][]byte{run.Tick.AppendRecord(nil)}))
}

// headerOf names all the constants, because the ticks that follow a dump may lead to any.
func headerOf(state *canon.State) boxfile.Header {
	h := boxfile.Header{Build: platform.Here()}
	if state.ConstantNames != nil {
		h.ConstantNames = state.ConstantNames(true)
	}
	return h
}

// WriteBase64 writes data in lines, and then an empty line.
func WriteBase64(out *bufio.Writer, data []byte) {
	for chunk := range slices.Chunk(data, base64.StdEncoding.DecodedLen(MaxLine)) {
		out.Write(append(base64.StdEncoding.AppendEncode(out.AvailableBuffer(), chunk), '\n'))
	}
	out.WriteByte('\n')
}

// WriteFields writes a "<name> <value>" line for each field. Errors stick in out.
func WriteFields(out *bufio.Writer, list iter.Seq2[string, string]) {
	for name, value := range list {
		out.WriteString(name)
		out.WriteByte(' ')
		out.WriteString(value)
		if out.WriteByte('\n') != nil {
			return
		}
	}
}
