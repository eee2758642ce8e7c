package protocol

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/marks"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
)

// A link is what the worlds of one process share. Only the latest of them may run.
type link struct {
	process *Process
	state   *canon.State
	slots   int
	id      journal.TickID

	// lifeline says whether a process that dies is a failure of the game, or ends the conversation.
	lifeline lifeline

	// err is the first failure of the conversation. It ends all later commands.
	err error
}

// A lifeline follows whether the process still takes commands.
type lifeline interface {
	// refuse returns what a command comes to if the process has ended, or else nil.
	refuse(command string) error

	// hear takes the reply to a command, or the error in its place. It returns a failure if the game has died.
	hear(reply Reply, err error, command string) error
}

// A Go game survives its own failures, so the end of its process ends the conversation.
type immortal struct{}

func (immortal) refuse(string) error             { return nil }
func (immortal) hear(Reply, error, string) error { return nil }

// A Player is an engine with input of its own.
type Player interface {
	engine.Engine

	// Play runs the next tick, and returns its input, or io.EOF after the last.
	Play() ([]byte, error)
}

// An Engine is a world in another process.
type Engine struct {
	*link

	// Build describes the program.
	Build platform.Build

	*world
	usesOwnSaves bool
}

// A world is what an engine shares with its twin from OwnSaves.
type world struct {
	feed      journal.Feed
	losses    []fields.Loss
	displaced bool
	marks     marks.Log
}

// Drive takes over a process.
func (p *Process) Drive() (*Engine, error) {
	if err := p.Send(Drive); err != nil {
		return nil, err
	}
	first, build, err := ReadJournal(p.lines)
	if err != nil {
		return nil, err
	}
	return &Engine{link: &link{process: p, lifeline: immortal{}, state: first.State, id: journal.NewTickID()}, Build: build, world: new(world)}, nil
}

// Err returns what has broken the conversation, if anything. No verdict stands after that.
func (e *Engine) Err() error { return e.err }

// An answer is a reply with its record parsed.
type answer struct {
	Reply
	tick   journal.Tick
	number uint64
}

// ask sends a command, with a payload unless that is nil.
func (l *link) ask(command string, payload []byte) (a answer, err error) {
	if payload != nil {
		var encoded strings.Builder
		out := bufio.NewWriter(&encoded)
		WriteBase64(out, payload)
		out.Flush()
		command += "\n" + strings.TrimSuffix(encoded.String(), "\n")
	}
	if err := l.lifeline.refuse(command); err != nil && l.err == nil {
		return a, err
	}
	if l.err == nil {
		l.fail(l.process.Send(command))
	}
	if l.err == nil {
		a.Reply, err = ReadReply(l.process.lines)
		if failure := l.lifeline.hear(a.Reply, err, command); failure != nil {
			return a, failure
		}
		l.fail(err)
	}
	var ok bool
	a.number, err = strconv.ParseUint(a.Fact(TickFact), 10, 62)
	a.tick, ok = journal.ParseRecord(a.number, a.Record)
	if err != nil || !ok || !a.tick.IsWellFormed(l.state.Schema) {
		l.fail(errors.New("gave an answer without its tick, or with a damaged record"))
	}
	return a, l.err
}

func (l *link) fail(err error) {
	if l.err == nil && err != nil {
		l.err = fmt.Errorf("the scenario %w", err)
	}
}

// outcome returns the error that an answer tells of.
func (l *link) outcome(a answer) error {
	failedStep, message, hasFailed := strings.Cut(a.Fact(FailedFact), "\t")
	switch {
	case l.err != nil:
		return l.err
	case hasFailed:
		return &engine.Failure{Tick: a.number, Step: failedStep, Err: errors.New(message)}
	case a.Fact(ErrorFact) != "":
		return fault.Invalid.Errorf("%s", a.Fact(ErrorFact))
	case a.Fact(EndedFact) != "":
		return io.EOF
	}
	return nil
}

