package track

import (
	"maps"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
)

// A shapeSet holds the shapes that a tracker's values can have, as far as is known.
type shapeSet map[*shape]bool

// add takes in a shape and all that it leads to. If some cannot be tracked, it takes
// in none, and its error names them by the path and the owners that lead to the first.
func (known shapeSet) add(first *shape, path string, owners []owner) error {
	type visit struct {
		shape  *shape
		path   string
		owners []owner
	}
	found := shapeSet{}
	var refusals Refusals
	for queue := []visit{{first, path, owners}}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		s := v.shape
		if s.refusal != "" {
			refusals = append(refusals, Refusal{Path: v.path, Type: s.image.Name, why: "which " + s.refusal, goType: s.goType, owners: v.owners})
			continue
		}
		if known[s] || found[s] {
			continue
		}
		found[s] = true
		switch {
		case s.image.Kind == graph.Pointer:
			queue = append(queue, visit{s.elem, v.path, v.owners})
		case s.elem != nil:
			queue = append(queue, visit{s.elem, v.path + "[...]", v.owners})
		}
		for _, f := range s.fields {
			next := visit{f.shape, v.path, v.owners}
			if s.mapType == nil {
				next.path = strings.TrimPrefix(v.path+"."+f.name, ".")
			}
			if s.isNamed() {
				next.owners = append(slices.Clip(v.owners), owner{s, f})
			}
			queue = append(queue, next)
		}
	}
	if refusals != nil {
		return refusals
	}
	maps.Copy(known, found)
	return nil
}

func (s *shape) isNamed() bool { return s.goType != nil && s.goType.Name() != "" }

// uses reports whether a rule applies to one of the shapes.
func (known shapeSet) uses(r Rule) bool {
	for s := range known {
		if slices.Contains(s.rules, r) {
			return true
		}
	}
	return false
}

// checkSpelling reports a rule that names a known type, but none of its fields. A
// type that is not known may yet turn up in an interface.
func (known shapeSet) checkSpelling(r Rule) error {
	if (r.Verb != Skip && r.Verb != Const) || known.uses(r) {
		return nil
	}
	typeName, _, hasDot := cutLast(r.Text, ".")
	if !hasDot {
		return fault.Invalid.Errorf("%v names nothing; write Type.Field", r)
	}
	var names []string
	for s := range known {
		if s.isNamed() && (bareName(s.goType) == typeName || qualifiedName(s.goType) == typeName) {
			for _, f := range s.fields {
				names = append(names, f.name)
			}
		}
	}
	if names == nil {
		return nil
	}
	slices.Sort(names)
	return fault.Invalid.Errorf("%v names nothing; the fields of %s are %s", r, typeName, strings.Join(slices.Compact(names), ", "))
}

func cutLast(s, separator string) (before, after string, found bool) {
	i := strings.LastIndex(s, separator)
	if i < 0 {
		return s, "", false
	}
	return s[:i], s[i+len(separator):], true
}
