// Package track turns ordinary Go values into the images of package graph, and
// back. It lets a world carry the state of a game that was never written for it.
//
// # The algorithm
//
// Package shape compiles each Go type once, into a list of operations on its memory.
// Package scan runs those from the roots. It follows every reference, orders the
// keys of maps, joins memory that overlaps, and writes an image in which no address
// appears. Two worlds that hold equal values, shared in the same way, so have equal images.
//
// There are two ways back. Package snapshot keeps a shallow copy of each object,
// and writes that back to the same address, which serves a rollback. Package load
// builds values from an image alone, which serves a save or another world. It fills
// the objects that Setup made, because the game's closures point to those.
//
// A [Tracker] chooses between the two, and makes worlds that track the same memory take turns.
//
// # What is sound
//
// An image has every number, string and reference that the roots lead to, exported
// or not. What it cannot represent, such as an unsafe.Pointer, is refused by name.
// A load checks each reference against the shape that it must lead to, so no image can
// make a pointer of the wrong type.
//
// # What is not
//
// An image lacks functions and what their closures hold, channels, locks, the spare
// capacity of slices, and whatever a rule skips. A constant is read only when Setup
// ends. A scan takes no lock, so nothing else may write to the values meanwhile.
//
// Beyond what package reflect says, the unsafe code assumes that a slice is a
// pointer and two ints, and a map one pointer whose length does not depend on its type.
// An interface is two pointers. The first stands for the type that it holds, and the
// second is the value or its address.
package track

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"weak"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/load"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/internal/track/snapshot"
)

// A Tracker follows the tracked values of one world.
type Tracker struct {
	*scan.Values

	// failure is the error of the latest scan, if the game has asked for that.
	failure error

	// restored is the snapshot of the latest restore, if that went in place.
	restored *snapshot.Snapshot

	// loading is the load that [Tracker.FinishLoad] has yet to see, and losses what the latest one lost.
	loading *load.Loader
	losses  []load.Loss

	// snapshotSize is the size of the latest snapshot.
	snapshotSize int

	// self refers to the tracker from tables that must not keep it alive.
	self weak.Pointer[Tracker]

	// displaced is set once another tracker has claimed one of the roots.
	displaced atomic.Bool

	// While isParked, parked has the values, and their memory is another tracker's to use.
	isParked bool
	parked   snapshot.Snapshot
	other    *Tracker
}

// New starts to track values. Its error names all that cannot be tracked, and says what to do.
func New(roots []scan.Root, opts scan.Options) (*Tracker, error) {
	v, refusals, err := scan.Start(scan.Plan{Roots: roots, Options: opts})
	if refusals != nil {
		return nil, refusals
	}
	if err != nil {
		return nil, err
	}
	t := trackerOf(v)
	t.register()
	if !opts.IsAlone {
		t.RecordSetup()
	}
	return t, nil
}

func trackerOf(v *scan.Values) *Tracker {
	t := &Tracker{Values: v}
	t.self = weak.Make(t)
	return t
}

// refresh scans, and keeps the error for [Tracker.Check].
func (t *Tracker) refresh() error {
	t.failure = t.Look()
	return t.failure
}

// View returns the image of the values. It is valid until the tracker is next used.
// If there can be none, it returns one that holds the error and equals no other,
// so that no check passes on it.
func (t *Tracker) View() *graph.Image {
	if t.isParked {
		return &t.parked.Image
	}
	if err := t.refresh(); err != nil {
		return errorImage(err)
	}
	return &t.Image
}

// Peek is View for an onlooker, such as a black box. It returns the error, and
// leaves none for [Tracker.Check], so the game goes on as if nobody had looked.
func (t *Tracker) Peek() (*graph.Image, error) {
	if t.isParked {
		return &t.parked.Image, t.parked.Err
	}
	return &t.Image, t.Look()
}

