package drive

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/compare/step"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/cells"
	"github.com/laige-go/laige/internal/state/loss"
)

// A link is what the worlds of one process share. Only the latest of them may run.
type link struct {
	process *Process
	state   *canon.State
	slots   int
	id      journal.TickID

	// relay is set for a program with cells.
	relay *relay

	// err is the first failure of the conversation. It ends all later commands.
	err error
}

// An Engine is a world in another process.
type Engine struct {
	*link

	// Build is that of the program.
	Build platform.Build

	*world
	usesOwnSaves bool
}

// A world is what an engine shares with its twin from OwnSaves.
type world struct {
	feed      journal.Feed
	losses    []loss.Loss
	displaced bool
}

// Drive takes over a process.
func (p *Process) Drive() (*Engine, error) {
	if err := p.Send(step.Drive); err != nil {
		return nil, err
	}
	first, build, err := step.ReadJournal(p.lines)
	if err != nil {
		return nil, err
	}
	return &Engine{link: &link{process: p, state: first.State, id: journal.NewTickID()}, Build: build, world: new(world)}, nil
}

// Err returns what has broken the conversation, if anything. No verdict stands after that.
func (e *Engine) Err() error { return e.err }

// An answer is a reply with its record parsed.
type answer struct {
	step.Reply
	tick   journal.Tick
	number uint64
}

