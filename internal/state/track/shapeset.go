package track

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
)

// A shapeSet holds the shapes that a tracker's values can have, as far as is known.
type shapeSet map[*shape]bool

// add takes in a shape and all that it leads to. If one of them cannot be
// tracked, it takes in none, and the error calls the first by the given path.
func (known shapeSet) add(first *shape, path string) error {
	type visit struct {
		shape *shape
		path  string
		// owners are the named structs on the path, each with the field that it takes.
		owners []owner
	}
	found := shapeSet{}
	for queue := []visit{{shape: first, path: path}}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		s := v.shape
		if known[s] || found[s] {
			continue
		}
		found[s] = true
		if s.refusal != "" {
			return fault.Invalid.Errorf("cannot track %s, which %s; %s", v.path, s.refusal, remedy(v.owners))
		}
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
			if s.goType != nil && s.goType.Name() != "" {
				next.owners = append(slices.Clip(v.owners), owner{s.goType, f.name})
			}
			queue = append(queue, next)
		}
	}
	for s := range found {
		known[s] = true
	}
	return nil
}

type owner struct {
	goType reflect.Type
	field  string
}

// remedy names the innermost field that is the game's or a library's.
func remedy(owners []owner) string {
	how := `the tag laige:"-"`
	for _, o := range owners {
		if !isStandard(o.goType) {
			how = fmt.Sprintf("sim.Skip(%q)", bareName(o.goType)+"."+o.field)
		}
	}
	return "if it holds state, export that with sim.TrackVia, and if not, leave it out with " + how
}

// checkSkip reports a skip that leaves nothing out, which is likely a slip.
func (known shapeSet) checkSkip(skip string) error {
	owner := skip[:max(strings.LastIndex(skip, "."), 0)]
	var fields []string
	for s := range known {
		if slices.Contains(s.skips, skip) {
			return nil
		}
		if owner != "" && s.goType != nil && (bareName(s.goType) == owner || s.goType.String() == owner) {
			for _, f := range s.fields {
				fields = append(fields, f.name)
			}
		}
	}
	if len(fields) > 0 {
		slices.Sort(fields)
		return fault.Invalid.Errorf("sim.Skip(%q) names nothing; the fields of %s are %s", skip, owner, strings.Join(slices.Compact(fields), ", "))
	}
	return fault.Invalid.Errorf("sim.Skip(%q) names nothing; write Type.Field for a struct that a tracked value holds, "+
		"and if only an interface will hold it later, list it in sim.Types", skip)
}
