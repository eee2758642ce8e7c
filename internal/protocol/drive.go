package protocol

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/canon"
)

// These are the commands after [Drive]. Each is answered by a [Reply].
const (
	// Play runs the scenario's own next tick, and Step one on the input that follows in base64.
	Play        = "play"
	StepCommand = "step"

	// Save and Load take the number of a slot, in which the scenario keeps a snapshot.
	// With Own before that, they go through the game's own saves.
	Save = "save"
	Load = "load"
	Own  = "own"

	// Restore loads the save that follows in base64.
	Restore = "restore"

	// Rewrite takes a save too, or from a program with cells those, and makes that state as a write between ticks would.
	Rewrite = "rewrite"

	// A program with cells has only its own saves and snapshots. Export asks for a save,
	// and Import loads the one that follows in base64, as the state of the tick after the command.
	Export = "export"
	Import = "import"

	// New starts the game afresh. The slots stay as they are.
	New = "new"

	// Traits asks for the facts below, and Constants for the one that they have changed.
	Traits    = "traits"
	Constants = "constants"

	// Members asks for the fields of all the structs in the program, as data with a line for each.
	Members = "members"

	// Marks asks for those of the latest tick, as data. It has the number of stacks that are known already after it.
	Marks = "marks"

	// Trace makes a build with probes obey its order. Only more of the same may follow.
	Trace = "trace"
)

// These are the names of facts. One with several parts has tabs between them.
const (
	// TickFact is the tick that the world is at. ErrorFact says why a command did
	// nothing. FailedFact has the step in which the game failed, and its error.
	TickFact   = "tick"
	ErrorFact  = "error"
	FailedFact = "failed"

	// EndedFact follows the scenario's last tick. LostFact is what a load did not bring back: the field, its kind, a reason and a remedy.
	EndedFact = "ended"
	LostFact  = "lost"

	// DataFact has a line of the save that answers Export. LeftFact says that the game
	// has left its loop with this tick, so that the program takes no more commands.
	DataFact = "data"
	LeftFact = "left"

	// DisplacedFact answers New, and speaks of the world before it.
	DisplacedFact = "displaced"

	// These answer Traits, except for the last. That has a constant which has changed, and the option that froze it.
	OwnSavesFact   = "own-saves"
	SnapshotsFact  = "snapshots"
	CannotLoadFact = "cannot-load"
	ExportedFact   = "exported"
	UndeclaredFact = "undeclared"
	UnlistedFact   = "unlisted"
	LengthFact     = "length"
	LeftOutFact    = "left-out"
	UnusedFact     = "unused"
	CallbackFact   = "callback"
	ConstSizeFact  = "const-size"
	ChangedFact    = "changed"
)

// maxSlots bounds the snapshots that a checker can make a scenario keep.
const maxSlots = 1 << 12

// A driven is a server that obeys those commands.
type driven struct {
	*server
	commands *text.Lines
	slots    map[int]engine.Snapshot
	isNew    bool
}

// obey answers [Drive] with a dump of the state, and then takes commands until stdin ends.
func (s *server) obey(commands *text.Lines) error {
	d := driven{server: s, commands: commands, slots: map[int]engine.Snapshot{}}
	writeJournal(s.out, journal.At(s.journal.State()))
	// A restore is sent as a change too, which is mostly far smaller than the state.
	s.journal.OnRestore = func(tick uint64) bool {
		s.journal.State().Tick = tick
		return true
	}
	var record []byte
	for {
		if err := s.out.Flush(); err != nil {
			return err
		}
		command, err := commands.Next()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		s.journal.Forget()
		err = d.do(strings.Fields(string(command)))
		switch failure, hasFailed := errors.AsType[*engine.Failure](err); {
		case hasFailed:
			d.tell(FailedFact, failure.Step, failure.Error())
		case err == io.EOF:
			d.tell(EndedFact, "yes")
		case err != nil:
			d.tell(ErrorFact, fault.Detail(err))
		}
		d.tell(TickFact, strconv.FormatUint(s.world.Tick(), 10))
		record = s.journal.Latest().AppendRecord(record[:0])
		WriteBase64(s.out, record)
	}
}

// tell adds a fact to the reply.
func (d *driven) tell(name string, parts ...string) {
	for i, part := range parts {
		parts[i] = text.Clip(text.Printable(strings.ReplaceAll(part, "\t", " ")), MaxLine/(len(parts)+1))
	}
	d.out.WriteString(name + " " + strings.Join(parts, "\t") + "\n")
}