// ask sends a command, with a payload unless that is nil.
func (l *link) ask(command string, payload []byte) (a answer, err error) {
	if payload != nil {
		var encoded strings.Builder
		out := bufio.NewWriter(&encoded)
		step.WriteBase64(out, payload)
		out.Flush()
		command += "\n" + strings.TrimSuffix(encoded.String(), "\n")
	}
	if l.relay.hasEnded() && l.err == nil {
		return a, l.relay.ending(command)
	}
	if l.err == nil {
		l.fail(l.process.Send(command))
	}
	if l.err == nil {
		a.Reply, err = step.ReadReply(l.process.lines)
		if failure := l.relay.hear(a.Reply, err, command); failure != nil {
			return a, failure
		}
		l.fail(err)
	}
	var ok bool
	a.number, err = strconv.ParseUint(a.Fact(step.TickFact), 10, 62)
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
	failedStep, message, hasFailed := strings.Cut(a.Fact(step.FailedFact), "\t")
	switch {
	case l.err != nil:
		return l.err
	case hasFailed:
		return &engine.Failure{Tick: a.number, Step: failedStep, Err: errors.New(message)}
	case a.Fact(step.ErrorFact) != "":
		return fault.Invalid.Errorf("%s", a.Fact(step.ErrorFact))
	case a.Fact(step.EndedFact) != "":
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
func (e *Engine) Play() ([]byte, error) { return e.runTick(step.Play, nil) }

// Step implements [engine.Engine], as do the methods below.
func (e *Engine) Step(input []byte) error {
	_, err := e.runTick(step.Step, append([]byte{}, input...))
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
		command += " " + step.Own
	}
	return fmt.Sprint(command, " ", s.slot)
}

func (e *Engine) Save(reuse engine.Snapshot) (engine.Snapshot, error) {
	if e.relay != nil {
		return e.export()
	}
	s, _ := reuse.(*snapshot)
	if s == nil {
		s = &snapshot{slot: e.slots}
		e.slots++
	}
	s.tick = e.Tick()
	a, _ := e.ask(e.slotCommand(step.Save, s), nil)
	return s, e.outcome(a)
}

func (e *Engine) Load(s engine.Snapshot) error {
	if save, ok := s.(*ownSave); ok {
		return e.importSave(save)
	}
	return e.load(e.slotCommand(step.Load, s.(*snapshot)), nil)
}

func (e *Engine) LoadState(state *canon.State) error {
	if e.relay != nil {
		return e.importState(state)
	}
	save, err := state.Save()
	if err != nil {
		return err
	}
	return e.load(step.Restore, save)
}

func (e *Engine) Rewrite(state *canon.State) (err error) {
	var payload []byte
	if state.Schema.HasCells {
		payload = state.Cells()[cells.Cells]
	} else if payload, err = state.Save(); err != nil {
		return err
	}
	// An empty payload must not be nil, which would stand for none.
	a, err := e.ask(step.Rewrite, append([]byte{}, payload...))
	if err != nil {
		return err
	}
	e.losses = a.losses()
	e.apply(a, isWrite, ignore)
	e.fail(e.state.CheckStructure())
	return e.outcome(a)
}

func (a answer) losses() (all []loss.Loss) {
	for _, lost := range a.Facts[step.LostFact] {
		parts := append(strings.Split(lost, "\t"), "", "", "")
		all = append(all, loss.Loss{Field: parts[0], Kind: parts[1], Reason: parts[2], Remedy: parts[3]})
	}
	return all
}

func (e *Engine) load(command string, payload []byte) error {
	a, err := e.ask(command, payload)
	if err != nil || a.Fact(step.ErrorFact) != "" {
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
	if e.relay != nil {
		return &Engine{link: e.link, Build: e.Build, world: new(world)}, e.relay.handOver()
	}
	a, _ := e.ask(step.New, nil)
	e.apply(a, isWrite, ignore)
	e.state.Tick, e.id, e.displaced = a.number, journal.NewTickID(), a.Fact(step.DisplacedFact) != ""
	return &Engine{link: e.link, Build: e.Build, world: new(world)}, e.outcome(a)
}

func (e *Engine) OwnSaves() engine.Engine {
	if e.relay != nil {
		return nil
	}
	if a, _ := e.ask(step.Traits, nil); a.Fact(step.OwnSavesFact) == "" {
		return nil
	}
	return &Engine{link: e.link, Build: e.Build, world: e.world, usesOwnSaves: true}
}

func (e *Engine) Traits() engine.Traits {
	if e.relay != nil {
		return e.relay.traits
	}
	a, _ := e.ask(step.Traits, nil)
	t := engine.Traits{
		Build:    e.Build,
		Exported: a.Facts[step.ExportedFact], Undeclared: a.Facts[step.UndeclaredFact], Unused: a.Facts[step.UnusedFact], Unlisted: a.Facts[step.UnlistedFact],
		SkippedCallbacks: a.Facts[step.CallbackFact], LeftOut: a.Fact(step.LeftOutFact), Displaced: e.displaced,
	}
	if size, err := strconv.Atoi(a.Fact(step.ConstSizeFact)); err == nil {
		t.ConstSize = max(size, 0)
	}
	// A program that plays until its game ends may give any huge number, and that says nothing.
	if length, err := strconv.ParseUint(a.Fact(step.LengthFact), 10, 31); err == nil {
		t.Length = length
	}
	if why := a.Fact(step.CannotLoadFact); why != "" {
		t.CannotLoad = fault.Invalid.Errorf("%s", why)
	}
	return t
}

func (e *Engine) ChangedConstant() (path, option string) {
	if e.relay != nil {
		return "", ""
	}
	a, _ := e.ask(step.Constants, nil)
	path, option, _ = strings.Cut(a.Fact(step.ChangedFact), "\t")
	return path, option
}

func (e *Engine) View() *canon.State          { return e.state }
func (e *Engine) Peek() (*canon.State, error) { return e.state, e.err }
func (e *Engine) AppendHints(b []byte) []byte { return b }
func (e *Engine) TickID() journal.TickID      { return e.id }
func (e *Engine) Feed() *journal.Feed         { return &e.feed }
func (e *Engine) Tick() uint64                { return e.state.Tick }
func (e *Engine) Losses() []loss.Loss         { return e.losses }

// SaveTrace makes a build with probes save the trace that it has.
func (e *Engine) SaveTrace() error {
	a, _ := e.ask(step.Trace, nil)
	return e.outcome(a)
}
