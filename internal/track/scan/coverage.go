package scan

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/track/linked"
	"github.com/laige-go/laige/internal/track/shape"
)

// This file says what a tracker does not cover, so that no report passes for more than it is.

// typesByName has the types of this program, by their names in an image.
var typesByName = sync.OnceValue(func() map[string][]reflect.Type {
	byName := map[string][]reflect.Type{}
	for _, t := range linked.Types() {
		byName[shape.TypeName(t)] = append(byName[shape.TypeName(t)], t)
	}
	return byName
})

// AppendLaterFunctions adds to a list the fields, as Type.Field, whose functions have changed since the Setup of first.
func (v *Values) AppendLaterFunctions(kinds []string, first *Values) []string {
	v.EachHint(func(sp *Span, o *shape.Op, slot unsafe.Pointer) {
		if o.Kind != shape.OpFunction {
			return
		}
		i, isSetupSlot := first.Setup.functionAt[slot]
		if (isSetupSlot && !first.Setup.Functions[i].HasChanged()) || (!isSetupSlot && first.Setup.hintFor(o.Shape, slot) != laterFunction) {
			return
		}
		// A row of a package's table is not new just because play has come to point to it.
		if !isSetupSlot && first.IsVariable(Object{sp.Run, sp.Identity}) {
			return
		}
		if kind := v.functionKind(sp, slot); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	})
	return kinds
}

// MediaRules returns a rule for each library of graphics or sound whose objects are tracked.
func (v *Values) MediaRules() []shape.Rule {
	var found []shape.Rule
	for s := range v.Known {
		if !s.IsNamed() || s.GoType.Kind() != reflect.Struct {
			continue
		}
		library := platform.MediaLibrary(s.GoType.PkgPath())
		if rule := (shape.Rule{Verb: shape.SkipPackage, Text: library + "/..."}); library != "" && !slices.Contains(found, rule) && !slices.Contains(v.rules, rule) {
			found = append(found, rule)
		}
	}
	slices.SortFunc(found, func(a, b shape.Rule) int { return strings.Compare(a.Text, b.Text) })
	return found
}

// functionKind names the function at an address by the innermost named struct that leads to it.
func (sc *scanner) functionKind(sp *Span, slot unsafe.Pointer) string {
	offset := int(uintptr(slot)-sp.address()) % sp.Shape.Size.Memory
	path, kind := shape.PathInType(sp.Shape.GoType, offset, sp.Shape.MapType != nil)
	if path != "" && !strings.HasPrefix(kind, ".") {
		return kind
	}
	return Refusal{Path: sc.pathTo(sp.Parent, sp.slot) + path, owners: sc.ownersOf(sp.Parent, sp.slot)}.Field()
}

// Undeclared names the types that interfaces have held since the start, and that
// a new process would not know.
func (v *Values) Undeclared() (names []string) {
	for goType, s := range v.Boxed {
		if v.AtStart[goType] == nil && !slices.Contains(Builtins, goType) {
			names = append(names, s.Image.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Rules returns those that the tracker was made with.
func (v *Values) Rules() []shape.Rule { return v.rules }

// members has the fields of this program's types, as Type.Field.
var members = sync.OnceValue(linked.Members)

// UnusedRules returns the rules that may be misspelt, as Go code. Those have applied to nothing
// so far, and name nothing that this program is known to have.
func (v *Values) UnusedRules() (unused []string) {
	for _, r := range v.rules {
		isKnown := typesByName()[r.Text] != nil
		if r.Verb != shape.TypeNames {
			isKnown = v.Known.uses(r) || slices.Contains(members(), r.Text)
		}
		if !isKnown {
			unused = append(unused, r.String())
		}
	}
	return unused
}

// LeftOut says in words what rules and tags have left out so far, or returns "".
func (v *Values) LeftOut() string {
	var fields, types int
	for s := range v.Known {
		fields += s.SkippedFields
		if s.Skipped {
			types++
		}
	}
	var parts []string
	if fields > 0 {
		parts = append(parts, text.Plural(fields, "skipped field"))
	}
	if types > 0 {
		parts = append(parts, text.Plural(types, "skipped type")+" in interfaces")
	}
	if size := v.ConstSize(); size > 0 {
		parts = append(parts, "any change to "+text.Plural(size, "constant byte"))
	}
	return strings.Join(parts, ", ")
}

// SkippedCallbacks names the fields that rules leave out, and that hold functions.
func (v *Values) SkippedCallbacks() (names []string) {
	for s := range v.Known {
		names = append(names, s.SkippedCallbacks...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// CountTypesOutside counts the structs that the values may hold, without those of one package and of the standard library.
func (v *Values) CountTypesOutside(path string) (count int) {
	for s := range v.Known {
		if s.IsNamed() && len(s.Fields) > 0 && !strings.HasPrefix(s.GoType.PkgPath()+"/", path+"/") && !shape.IsStandard(s.GoType) {
			count++
		}
	}
	return count
}

// PackageOf returns the path of the package whose type has a field, which is written Type.Field, or "" if none is known.
func (v *Values) PackageOf(field string) (path string) {
	name, _, _ := strings.Cut(field, ".")
	for s := range v.Known {
		if s.IsNamed() && shape.BareName(s.GoType) == name && (path == "" || s.GoType.PkgPath() < path) {
			path = s.GoType.PkgPath()
		}
	}
	return path
}
