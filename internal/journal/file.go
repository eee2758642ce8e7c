package journal

import (
	"cmp"
	"io"

	"github.com/laige-go/laige/internal/canon"
	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/packed"
	"github.com/laige-go/laige/internal/platform"
	"github.com/laige-go/laige/internal/text"
)

// Format is the container of a journal in a file: a black box, or a dump of
// step protocol 2. docs/formats.md specifies its content.
var Format = packed.Format{Name: "black box", Magic: text.BoxMagic}

// stoppedSection has the text of [Header.Stopped].
const stoppedSection = canon.HintsSection + 1

// A Header is what a file says besides its states.
type Header struct {
	Build platform.Build

	// Notes are the game's own.
	Notes []platform.Fact

	// FromSetup is set if the first state is the one that Setup left.
	FromSetup bool

	// Confirmed is the latest tick whose checksum the game asked for. Later
	// ones may rest on guessed input.
	Confirmed uint64

	// Alarm is the earliest disagreement with a peer, if there was one.
	Alarm *Alarm

	// Stopped says why the box stopped recording while the game went on, if it did.
	Stopped string
}

// An Alarm is a peer's checksum that differed from the game's own.
type Alarm struct {
	Peer int64
	Tick uint64
}

// Pack returns a file with a state and the records of the ticks after it.
func Pack(h Header, first *canon.State, records [][]byte) []byte {
	return Format.Pack(func(w *packed.Writer) {
		writeFacts(w, h.Build)
		writeFacts(w, h.Notes)
		w.Bool(h.FromSetup)
		w.Uint64(h.Confirmed)
		w.Bool(h.Alarm != nil)
		if h.Alarm != nil {
			w.Uint64(uint64(h.Alarm.Peer))
			w.Uint64(h.Alarm.Tick)
		}
		first.Write(w)
		w.Int(len(records))
		for _, record := range records {
			w.Bytes(record)
		}
	}, first.PackHints(), packed.Section{Number: stoppedSection, Data: []byte(h.Stopped[:min(len(h.Stopped), maxFailure)])})
}

func writeFacts(w *packed.Writer, facts []platform.Fact) {
	w.Int(len(facts))
	for _, fact := range facts {
		w.Text(fact.Name)
		w.Text(fact.Value)
	}
}

func readFacts(r *packed.Reader) []platform.Fact {
	var facts []platform.Fact
	for range r.Int("the number of notes", MaxNotes) {
		facts = append(facts, platform.Fact{Name: r.Text("a note's name", MaxNoteBytes), Value: r.Text("a note", MaxNoteBytes)})
	}
	return facts
}

// A File is a journal in a file that has been checked from end to end. It reads
// its ticks from the source again each time, so memory does not grow with them.
type File struct {
	Header
	Version uint16
	Schema  *canon.Schema

	// Hints are those of the first state.
	Hints []byte

	// First is the tick of the first state, and Last is the last tick that ran.
	First, Last uint64

	// Failure is the error of the last tick, if it failed.
	Failure string

	packed *packed.File
	limits Limits
}

// Open checks a file.
func Open(source io.ReaderAt, size int64, limits Limits) (*File, error) {
	container, err := Format.Check(source, size)
	if err != nil {
		return nil, err
	}
	f := &File{Version: container.Version, packed: container, limits: limits}
	r, err := f.Read()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	f.Header, f.Hints = r.header, r.hints
	f.Schema = r.State.Schema
	f.First = r.State.Tick
	for {
		tick, err := r.Next()
		if err == io.EOF {
			f.Last = r.State.Tick
			return f, nil
		}
		if err == nil {
			err = r.Apply()
		}
		if err != nil {
			return nil, err
		}
		f.Failure = cmp.Or(f.Failure, tick.Failure)
	}
}

// A Reader goes through the ticks of a file. Close it.
type Reader struct {
	// State is the state before the tick that Next has returned, until Apply.
	State *canon.State

	in     *packed.Reader
	header Header
	hints  []byte
	budget budget

	// left counts the records that are still to be read.
	left   int
	record []byte
	tick   Tick
}

