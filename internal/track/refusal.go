package track

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/state/graph"
)

// A Refusal is a field that cannot be tracked.
type Refusal struct {
	// Path names one such field, and Type is that of the value which is at fault.
	Path, Type string

	// why completes a sentence that starts with the path. If there is a better way
	// than to export the value or leave it out, repair says so.
	why, repair string

	goType reflect.Type

	// owners are the named structs on the path, from the outermost.
	owners []owner
}

// An owner is a struct, with the field that a path takes.
type owner struct {
	*shape
	field field
}

func (o owner) String() string { return bareName(o.goType) + "." + o.field.name }

// innermost returns the index of the last owner that is not of the standard library, or -1.
func (r Refusal) innermost() int {
	for i, o := range slices.Backward(r.owners) {
		if !isStandard(o.goType) {
			return i
		}
	}
	return -1
}

// Field names the refused field as Type.Field, or by its path if no named struct holds it.
func (r Refusal) Field() string {
	if i := r.innermost(); i >= 0 {
		return r.owners[i].String()
	}
	return r.Path
}

// Advice returns the rule that best leaves the field out. It is zero if only a tag can.
//
// A handle usually lies deep in a texture or a sound, and the game has no use for
// the rest of those either. So the advice climbs to where the path leaves the game.
func (r Refusal) Advice() Rule {
	i := r.innermost()
	for j, o := range r.owners {
		if library := platform.MediaLibrary(o.goType.PkgPath()); library != "" && j <= i {
			return Rule{Verb: SkipPackage, Text: library + "/..."}
		}
	}
	if i < 0 {
		return Rule{}
	}
	// The first owner is the tracked value, and to skip a field of that may well skip the game.
	for r.repair == "" && i > 0 && !r.owners[i-1].field.shape.leadsToInterface() &&
		(r.owners[i].holdsOnlyRefusals(shapeSet{}) || (i > 1 && r.isResource(i))) {
		i--
	}
	return Rule{Verb: Skip, Text: r.owners[i].String()}
}

// Reason says why the field is refused, with the owners on the way to it.
func (r Refusal) Reason() string {
	var names []string
	for _, o := range r.owners[:r.innermost()+1] {
		names = append(names, o.String())
	}
	const shown = 4
	return strings.Join(names[max(len(names)-shown, 0):], " > ") + ", " + r.why
}

// leadsToInterface reports whether a shape is an interface, or a reference or a list that leads to one.
func (s *shape) leadsToInterface() bool {
	for range 15 {
		switch {
		case s.mapType != nil:
			s = s.fields[1].shape
		case s.elem != nil:
			s = s.elem
		}
	}
	return s.image.Kind == graph.Interface
}

// holdsOnlyRefusals reports whether to skip a shape loses nothing that could be tracked.
func (s *shape) holdsOnlyRefusals(seen shapeSet) bool {
	if s.refusal != "" || seen[s] {
		return true
	}
	seen[s] = true
	if s.elem != nil {
		return s.elem.holdsOnlyRefusals(seen)
	}
	return s.image.Kind == graph.Struct && !slices.ContainsFunc(s.fields, func(f field) bool { return !f.shape.holdsOnlyRefusals(seen) })
}

// isResource reports whether an owner is of another package than the game, which has the
// first two, and leads to nothing outside that package but the standard library.
func (r Refusal) isResource(i int) bool {
	home := r.owners[i].goType.PkgPath()
	if home == "main" || home == r.owners[0].goType.PkgPath() || home == r.owners[1].goType.PkgPath() {
		return false
	}
	seen := shapeSet{}
	var staysHome func(*shape) bool
	staysHome = func(s *shape) bool {
		switch path := s.goType.PkgPath(); {
		case seen[s] || isStandard(s.goType):
			return true
		case s.image.Kind == graph.Interface || (path != "" && path != home):
			return false
		}
		seen[s] = true
		return (s.elem == nil || staysHome(s.elem)) && !slices.ContainsFunc(s.fields, func(f field) bool { return !staysHome(f.shape) })
	}
	return staysHome(r.owners[i].shape)
}

// Refusals is the error for values that cannot be tracked.
type Refusals []Refusal

func (all Refusals) Unwrap() error { return fault.Invalid }

func (all Refusals) Error() string {
	var facts, options []string
	for _, r := range all {
		fact := r.Path + ", " + r.why
		if r.repair != "" && len(all) > 1 {
			fact += " (" + r.repair + ")"
		}
		facts = append(facts, fact)
		option := `the tag laige:"-"`
		if rule := r.Advice(); rule != (Rule{}) {
			option = rule.String()
		}
		if !slices.Contains(options, option) {
			options = append(options, option)
		}
	}
	remedy := "if it holds state, export that with sim.TrackVia, and if not, leave it out"
	switch {
	case len(all) > 1:
		remedy = "export those that hold state with sim.TrackVia, and leave the others out"
	case all[0].repair != "":
		remedy = all[0].repair + ", or leave it out"
	}
	return fmt.Sprintf("%v: cannot track %s; %s with %s", fault.Invalid, strings.Join(facts, "; nor "), remedy, strings.Join(options, ", "))
}

// refuse fails the scan for the reference that first led to a span.
func (sc *scanner) refuse(index int32, why, repair string) {
	sp := &sc.spans[index]
	sc.refuseSlot(sp.parent, sp.slot, why, repair)
}

// refuseSlot fails the scan for the value at an address within a span.
func (sc *scanner) refuseSlot(index int32, slot unsafe.Pointer, why, repair string) {
	r := Refusal{Path: sc.pathTo(index, slot), Type: "unknown", why: why, repair: repair, owners: sc.ownersOf(index, slot)}
	if len(r.owners) > 0 {
		r.Type = r.owners[len(r.owners)-1].field.shape.image.Name
	}
	sc.fail(Refusals{r})
}

// ownersOf returns the named structs on the path to an address within a span.
func (sc *scanner) ownersOf(index int32, slot unsafe.Pointer) (owners []owner) {
	// A linked list would have as many as it has nodes.
	const maxOwners = 64
	for ; index != 0 && len(owners) < maxOwners; index, slot = sc.spans[index].parent, sc.spans[index].slot {
		var within []owner
		s, offset := sc.spans[index].shape, int(uintptr(slot)-sc.spans[index].address())
		for offset >= 0 && s.size.memory > 0 {
			s = s.innermost()
			offset %= s.size.memory
			f, ok := s.fieldAt(offset, inMemory)
			if !ok {
				break
			}
			if s.isNamed() {
				within = append(within, owner{s, f})
			}
			s, offset = f.shape, offset-f.offset.memory
		}
		owners = append(within, owners...)
	}
	return owners
}

// withAdvice makes a tracker that leaves out what cannot be tracked, and returns
// what that is. Its options then have the rules that do so.
func withAdvice(plan Plan) (t *Tracker, all Refusals, err error) {
	for {
		t, err = start(plan)
		refusals, ok := errors.AsType[Refusals](err)
		if !ok {
			return t, all, err
		}
		before := len(plan.Rules)
		for _, r := range refusals {
			if !slices.ContainsFunc(all, func(other Refusal) bool { return other.Field() == r.Field() }) {
				all = append(all, r)
			}
			if rule := r.Advice(); rule != (Rule{}) && !slices.Contains(plan.Rules, rule) {
				plan.Rules = append(slices.Clip(plan.Rules), rule)
			}
		}
		if len(plan.Rules) == before {
			return nil, all, err
		}
	}
}
