// Package track turns ordinary Go values into the images of package graph, and
// back. It is what lets a world carry the state of a game that was never written
// for it.
//
// Reflection compiles a shape for each type once (plan.go). A scan then follows
// every reference (scan.go), orders the keys of maps (keys.go), joins memory that
// overlaps (overlap.go) and writes the image (encode.go). A snapshot goes back
// into its own world in place (snapshot.go), and into another through its image
// (load.go). For that, hints (hints.go) say which objects are those that Setup
// made (setup.go), and give the capacities and functions that no image has. For a
// journal, a copy of the objects' memory (mirror.go) saves most scans (edit.go).
//
// All the unsafe code for this is here. Beyond what package reflect says, it
// assumes that a slice is a pointer and two ints, a map one pointer, and an
// interface two, of which the first stands for the type that it holds.
package track

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/linked"
)

// A Tracker follows the tracked values of one world.
type Tracker struct {
	// roots are sorted by name. rootList is the shape of their pointers.
	roots    []Root
	pointers []unsafe.Pointer
	rootList *shape

	rules   []Rule
	scanner scanner

	// atStart has the types in interfaces that every world of the game knows.
	atStart map[reflect.Type]*shape

	// setup is what the world held when its Setup ended.
	setup  *setupState
	listed *listedVariables

	// failure is the error of the latest scan, if the game has asked for that.
	failure error

	// isEdited is set if the latest image came without a scan.
	isEdited bool

	// isFollowed is set while a journal looks at the values after every step.
	isFollowed bool
	backoff    backoff

	// restored is the snapshot of the latest restore, if that went in place.
	restored *Snapshot

	// loading is the load that [Tracker.FinishLoad] has yet to see, and losses what the latest one lost.
	loading *loader
	losses  []Loss

	// snapshotSize is the size of the latest snapshot.
	snapshotSize int

	// self refers to the tracker from tables that must not keep it alive.
	self weak.Pointer[Tracker]

	// The worlds of other families must not see a load change the objects of their Setups, unless isAlone is set.
	family  family
	isAlone bool

	// displaced is set once another tracker has claimed one of the roots.
	displaced atomic.Bool

	// While isParked, parked has the values, and their memory is another tracker's to use.
	isParked bool
	parked   Snapshot
	other    *Tracker
}

// builtins are known to every process, so no game has to declare them.
var builtins = []reflect.Type{
	reflect.TypeFor[bool](), reflect.TypeFor[string](), reflect.TypeFor[float32](), reflect.TypeFor[float64](),
	reflect.TypeFor[int](), reflect.TypeFor[int8](), reflect.TypeFor[int16](), reflect.TypeFor[int32](), reflect.TypeFor[int64](),
	reflect.TypeFor[uint](), reflect.TypeFor[uint8](), reflect.TypeFor[uint16](), reflect.TypeFor[uint32](), reflect.TypeFor[uint64](),
}

// New starts to track values. Its error names all that cannot be tracked, and says what to do.
func New(roots []Root, opts Options) (*Tracker, error) {
	t, refusals, err := withAdvice(Plan{roots, opts})
	if refusals != nil {
		return nil, refusals
	}
	if err != nil {
		return nil, err
	}
	t.register()
	if !t.isAlone {
		t.recordSetup()
	}
	return t, nil
}

// start makes a tracker, and stops at the first error.
func start(plan Plan) (*Tracker, error) {
	t := &Tracker{roots: slices.Clone(plan.Roots), rules: plan.Rules, isAlone: plan.IsAlone, backoff: backoff{left: scansBeforeAMirror}}
	t.self = weak.Make(t)
	t.scanner = scanner{
		planner: plannerFor(plan.Rules), reserved: plan.Reserved, constants: &constants{maps: map[unsafe.Pointer]int{}},
		known: shapeSet{}, boxed: map[reflect.Type]*shape{}, boxedPointers: map[unsafe.Pointer]*shape{},
		skipping: skipping{skipsTypes: slices.ContainsFunc(plan.Rules, Rule.namesType), isSkipped: map[unsafe.Pointer]bool{}},
	}
	for _, builtin := range builtins {
		t.scanner.planner.planBoxed(builtin)
	}
	if err := t.listRoots(); err != nil {
		return nil, err
	}
	t.scanner.names = typeNamesOf(plan.Game, t.rootList)
	if err := t.declare(plan); err != nil {
		return nil, err
	}
	if err := t.scanSetup(); err != nil {
		return nil, err
	}
	if err := t.listVariables(plan.Shared); err != nil {
		return nil, err
	}
	// What the package variables hold must be read before the game has played.
	linked.NewFinder()
	t.atStart = maps.Clone(t.scanner.boxed)
	t.setup = t.scanner.describeSetup()
	return t, nil
}