// Read returns a new reader, at the first state.
func (f *File) Read() (*Reader, error) {
	in := f.packed.Open()
	r := &Reader{in: in, budget: budget{f.limits}}
	sections := in.Sections()
	r.hints = sections[canon.HintsSection]
	r.header = Header{
		Build: readFacts(in), Notes: readFacts(in), FromSetup: in.Bool("a flag"), Confirmed: in.Uint64(),
		Stopped: text.Printable(string(sections[stoppedSection])),
	}
	if in.Bool("a flag") {
		r.header.Alarm = &Alarm{Peer: int64(in.Uint64()), Tick: in.Uint64()}
	}
	r.State = canon.Read(in, f.limits.State)
	// One more record holds what was written after the last tick.
	r.left = in.Int("the number of ticks", MaxTicks+1)
	if err := in.Err(); err != nil {
		in.Close()
		return nil, err
	}
	r.tick.Ran = true
	return r, nil
}

// Close frees the reader.
func (r *Reader) Close() { r.in.Close() }

// Next returns the next tick, which is valid until the next call, or io.EOF.
// Call Apply before asking for another.
func (r *Reader) Next() (*Tick, error) {
	if r.left == 0 {
		return nil, cmp.Or(r.in.End(), io.EOF)
	}
	r.left--
	number := r.State.Tick + 1
	if !r.tick.Ran || r.tick.Failure != "" {
		r.in.Failf("tick %d follows one that did not end", number)
	}
	r.record = r.in.Bytes(r.record, "a tick", r.budget.Record)
	if err := r.budget.spend(len(r.record)); err != nil {
		r.in.Failf("%v", err)
	}
	var ok bool
	r.tick, ok = ParseRecord(number, r.record)
	r.tick.fromFile = true
	if !ok || !r.tick.wellFormed(r.State.Schema) {
		r.in.Failf("the steps of tick %d are cut off or out of order", number)
	}
	return &r.tick, r.in.Err()
}

// maxStepsBeforeInput bounds the writes that a file may list between two ticks.
// A journal has one for each call of CatchUp that found something.
const maxStepsBeforeInput = 1 << 16

// wellFormed reports whether the steps could be those of a tick.
func (t *Tick) wellFormed(schema *canon.Schema) bool {
	last, count := betweenTicks, 0
	for rest := t.steps; len(rest) > 0; count++ {
		st, after, ok := cutStep(rest)
		inOrder := st.label > last || st.label.beforeInput() && last.beforeInput() && count < maxStepsBeforeInput
		if !ok || !inOrder || st.label > firstSystem+label(len(schema.Order)) || !t.Ran && !st.label.beforeInput() {
			return false
		}
		last, rest = st.label, after
	}
	return t.Ran || t.Failure == ""
}

// Apply moves State over the tick that Next has returned.
func (r *Reader) Apply() error {
	for st := range r.tick.all() {
		if err := apply(r.State, st.changes, forward, &r.budget); err != nil {
			r.in.Failf("tick %d: %v", r.tick.Number, err)
			return r.in.Err()
		}
	}
	if !r.tick.IsEmpty() {
		// The check below reads all the tracked values, however few have changed.
		if err := r.budget.spend(r.State.TrackedSize()); err != nil {
			r.in.Failf("tick %d: %v", r.tick.Number, err)
		} else if err := r.State.CheckStructure(); err != nil {
			r.in.Failf("the world after tick %d is impossible: %v", r.tick.Number, err)
		}
	}
	if r.tick.Ran {
		r.State.Tick = r.tick.Number
	}
	return r.in.Err()
}

// Rewound is like [Journal.Rewound], for the tick that Apply has moved over.
// It takes State back with it, so the reader is then of no further use.
func (r *Reader) Rewound() Run {
	r.tick.Undo(r.State)
	return Run{State: r.State, Tick: &r.tick}
}

// impossible words a failed check of the state in the middle of a tick.
func impossible(tick uint64, err error) error {
	if err == nil {
		return nil
	}
	return fault.Malformed.Errorf("offset %d: the world during tick %d is impossible: %w; the %s is not valid", packed.HeaderSize, tick, err, Format.Name)
}
