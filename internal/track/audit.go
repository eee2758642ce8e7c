package track

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/state/graph"
)

// An Audit follows tracked values as a tracker does, but goes on past whatever
// cannot be tracked, and notes what a game's author should know.
type Audit struct {
	// Refusals has one for each field that cannot be tracked.
	Refusals Refusals

	// Media has a rule for each library of graphics or sound whose objects were tracked.
	// Other goroutines write those, so the audit goes on without them.
	Media []Rule

	// Functions names, as Type.Field, those that were set or changed after Setup.
	Functions []string

	// Start is the image that Setup left, and Changed marks those of its blocks that have changed since.
	Start   graph.Image
	Changed []bool

	// First is the tracker that was made when Setup ended. Latest also leaves out what was refused later.
	First, Latest *Tracker

	plan  Plan
	start Snapshot
	types map[reflect.Type]bool

	// later is false for the objects of Setup, and true for others that were noted.
	later map[unsafe.Pointer]bool
}

// NewAudit starts an audit when Setup has ended. After an error, only its Refusals are of use.
func NewAudit(plan Plan) (*Audit, error) {
	a := &Audit{plan: plan, types: map[reflect.Type]bool{}}
	if err := a.restart(); err != nil {
		return a, err
	}
	a.First = a.Latest
	a.First.Snapshot(&a.start)
	a.Start = a.start.Image
	a.Changed = make([]bool, len(a.First.scanner.blocks))
	return a, nil
}

func (a *Audit) restart() error {
	t, refusals, err := withAdvice(a.plan)
	a.Refusals = append(a.Refusals, refusals...)
	if err != nil {
		return err
	}
	a.Latest, a.plan.Rules = t, t.rules
	if a.skipMedia() {
		return a.restart()
	}
	return nil
}

// skipMedia adds rules for the media libraries that the latest tracker has met, and reports whether there are any.
func (a *Audit) skipMedia() bool {
	var found []Rule
	for s := range a.Latest.scanner.known {
		if !s.isNamed() || s.goType.Kind() != reflect.Struct {
			continue
		}
		library := platform.MediaLibrary(s.goType.PkgPath())
		if rule := (Rule{Verb: SkipPackage, Text: library + "/..."}); library != "" && !slices.Contains(found, rule) && !slices.Contains(a.plan.Rules, rule) {
			found = append(found, rule)
		}
	}
	slices.SortFunc(found, func(a, b Rule) int { return strings.Compare(a.Text, b.Text) })
	a.Media, a.plan.Rules = append(a.Media, found...), slices.Concat(a.plan.Rules, found)
	return found != nil
}

// Look takes in the values as they are now, and returns their image.
func (a *Audit) Look() (*graph.Image, error) {
	known := len(a.Latest.scanner.known)
	image, err := a.Latest.Peek()
	if err != nil || (len(a.Latest.scanner.known) > known && a.skipMedia()) {
		if err := a.restart(); err != nil {
			return nil, err
		}
		image = &a.Latest.scanner.image
	}
	for goType := range a.Latest.scanner.boxed {
		a.types[goType] = true
	}
	a.noteFunctions()
	var scratch arena
	for i := range a.start.blocks {
		if b := &a.start.blocks[i]; !a.Changed[b.index] && b.hasChanged(&scratch) {
			a.Changed[b.index] = true
		}
	}
	return image, nil
}

func (b *savedBlock) hasChanged(scratch *arena) bool {
	if b.shape.mapType == nil {
		return !b.same(b.identity, b.saved)
	}
	m := b.shape.mapAt(&b.identity)
	return m.Len() != b.count || !new(hasher).sameEntries(b.run, b.saved, scratch.copyEntries(b.run, m))
}

func (a *Audit) noteFunctions() {
	sc, setup := &a.Latest.scanner, a.First.setup
	sc.eachHint(func(sp *span, o *op, slot unsafe.Pointer) {
		if o.kind != opFunction {
			return
		}
		i, isSetupSlot := setup.functionAt[slot]
		if (isSetupSlot && !setup.functions[i].hasChanged()) || (!isSetupSlot && setup.hintFor(o.shape, slot) != laterFunction) {
			return
		}
		if kind := sc.functionKind(sp, slot); !slices.Contains(a.Functions, kind) {
			a.Functions = append(a.Functions, kind)
		}
	})
}

// functionKind names the function at an address by the innermost named struct that leads to it.
func (sc *scanner) functionKind(sp *span, slot unsafe.Pointer) string {
	offset := int(uintptr(slot)-sp.address()) % sp.shape.size.memory
	path, kind := pathInType(sp.shape.goType, offset, sp.shape.mapType != nil)
	if path != "" && !strings.HasPrefix(kind, ".") {
		return kind
	}
	return Refusal{Path: sc.pathTo(sp.parent, sp.slot) + path, owners: sc.ownersOf(sp.parent, sp.slot)}.Field()
}

// Rules returns the game's own rules, and then those that the audit has added.
func (a *Audit) Rules() []Rule { return a.plan.Rules }

// Undeclared returns the types that interfaces have held, and that a new process would not know.
func (a *Audit) Undeclared() (names []string) {
	for goType := range a.types {
		if a.First.atStart[goType] == nil && !slices.Contains(builtins, goType) && typeRules(a.plan.Rules, goType) == nil {
			names = append(names, typeName(goType))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
