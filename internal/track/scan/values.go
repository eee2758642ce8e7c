// Package scan makes the image of a world's tracked [Values].
//
// A scan follows every reference (scan.go, links.go), orders the keys of maps (keys.go),
// joins memory that overlaps (overlap.go) and writes the image (encode.go).
//
// Each scan builds on the one before. A copy of the objects' memory (mirror.go) shows what the
// game has changed. Numbers are written straight to the image (edit.go), and if nothing else has
// changed there is no scan. Otherwise the scan goes along the links that it has kept, and reads
// only the slots that differ. It then moves the blocks to their new places (revise.go).
//
// The first scan also lists the objects that Setup made (setup.go), and freezes the
// constants (constants.go). The hints of a later image refer to those (hints.go).
package scan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/linked"
	"github.com/laige-go/laige/internal/track/shape"
)

// Start scans values for the first time. It adds rules to leave out what
// cannot be tracked, and returns what that is.
func Start(plan Plan) (v *Values, all Refusals, err error) {
	for {
		v, err = start(plan)
		refusals, ok := errors.AsType[Refusals](err)
		if !ok {
			return v, all, err
		}
		before := len(plan.Rules)
		for _, r := range refusals {
			if !slices.ContainsFunc(all, func(other Refusal) bool { return other.Field() == r.Field() }) {
				all = append(all, r)
			}
			if rule := r.Advice(); rule != (shape.Rule{}) && !slices.Contains(plan.Rules, rule) {
				plan.Rules = append(slices.Clip(plan.Rules), rule)
			}
		}
		if len(plan.Rules) == before {
			return nil, all, err
		}
	}
}

// Values are the tracked values of one world, with all that scans have found out about them.
type Values struct {
	scanner

	// roots are sorted by name. RootList is the shape of their pointers.
	roots    []Root
	Pointers []unsafe.Pointer
	RootList *shape.Shape

	rules []shape.Rule

	// AtStart has the types in interfaces that every world of the game knows.
	AtStart map[reflect.Type]*shape.Shape

	// Setup is what the world held when its Setup ended.
	Setup  *setupState
	Listed *ListedVariables

	// The worlds of other families must not see a load change the objects of their Setups, unless isAlone is set.
	family  family
	isAlone bool
}

// Builtins are known to every process, so no game has to declare them.
var Builtins = []reflect.Type{
	reflect.TypeFor[bool](), reflect.TypeFor[string](), reflect.TypeFor[float32](), reflect.TypeFor[float64](),
	reflect.TypeFor[int](), reflect.TypeFor[int8](), reflect.TypeFor[int16](), reflect.TypeFor[int32](), reflect.TypeFor[int64](),
	reflect.TypeFor[uint](), reflect.TypeFor[uint8](), reflect.TypeFor[uint16](), reflect.TypeFor[uint32](), reflect.TypeFor[uint64](),
}

// start scans the values for the first time, and stops at the first error.
func start(plan Plan) (*Values, error) {
	v := &Values{roots: slices.Clone(plan.Roots), rules: plan.Rules, isAlone: plan.IsAlone}
	v.scanner = scanner{
		planner: shape.PlannerFor(plan.Rules), reserved: plan.Reserved, Constants: &constants{maps: map[unsafe.Pointer]int{}},
		Known: shapeSet{}, Boxed: map[reflect.Type]*shape.Shape{}, held: map[unsafe.Pointer]heldType{},
		skipping: skipping{SkipsTypes: slices.ContainsFunc(plan.Rules, shape.Rule.NamesType), isSkipped: map[unsafe.Pointer]bool{}},
	}
	for _, builtin := range Builtins {
		v.planner.PlanBoxed(builtin)
	}
	if err := v.listRoots(); err != nil {
		return nil, err
	}
	v.Names = typeNamesOf(plan.Game, v.RootList)
	if err := v.declareListed(plan); err != nil {
		return nil, err
	}
	if err := v.scanSetup(); err != nil {
		return nil, err
	}
	if err := v.listVariables(plan.Shared); err != nil {
		return nil, err
	}
	// What the package variables hold must be read before the game has played.
	linked.NewFinder()
	v.AtStart = maps.Clone(v.Boxed)
	v.Setup = v.describeSetup()
	return v, nil
}

