package parsefuzz

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/internal/base/packed"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

// A checksum stops nearly every mutant of a save or a box at the door. So these
// targets mutate a file's unpacked content, and pack it again, as a hostile peer
// could. An input that starts with the magic is taken for a whole file instead,
// and the edges are such files, damaged.

// Save returns the save_parse target.
func Save() Target {
	return packedTarget("save_parse", canon.SaveFormat, sampleSave, checkSave)
}

// Box returns the box_parse target.
func Box() Target { return packedTarget("box_parse", boxfile.Format, sampleBox, checkBox) }

func packedTarget(name string, format packed.Format, sample func() []byte, check func(file []byte) (bool, error)) Target {
	return Target{
		Name:   name,
		Corpus: func() [][]byte { return [][]byte{unpack(sample())} },
		words:  []string{"\xff\xff", "\xff\xff\xff\xff\x0f", "\x80\x80\x80\x08", "\x0e\xff\xff\x03", "\x0f\x01\x01x", "\x1b[2J"},
		edges:  func() [][]byte { return damage(sample()) },
		repair: func(_ *prng.Rand, data []byte) []byte { return data },
		check: func(data []byte) (bool, error) {
			if !bytes.HasPrefix(data, []byte(format.Magic)) {
				data = format.PackContent(data)
			}
			return check(data)
		},
	}
}

func unpack(file []byte) []byte {
	decoder := must(zstd.NewReader(bytes.NewReader(file[packed.HeaderSize : len(file)-packed.TrailerSize])))
	defer decoder.Close()
	return must(io.ReadAll(decoder))
}

// damage cuts a file and changes its bytes, all over the header and the trailer
// and here and there between.
func damage(file []byte) [][]byte {
	edges := [][]byte{file, append(slices.Clone(file), 0)}
	for offset := len(text.SaveMagic); offset < len(file); offset++ {
		if offset < 2*packed.HeaderSize || offset%16 == 0 || offset >= len(file)-packed.TrailerSize {
			changed := slices.Clone(file)
			changed[offset] ^= 1 << (offset % 8)
			edges = append(edges, changed, file[:offset])
		}
	}
	return edges
}

func checkRefusal(refusal error) error {
	if !errors.Is(refusal, sim.ErrMalformedInput) || !strings.Contains(refusal.Error(), "offset ") {
		return fmt.Errorf("the refusal lacks malformed_input or an offset: %w", refusal)
	}
	if text.Printable(refusal.Error()) != refusal.Error() {
		return fmt.Errorf("the refusal passes on a control character: %q", refusal)
	}
	return nil
}

// checkSave holds that an accepted save can be printed and saved again, and
// that an engine which takes it is a sound one.
func checkSave(file []byte) (accepted bool, err error) {
	var snapshot, again sim.Snapshot
	if refusal := snapshot.UnmarshalBinary(file); refusal != nil {
		return false, checkRefusal(refusal)
	}
	want, err := listFields(snapshot.Fields())
	if err != nil {
		return true, err
	}
	resaved, err := snapshot.MarshalBinary()
	if err == nil {
		err = again.UnmarshalBinary(resaved)
	}
	if got, _ := listFields(again.Fields()); err != nil || got != want {
		return true, fmt.Errorf("an accepted save does not survive being saved again (%v)", err)
	}
	game := sampleGame
	game.Config = snapshot.Config()
	game.Logger = slog.New(slog.DiscardHandler)
	e, err := sim.NewEngine(game)
	if err != nil || e.Restore(&snapshot) != nil {
		return true, nil // It is a sound save of some other game.
	}
	// Tracked values may come in another order than a world would give them, and so under other names.
	got, _ := listFields(e.World().Fields())
	got, _, _ = strings.Cut(got, "\n"+trackedName)
	if !strings.HasPrefix(want, got) {
		return true, errors.New("a world has other fields than the save that it was restored from")
	}
	// The game may fail on odd values, but the world has to stay one that can be.
	for range 8 {
		if e.Step(nil) != nil {
			break
		}
	}
	return true, engine.Of(e).View().Check()
}

// listFields returns the first fields as text, and refuses any that is not one line of it.
func listFields(list iter.Seq2[string, string]) (string, error) {
	var b strings.Builder
	for name, value := range list {
		if !text.IsTerm(name) || !text.IsTerm(value) {
			return "", fmt.Errorf("the field %q %q would break a report", name, value)
		}
		b.WriteString(name + " " + value + "\n")
		if b.Len() > 1<<20 {
			break
		}
	}
	return b.String(), nil
}

func sampleBox() []byte {
	e := must(sim.NewEngine(sampleGame))
	box := must(blackbox.Attach(e, blackbox.Options{Ticks: 4, MaxBytes: 1 << 16}))
	playSample(e, 2)
	var joined sim.Snapshot
	must(0, joined.UnmarshalBinary(sampleSave()))
	must(0, e.Restore(&joined))
	must(e.World().Create())
	playSample(e, 8)
	e.World().Clear()
	var file bytes.Buffer
	must(box.WriteTo(&file))

	// The build would make the corpus differ between platforms.
	opened := must(boxfile.Check(bytes.NewReader(file.Bytes()), int64(file.Len()), boxfile.UntrustedLimits))
	r := must(opened.Read())
	defer r.Close()
	first := r.State.Clone()
	first.Hints = opened.Hints
	var records [][]byte
	for tick, err := r.Next(); err == nil; tick, err = r.Next() {
		records = append(records, tick.AppendRecord(nil))
		must(0, r.Apply())
	}
	return boxfile.Pack(boxfile.Header{Notes: []platform.Fact{{Name: "map", Value: "hills"}}, Alarm: &boxfile.Alarm{Peer: 1, Tick: 6}, MatchBytes: opened.MatchBytes}, first, records)
}

// checkBox holds that every tick of an accepted box can be undone, printed, and
// compared step by step with itself.
func checkBox(file []byte) (accepted bool, err error) {
	box, refusal := boxfile.Check(bytes.NewReader(file), int64(len(file)), boxfile.UntrustedLimits)
	if refusal != nil {
		return false, checkRefusal(refusal)
	}
	// A replay goes through the whole match. It may refuse the box, but must not panic.
	game := sampleGame
	game.Logger = slog.New(slog.DiscardHandler)
	run := func(use func(engine.Engine) error) error { return use(engine.Of(must(sim.NewEngine(game)))) }
	boxcheck.Check(box, run, boxcheck.Options{Limit: 4, Replays: 1, Progress: func(_, _ uint64) {}})

	r, err := box.Read()
	if err != nil {
		return true, err
	}
	defer r.Close()
	for {
		tick, err := r.Next()
		if err == io.EOF {
			return true, nil
		}
		before := r.State.Clone()
		if err := cmp.Or(err, r.Apply()); err != nil {
			return true, fmt.Errorf("an accepted box cannot be read again: %w", err)
		}
		if _, err := listFields(fields.Printed(r.State.Fields())); err != nil {
			return true, err
		}
		undone := r.State.Clone()
		tick.Undo(undone, nil)
		if !slices.EqualFunc(undone.Regions, before.Regions, bytes.Equal) {
			return true, fmt.Errorf("undoing tick %d does not give the state before it", tick.Number)
		}
		found, refusal := diff.Comparison{}.Blame(journal.Transition{State: before, Tick: tick}, journal.Transition{State: undone, Tick: tick})
		if refusal != nil {
			return false, checkRefusal(refusal)
		}
		if found.Count > 0 {
			return true, fmt.Errorf("tick %d differs from itself", tick.Number)
		}
	}
}