// declare makes known the types that the game has listed.
func (t *Tracker) declare(plan Plan) error {
	types := slices.Clone(plan.Types)
	for _, r := range plan.Rules {
		if r.Verb == TypeNames {
			types = append(types, typesByName()[r.Text]...)
		}
	}
	for _, declared := range types {
		if _, err := t.scanner.declare(declared, "an interface", nil); err != nil {
			return err
		}
	}
	return nil
}

// scanSetup makes the first image, and freezes the constants.
func (t *Tracker) scanSetup() error {
	if err := t.refresh(); err != nil {
		return err
	}
	// Only now are the types in interfaces known.
	for _, r := range t.rules {
		if err := t.scanner.known.checkSpelling(r); err != nil {
			return err
		}
	}
	if err := t.freeze(); err != nil || len(t.scanner.constants.groups) == 0 {
		return err
	}
	// The first scan's memory was for all the constants too.
	t.scanner.encoder, t.scanner.spans = encoder{}, nil
	if err := t.listRoots(); err != nil {
		return err
	}
	return t.refresh()
}

func (t *Tracker) listRoots() error {
	slices.SortStableFunc(t.roots, func(a, b Root) int { return cmp.Compare(a.Name, b.Name) })
	delete(t.scanner.known, t.rootList)
	t.rootList, t.pointers = listOf(t.scanner.planner, t.roots), nil
	for i, root := range t.roots {
		if pointer := t.rootList.fields[i].shape; pointer.image.Kind != graph.Pointer || pointer.elem.size.memory == 0 {
			return fault.Invalid.Errorf("cannot track %s: a %s holds no state; functions, channels, locks and skipped types are left out", root.Name, root.Pointer.Type().Elem())
		}
		t.pointers = append(t.pointers, root.Pointer.UnsafePointer())
	}
	return t.scanner.known.add(t.rootList, "", nil)
}

// listOf returns the shape of a list of pointers to some roots.
func listOf(p *planner, roots []Root) *shape {
	list := &shape{image: &graph.Type{Kind: graph.Struct, Name: "tracked"}}
	for _, root := range roots {
		pointer := p.plan(reflect.PointerTo(root.Pointer.Type().Elem()))
		list.addField(root.Name, list.size.memory, pointer)
		list.size.memory += pointer.size.memory
	}
	list.finish()
	return list
}

// scan makes the image of the values as they are now.
func (t *Tracker) scan() error {
	t.dropMirror()
	return t.look()
}

// dropMirror makes the next look a scan.
func (t *Tracker) dropMirror() { t.scanner.mirror.isValid = false }

// look is scan, but may just edit the last image. The scanner's copies of maps are then out of date.
func (t *Tracker) look() error {
	for _, root := range t.roots {
		if root.Export == nil {
			continue
		}
		err := call(root.Name, "Export", func() error {
			root.Export()
			return nil
		})
		if err != nil {
			return err
		}
	}
	var err error
	t.isEdited, err = t.scanner.edit()
	if t.isEdited || err != nil {
		t.backoff = backoff{}
		return err
	}
	t.scanner.mirror.isWanted = t.isFollowed || t.backoff.isDue()
	return t.scanner.scan(t.rootList, unsafe.Pointer(unsafe.SliceData(t.pointers)))
}

// refresh scans, and keeps the error for [Tracker.Check].
func (t *Tracker) refresh() error {
	t.failure = t.look()
	return t.failure
}

// call runs a method of the game's, and turns a panic into an error.
func call(root, method string, code func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
		if err != nil {
			err = fmt.Errorf("the %s method of %s failed: %w", method, root, err)
		}
	}()
	return code()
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
	return &t.scanner.image
}

// Peek is View for an onlooker, such as a black box. It returns the error, and
// leaves none for [Tracker.Check], so the game goes on as if nobody had looked.
func (t *Tracker) Peek() (*graph.Image, error) {
	if t.isParked {
		return &t.parked.Image, t.parked.Err
	}
	return &t.scanner.image, t.look()
}