func errorImage(err error) *graph.Image {
	message := fmt.Sprintf("%v (%x)", err, rand.Uint64())
	list := &graph.Type{Kind: graph.Struct, Name: "tracked", Fields: []graph.Field{{Name: "untracked", Type: &graph.Type{Kind: graph.String, Name: "string"}}}}
	image := &graph.Image{graph.Blocks: binary.LittleEndian.AppendUint64(nil, 1<<32), graph.Data: binary.LittleEndian.AppendUint64(nil, uint64(len(message))<<32), graph.Text: []byte(message)}
	image[graph.Types], _ = graph.AppendTypes(nil, []*graph.Type{list})
	return image
}

// Check returns why the values have no image, if the latest attempt gave none
// and that is still so. Otherwise it costs nothing.
func (t *Tracker) Check() error {
	if t.failure == nil {
		return nil
	}
	return t.refresh()
}

// Snapshot copies the values into s. Reusing s allocates nothing, as a rule.
func (t *Tracker) Snapshot(s *snapshot.Snapshot) {
	s.Image.CopyFrom(t.View())
	s.Reset(t.Values)
	s.Err = t.failure
	if s.Err == nil {
		s.Hints = t.AppendHints(s.Hints)
	}
	if s.Err == nil && !t.isParked {
		s.Fill(t.Values)
	}
	t.snapshotSize = s.Size()
}

// SnapshotSize returns the bytes of the latest snapshot, with the objects that it keeps alive.
func (t *Tracker) SnapshotSize() int { return t.snapshotSize }

// Restore puts the values back as they were in s, which may be another tracker's.
// If it fails they are unchanged. Otherwise call [Tracker.Import] next, and
// [Tracker.FinishLoad] once the game has had its chance to mend things.
func (t *Tracker) Restore(s *snapshot.Snapshot) error {
	if err := cmp.Or(t.CanRestore(), s.Err); err != nil {
		return err
	}
	if s.IsOf(t.Values) {
		s.RestoreInPlace(&t.Scratch)
		t.restored, t.loading, t.losses = s, nil, nil
	} else if err := t.load(s.Image, s.Hints, load.FromSnapshot); err != nil {
		return err
	}
	t.claim()
	return nil
}

// Load is Restore for an image that may come from anyone, as may its hints. A save
// of version 1 has none.
func (t *Tracker) Load(image graph.Image, hints []byte) error {
	if err := t.CanRestore(); err != nil {
		return err
	}
	if err := t.load(image, hints, load.FromAnyone); err != nil {
		return err
	}
	t.claim()
	return nil
}

// Rewrite is Load for what a write has made of the present values. It keeps their objects and functions.
func (t *Tracker) Rewrite(image graph.Image) error {
	if err := t.CanRestore(); err != nil {
		return err
	}
	return t.load(image, nil, load.FromWrite)
}

// load replaces the tracked values. If it fails, they are unchanged.
func (t *Tracker) load(image graph.Image, hints []byte, from load.Provenance) error {
	l, err := load.Into(t.Values, image, hints, from)
	if err != nil {
		return err
	}
	t.failure = nil
	t.restored, t.loading, t.losses = nil, l, nil
	return nil
}

// FinishLoad returns what a load has lost, and the game has not mended since. It
// returns nil if the latest restore went in place.
func (t *Tracker) FinishLoad() []load.Loss {
	if t.loading == nil {
		return nil
	}
	t.losses = t.loading.Finish()
	t.loading = nil
	return t.losses
}

// Losses names what the latest restore did not bring back, be that a load or a
// rollback. Call it before the values or the snapshot change.
func (t *Tracker) Losses() []load.Loss {
	if t.restored != nil {
		return load.LossesOfRollback(t.restored)
	}
	return t.losses
}

// AppendHints appends the hints for the image that the tracker last returned.
func (t *Tracker) AppendHints(b []byte) []byte {
	if t.isParked {
		return append(b, t.parked.Hints...)
	}
	return t.Values.AppendHints(b)
}
