package scan

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A Refusal is a field that cannot be tracked.
type Refusal struct {
	// Path names one such field, and Type names the type of the value which is at fault.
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
	*shape.Shape
	field shape.Field
}

func (o owner) String() string { return shape.BareName(o.GoType) + "." + o.field.Name }

// innermost returns the index of the last owner that is not of the standard library, or -1.
func (r Refusal) innermost() int {
	for i, o := range slices.Backward(r.owners) {
		if !shape.IsStandard(o.GoType) {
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
func (r Refusal) Advice() shape.Rule {
	rule, _ := r.advice()
	return rule
}

// Package returns the path of the package whose field the advice skips, or "" if it skips none.
func (r Refusal) Package() string {
	_, path := r.advice()
	return path
}

func (r Refusal) advice() (rule shape.Rule, path string) {
	i := r.innermost()
	for j, o := range r.owners {
		if library := platform.MediaLibrary(o.GoType.PkgPath()); library != "" && j <= i {
			return shape.Rule{Verb: shape.SkipPackage, Text: library + "/..."}, ""
		}
	}
	if i < 0 {
		return shape.Rule{}, ""
	}
	// The first owner is the tracked value, and to skip a field of that may well skip the game.
	for r.repair == "" && i > 0 && !r.owners[i-1].field.Shape.LeadsToInterface() &&
		(r.owners[i].HoldsOnlyRefusals(map[*shape.Shape]bool{}) || (i > 1 && r.isResource(i))) {
		i--
	}
	return shape.Rule{Verb: shape.Skip, Text: r.owners[i].String()}, r.owners[i].GoType.PkgPath()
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

// isResource reports whether an owner is of another package than the game, which has the
// first two, and leads to nothing outside that package but the standard library.
func (r Refusal) isResource(i int) bool {
	home := r.owners[i].GoType.PkgPath()
	if home == "main" || home == r.owners[0].GoType.PkgPath() || home == r.owners[1].GoType.PkgPath() {
		return false
	}
	seen := map[*shape.Shape]bool{}
	var staysHome func(*shape.Shape) bool
	staysHome = func(s *shape.Shape) bool {
		switch path := s.GoType.PkgPath(); {
		case seen[s] || shape.IsStandard(s.GoType):
			return true
		case s.Image.Kind == graph.Interface || (path != "" && path != home):
			return false
		}
		seen[s] = true
		return (s.Elem == nil || staysHome(s.Elem)) && !slices.ContainsFunc(s.Fields, func(f shape.Field) bool { return !staysHome(f.Shape) })
	}
	return staysHome(r.owners[i].Shape)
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
		if rule := r.Advice(); rule != (shape.Rule{}) {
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
	sp := &sc.Spans[index]
	sc.refuseSlot(sp.Parent, sp.slot, why, repair)
}

// refuseSlot fails the scan for the value at an address within a span.
func (sc *scanner) refuseSlot(index int32, slot unsafe.Pointer, why, repair string) {
	r := Refusal{Path: sc.pathTo(index, slot), Type: "unknown", why: why, repair: repair, owners: sc.ownersOf(index, slot)}
	if len(r.owners) > 0 {
		r.Type = r.owners[len(r.owners)-1].field.Shape.Image.Name
	}
	sc.Fail(Refusals{r})
}

// ownersOf returns the named structs on the path to an address within a span.
func (sc *scanner) ownersOf(index int32, slot unsafe.Pointer) (owners []owner) {
	// A linked list would have as many as it has nodes.
	const maxOwners = 64
	for ; index != 0 && len(owners) < maxOwners; index, slot = sc.Spans[index].Parent, sc.Spans[index].slot {
		var within []owner
		s, offset := sc.Spans[index].Shape, int(uintptr(slot)-sc.Spans[index].address())
		for offset >= 0 && s.Size.Memory > 0 {
			s = s.Innermost()
			offset %= s.Size.Memory
			f, ok := s.FieldAt(offset, shape.InMemory)
			if !ok {
				break
			}
			if s.IsNamed() {
				within = append(within, owner{s, f})
			}
			s, offset = f.Shape, offset-f.Offset.Memory
		}
		owners = append(within, owners...)
	}
	return owners
}
