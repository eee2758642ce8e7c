package scan

import (
	"maps"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A shapeSet holds the shapes that a tracker's values can have, as far as is known.
type shapeSet map[*shape.Shape]bool

// add takes in a shape and all that it leads to. If some cannot be tracked, it takes
// in none, and its error names them by the path and the owners that lead to the first.
func (known shapeSet) add(first *shape.Shape, path string, owners []owner) error {
	type visit struct {
		shape  *shape.Shape
		path   string
		owners []owner
	}
	found := shapeSet{}
	var refusals Refusals
	for queue := []visit{{first, path, owners}}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		s := v.shape
		if s.Refusal != "" {
			refusals = append(refusals, Refusal{Path: v.path, Type: s.Image.Name, why: "which " + s.Refusal, goType: s.GoType, owners: v.owners})
			continue
		}
		if known[s] || found[s] {
			continue
		}
		found[s] = true
		switch {
		case s.Image.Kind == graph.Pointer:
			queue = append(queue, visit{s.Elem, v.path, v.owners})
		case s.Elem != nil:
			queue = append(queue, visit{s.Elem, v.path + "[...]", v.owners})
		}
		for _, f := range s.Fields {
			next := visit{f.Shape, v.path, v.owners}
			if s.MapType == nil {
				next.path = strings.TrimPrefix(v.path+"."+f.Name, ".")
			}
			if s.IsNamed() {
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

// uses reports whether a rule applies to one of the shapes.
func (known shapeSet) uses(r shape.Rule) bool {
	for s := range known {
		if slices.Contains(s.Rules, r) {
			return true
		}
	}
	return false
}

// checkSpelling reports a rule that names a known type, but none of its fields. A
// type that is not known may yet turn up in an interface.
func (known shapeSet) checkSpelling(r shape.Rule) error {
	if (r.Verb != shape.Skip && r.Verb != shape.Const) || known.uses(r) {
		return nil
	}
	typeName, _, hasDot := shape.CutLast(r.Text, ".")
	if !hasDot {
		return fault.Invalid.Errorf("%v names nothing; write Type.Field", r)
	}
	var names []string
	for s := range known {
		if s.IsNamed() && (shape.BareName(s.GoType) == typeName || shape.QualifiedName(s.GoType) == typeName) {
			for _, f := range s.Fields {
				names = append(names, f.Name)
			}
		}
	}
	if names == nil {
		return nil
	}
	slices.Sort(names)
	return fault.Invalid.Errorf("%v names nothing; the fields of %s are %s", r, typeName, strings.Join(slices.Compact(names), ", "))
}