// apply takes the state over the steps of an answer for which wanted is true. It calls after with the label of each.
func (l *link) apply(a answer, wanted func(journal.Label) bool, after func(journal.Label)) {
	for st := range a.tick.Steps() {
		if l.err == nil && wanted(st.Label) {
			l.fail(st.TryApply(l.state))
			after(st.Label)
		}
	}
}

func isWrite(l journal.Label) bool { return l < journal.WholeTick }
func ignore(journal.Label)         {}

// Play runs the program's own next tick, and returns its input, or io.EOF after the last.
func (e *Engine) Play() ([]byte, error) { return e.runTick(Play, nil) }

// Step implements [engine.Engine], as do the methods below.
func (e *Engine) Step(input []byte) error {
	_, err := e.runTick(StepCommand, append([]byte{}, input...))
	return err
}

func (e *Engine) runTick(command string, input []byte) ([]byte, error) {
	a, err := e.ask(command, input)
	if err != nil {
		return nil, err
	}
	e.apply(a, isWrite, ignore)
	if !a.tick.Ran {
		return nil, cmp.Or(e.outcome(a), errors.New("the scenario ran no tick"))
	}
	e.feed.BeginTick(a.tick.Input)
	e.feed.NameSteps(a.tick.OwnSteps)
	e.state.Tick, e.id = a.number, e.id.Next()
	e.apply(a, func(l journal.Label) bool { return !isWrite(l) }, func(l journal.Label) { e.feed.EndStep(max(int(l-journal.FirstSystem), 0)) })
	e.fail(e.state.CheckStructure())
	err = e.outcome(a)
	if e.err == nil {
		e.feed.EndTick(err)
	}
	return a.tick.Input, err
}

// A snapshot lies in the other process.
type snapshot struct {
	slot int
	tick uint64
}

func (s *snapshot) Tick() uint64 { return s.tick }

func (e *Engine) slotCommand(command string, s *snapshot) string {
	if e.usesOwnSaves {
		command += " " + Own
	}
	return fmt.Sprint(command, " ", s.slot)
}

func (e *Engine) Save(reuse engine.Snapshot) (engine.Snapshot, error) {
	s, _ := reuse.(*snapshot)
	if s == nil {
		s = &snapshot{slot: e.slots}
		e.slots++
	}
	s.tick = e.Tick()
	a, err := e.ask(e.slotCommand(Save, s), nil)
	return s, cmp.Or(err, e.outcome(a))
}

func (e *Engine) Load(s engine.Snapshot) error {
	return e.load(e.slotCommand(Load, s.(*snapshot)), nil)
}

func (e *Engine) LoadState(state *canon.State) error {
	save, err := state.Save()
	if err != nil {
		return err
	}
	return e.load(Restore, save)
}

func (e *Engine) Rewrite(state *canon.State) error {
	save, err := state.Save()
	if err != nil {
		return err
	}
	return e.rewrite(save)
}

func (e *Engine) rewrite(payload []byte) error {
	a, err := e.ask(Rewrite, payload)
	if err != nil {
		return err
	}
	e.losses = a.losses()
	e.apply(a, isWrite, ignore)
	e.fail(e.state.CheckStructure())
	return e.outcome(a)
}

func (a answer) losses() (all []fields.Loss) {
	for _, lost := range a.Facts[LostFact] {
		parts := append(strings.Split(lost, "\t"), "", "", "")
		all = append(all, fields.Loss{Field: parts[0], Kind: parts[1], Reason: parts[2], Remedy: parts[3]})
	}
	return all
}

func (e *Engine) load(command string, payload []byte) error {
	a, err := e.ask(command, payload)
	if err != nil || a.Fact(ErrorFact) != "" {
		return cmp.Or(err, e.outcome(a))
	}
	e.losses = a.losses()
	// What a game's own load does has the label of the hook that follows it.
	isLoad := func(l journal.Label) bool { return l == journal.BetweenTicks || e.usesOwnSaves }
	e.apply(a, isLoad, ignore)
	e.state.Tick, e.id = a.number, journal.NewTickID()
	e.feed.Restored(a.number)
	e.apply(a, func(l journal.Label) bool { return !isLoad(l) }, func(journal.Label) { e.feed.EndRestoreHook() })
	e.fail(e.state.CheckStructure())
	return e.outcome(a)
}