// SetFollowed says whether a journal looks at the values after every step. The
// tracker then always keeps a copy of their memory, which saves most scans.
func (t *Tracker) SetFollowed(followed bool) { t.isFollowed = followed }

// Revision returns that of an image which the tracker has just returned, or nil if it has none.
func (t *Tracker) Revision(image *graph.Image) *graph.Revision {
	if image != &t.scanner.image || !t.scanner.mirror.isValid {
		return nil
	}
	return &t.scanner.mirror.revision
}

func errorImage(err error) *graph.Image {
	message := fmt.Sprintf("%v (%x)", err, rand.Uint64())
	list := &graph.Type{Kind: graph.Struct, Name: "tracked", Fields: []graph.Field{{Name: "untracked", Type: &graph.Type{Kind: graph.String, Name: "string"}}}}
	image := &graph.Image{graph.Blocks: le.AppendUint64(nil, 1<<32), graph.Data: le.AppendUint64(nil, uint64(len(message))<<32), graph.Text: []byte(message)}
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
func (t *Tracker) Snapshot(s *Snapshot) {
	if t.scanner.mirror.hasBlindSpot {
		t.dropMirror()
	}
	if image := t.View(); image == &t.scanner.image && !t.scanner.mirror.isWanted {
		// The next scan writes these parts anew, so the snapshot may take them.
		s.Image[graph.Types] = append(s.Image[graph.Types][:0], image[graph.Types]...)
		for part := graph.Blocks; part < graph.Parts; part++ {
			s.Image[part], image[part] = image[part], s.Image[part]
		}
	} else {
		s.Image.CopyFrom(image)
	}
	s.Err = t.failure
	s.blocks = s.blocks[:0]
	s.functions = s.functions[:0]
	s.Hints = s.Hints[:0]
	if s.origin != t.rootList {
		// The copies may be of another planner's shapes.
		s.copies = nil
	}
	s.origin = nil
	if s.Err == nil {
		s.Hints = t.AppendHints(s.Hints)
	}
	if s.Err == nil && !t.isParked {
		s.origin = t.rootList
		s.fill(&t.scanner)
	}
	t.snapshotSize = s.size()
}

// SnapshotSize returns the bytes of the latest snapshot, with the objects that it keeps alive.
func (t *Tracker) SnapshotSize() int { return t.snapshotSize }

// Restore puts the values back as they were in s, which may be another tracker's.
// If it fails they are unchanged. Otherwise call [Tracker.Import] next, and
// [Tracker.FinishLoad] once the game has had its chance to mend things.
func (t *Tracker) Restore(s *Snapshot) error {
	if err := cmp.Or(t.CanRestore(), s.Err); err != nil {
		return err
	}
	defer t.dropMirror()
	if s.origin == t.rootList {
		s.restoreInPlace(&t.scanner.copies)
		t.restored, t.loading, t.losses = s, nil, nil
	} else if err := t.load(s.Image, s.Hints, fromSnapshot); err != nil {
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
	defer t.dropMirror()
	if err := t.load(image, hints, fromAnyone); err != nil {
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
	defer t.dropMirror()
	return t.load(image, nil, fromWrite)
}

// ErrNoImport is in the error of a tracker that cannot restore.
var ErrNoImport = errors.New("has no Import method, so it cannot be restored")

// CanRestore returns an error if some root has no way back into the game.
func (t *Tracker) CanRestore() error {
	for _, root := range t.roots {
		if root.Export != nil && root.Import == nil {
			return fault.Invalid.Errorf("the exporter of %s %w", root.Name, ErrNoImport)
		}
	}
	return nil
}

// Import hands the restored values of exporters back to the game.
func (t *Tracker) Import() error {
	for _, root := range t.roots {
		if root.Import == nil {
			continue
		}
		if err := call(root.Name, "Import", root.Import); err != nil {
			return err
		}
	}
	return nil
}

// Exported names the roots that an exporter stands for.
func (t *Tracker) Exported() (names []string) {
	for _, root := range t.roots {
		if root.Export != nil {
			names = append(names, root.Name)
		}
	}
	return names
}

func (t *Tracker) hasExporters() bool {
	return slices.ContainsFunc(t.roots, func(root Root) bool { return root.Export != nil })
}