// declareListed makes known the types that the game has listed.
func (v *Values) declareListed(plan Plan) error {
	types := slices.Clone(plan.Types)
	for _, r := range plan.Rules {
		if r.Verb == shape.TypeNames {
			types = append(types, typesByName()[r.Text]...)
		}
	}
	for _, declared := range types {
		if _, err := v.declare(declared, "an interface", nil); err != nil {
			return err
		}
	}
	return nil
}

// scanSetup makes the first image, and freezes the constants.
func (v *Values) scanSetup() error {
	if err := v.Look(); err != nil {
		return err
	}
	// Only now are the types in interfaces known.
	for _, r := range v.rules {
		if err := v.Known.checkSpelling(r); err != nil {
			return err
		}
	}
	if err := v.freeze(); err != nil || len(v.Constants.Groups) == 0 {
		return err
	}
	// The first scan has gone through the constants too.
	v.forget()
	if err := v.listRoots(); err != nil {
		return err
	}
	return v.Look()
}

func (v *Values) listRoots() error {
	slices.SortStableFunc(v.roots, func(a, b Root) int { return cmp.Compare(a.Name, b.Name) })
	delete(v.Known, v.RootList)
	v.RootList, v.Pointers = listOf(v.planner, v.roots), nil
	for i, root := range v.roots {
		if pointer := v.RootList.Fields[i].Shape; pointer.Image.Kind != graph.Pointer || pointer.Elem.Size.Memory == 0 {
			return fault.Invalid.Errorf("cannot track %s: a %s holds no state; functions, channels, locks and skipped types are left out", root.Name, root.Pointer.Type().Elem())
		}
		v.Pointers = append(v.Pointers, root.Pointer.UnsafePointer())
	}
	return v.Known.add(v.RootList, "", nil)
}

// listOf returns the shape of a list of pointers to some roots.
func listOf(p *shape.Planner, roots []Root) *shape.Shape {
	list := &shape.Shape{Image: &graph.Type{Kind: graph.Struct, Name: "tracked"}}
	for _, root := range roots {
		pointer := p.Plan(reflect.PointerTo(root.Pointer.Type().Elem()))
		list.AddField(root.Name, list.Size.Memory, pointer)
		list.Size.Memory += pointer.Size.Memory
	}
	list.Finish()
	return list
}

// Look makes the image of the values as they are now.
func (v *Values) Look() error {
	for _, root := range v.roots {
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
	return v.ScanRoots()
}

// ScanRoots scans the values, and asks no exporter to bring its own up to date.
func (v *Values) ScanRoots() error {
	return v.look(v.RootList, unsafe.Pointer(unsafe.SliceData(v.Pointers)))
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

// Revision returns the revision of an image which the tracker has just returned, or nil if it has none.
func (v *Values) Revision(image *graph.Image) *graph.Revision {
	if image != &v.Image {
		return nil
	}
	return &v.revision
}

// ErrNoImport is in the error of a tracker that cannot restore.
var ErrNoImport = errors.New("has no Import method, so it cannot be restored")

// CanRestore returns an error if some root has no way back into the game.
func (v *Values) CanRestore() error {
	for _, root := range v.roots {
		if root.Export != nil && root.Import == nil {
			return fault.Invalid.Errorf("the exporter of %s %w", root.Name, ErrNoImport)
		}
	}
	return nil
}

// Import hands the restored values of exporters back to the game.
func (v *Values) Import() error {
	for _, root := range v.roots {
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
func (v *Values) Exported() (names []string) {
	for _, root := range v.roots {
		if root.Export != nil {
			names = append(names, root.Name)
		}
	}
	return names
}

func (v *Values) HasExporters() bool {
	return slices.ContainsFunc(v.roots, func(root Root) bool { return root.Export != nil })
}