func (e *Engine) New() (engine.Engine, error) {
	a, _ := e.ask(New, nil)
	e.apply(a, isWrite, ignore)
	e.state.Tick, e.id, e.displaced = a.number, journal.NewTickID(), a.Fact(DisplacedFact) != ""
	return &Engine{link: e.link, Build: e.Build, world: new(world)}, e.outcome(a)
}

func (e *Engine) OwnSaves() engine.Engine {
	if a, _ := e.ask(Traits, nil); a.Fact(OwnSavesFact) == "" {
		return nil
	}
	return &Engine{link: e.link, Build: e.Build, world: e.world, usesOwnSaves: true}
}

func (e *Engine) Traits() engine.Traits {
	a, _ := e.ask(Traits, nil)
	t := engine.Traits{
		Build:    e.Build,
		Exported: a.Facts[ExportedFact], Undeclared: a.Facts[UndeclaredFact], Unused: a.Facts[UnusedFact], Unlisted: a.Facts[UnlistedFact],
		SkippedCallbacks: a.Facts[CallbackFact], LeftOut: a.Fact(LeftOutFact), Displaced: e.displaced,
	}
	if size, err := strconv.Atoi(a.Fact(ConstSizeFact)); err == nil {
		t.ConstSize = max(size, 0)
	}
	// A program that plays until its game ends may give any huge number, and that says nothing.
	if length, err := strconv.ParseUint(a.Fact(LengthFact), 10, 31); err == nil {
		t.Length = length
	}
	if why := a.Fact(CannotLoadFact); why != "" {
		t.CannotLoad = fault.Invalid.Errorf("%s", why)
	}
	return t
}

func (e *Engine) ChangedConstant() fields.Thaw {
	a, _ := e.ask(Constants, nil)
	path, option, _ := strings.Cut(a.Fact(ChangedFact), "\t")
	return fields.Thaw{Path: path, Option: option, Kinds: strings.Fields(text.Printable(strings.ReplaceAll(string(e.data(a)), "\n", " ")))}
}

// data returns the bytes of an answer, which are never nil.
func (l *link) data(a answer) []byte {
	data := []byte{}
	for _, line := range a.Facts[DataFact] {
		var err error
		if data, err = base64.StdEncoding.AppendDecode(data, []byte(line)); err != nil {
			l.fail(errors.New("sent data that is not base64"))
		}
	}
	return data
}

func (e *Engine) Members() []string {
	if a, err := e.ask(Members, nil); err == nil && e.outcome(a) == nil {
		return strings.Fields(string(e.data(a)))
	}
	return nil
}

func (e *Engine) Marks() *marks.Log {
	a, err := e.ask(fmt.Sprint(Marks, " ", len(e.marks.Stacks)), nil)
	if err != nil || e.outcome(a) != nil {
		return nil
	}
	more, err := marks.Parse(e.data(a), len(e.marks.Stacks), 1)
	if err != nil || len(more.Ticks) == 0 {
		return nil
	}
	e.marks = marks.Log{Stacks: append(e.marks.Stacks, more.Stacks...), Ticks: more.Ticks}
	return &e.marks
}

func (e *Engine) View() *canon.State          { return e.state }
func (e *Engine) Peek() (*canon.State, error) { return e.state, e.err }
func (e *Engine) AppendHints(b []byte) []byte { return b }
func (e *Engine) TickID() journal.TickID      { return e.id }
func (e *Engine) Feed() *journal.Feed         { return &e.feed }
func (e *Engine) Tick() uint64                { return e.state.Tick }
func (e *Engine) Losses() []fields.Loss       { return e.losses }

// AskProbes makes a build with probes obey its order. After that, the engine takes no other command.
func (e *Engine) AskProbes() error {
	a, _ := e.ask(Trace, nil)
	return e.outcome(a)
}