func (d *driven) tellData(data []byte) {
	for chunk := range slices.Chunk(data, MaxLine/4) {
		d.tell(DataFact, base64.StdEncoding.EncodeToString(chunk))
	}
}

func (d *driven) do(words []string) error {
	switch command := strings.Join(words, " "); {
	case command == Play && !d.isNew:
		err := d.advance()
		if tick := d.journal.Latest(); tick.Failure != "" {
			return &engine.Failure{Err: err}
		}
		return err
	case command == StepCommand || command == Restore || command == Rewrite:
		var payload bytes.Buffer
		if err := readBase64(&payload, d.commands); err != nil {
			return err
		}
		if command == StepCommand {
			return d.world.Step(payload.Bytes())
		}
		return d.restore(command, payload.Bytes())
	case command == New:
		return d.renew()
	case command == Traits:
		d.tellTraits()
	case command == Members:
		d.tellData([]byte(strings.Join(d.world.Members(), "\n")))
	case command == Constants:
		if thaw := d.world.ChangedConstant(); thaw.Path != "" {
			d.tell(ChangedFact, thaw.Path, thaw.Option)
			d.tellData([]byte(strings.Join(thaw.Kinds, "\n")))
		}
	case len(words) == 2 && words[0] == Marks:
		known, _ := strconv.Atoi(words[1])
		log := *d.world.Marks()
		log.Stacks = log.Stacks[min(max(known, 0), len(log.Stacks)):]
		d.tellData(log.Append(nil))
	case command == Trace:
		// The probes run ticks of their own, and the checker wants to hear of none.
		d.journal.Stop()
		if local, ok := d.world.(engine.Local); ok {
			local.AnswerProbes()
		}
	case len(words) > 1 && (words[0] == Save || words[0] == Load):
		return d.useSlot(words)
	default:
		return fmt.Errorf("the command %s is not known here", text.Quote(command))
	}
	return nil
}

func (d *driven) useSlot(words []string) (err error) {
	e := d.world
	if words[1] == Own {
		e = e.OwnSaves()
	}
	slot, err := strconv.Atoi(words[len(words)-1])
	switch {
	case e == nil || err != nil || slot < 0 || slot >= maxSlots || (words[0] == Load && d.slots[slot] == nil):
		return fmt.Errorf("cannot %s", strings.Join(words, " "))
	case words[0] == Save:
		d.slots[slot], err = e.Save(d.slots[slot])
		return err
	}
	defer d.tellLosses()
	return e.Load(d.slots[slot])
}

func (d *driven) restore(command string, save []byte) error {
	file, err := canon.ReadSave(bytes.NewReader(save), int64(len(save)))
	if err != nil {
		return err
	}
	defer d.tellLosses()
	if command == Rewrite {
		defer d.journal.CatchUp()
		return d.world.Rewrite(file.State)
	}
	return d.world.LoadState(file.State)
}

func (d *driven) tellLosses() {
	for _, lost := range d.world.Losses() {
		d.tell(LostFact, lost.Field, lost.Kind, lost.Reason, lost.Remedy)
	}
}

func (d *driven) renew() error {
	e, err := d.world.New()
	if err != nil {
		// This must not pass for a tick that has failed.
		return errors.New(fault.Detail(err))
	}
	if d.world.Traits().Displaced {
		d.tell(DisplacedFact, "yes")
	}
	d.world, d.isNew = e, true
	return d.journal.Switch(e)
}

func (d *driven) tellTraits() {
	t := d.world.Traits()
	if d.world.OwnSaves() != nil {
		d.tell(OwnSavesFact, "yes")
	}
	if t.CannotLoad != nil {
		d.tell(CannotLoadFact, fault.Detail(t.CannotLoad))
	}
	tellEach := func(name string, values ...string) {
		for _, value := range values {
			d.tell(name, value)
		}
	}
	tellEach(ExportedFact, t.Exported...)
	tellEach(UndeclaredFact, t.Undeclared...)
	tellEach(UnlistedFact, t.Unlisted...)
	tellEach(LengthFact, strconv.FormatUint(d.length, 10))
	tellEach(UnusedFact, t.Unused...)
	tellEach(CallbackFact, t.SkippedCallbacks...)
	tellEach(LeftOutFact, t.LeftOut)
	tellEach(ConstSizeFact, strconv.Itoa(t.ConstSize))
}
