package track

import (
	"fmt"
	"maps"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
)

// A binding gives the types of an image their shapes in this program.
type binding map[*graph.Type]*shape

// bind binds a type and all that it leads to. If one differs from its shape, it
// binds none, and the error calls the first by the given path.
func (bound binding) bind(first *graph.Type, s *shape, path string) error {
	type pair struct {
		saved *graph.Type
		shape *shape
		path  string
	}
	found := binding{}
	for queue := []pair{{first, s, path}}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if bound[p.saved] == p.shape || found[p.saved] == p.shape {
			continue
		}
		difference := typeDifference(p.saved, p.shape.image)
		if difference == "" && (bound[p.saved] != nil || found[p.saved] != nil) {
			difference = "has a type that the save takes for another of the same name"
		}
		if difference != "" {
			return fault.Invalid.Errorf("the save does not fit: %s %s; load it with the build that made it", p.path, difference)
		}
		found[p.saved] = p.shape
		switch {
		case p.saved.Kind == graph.Pointer:
			queue = append(queue, pair{p.saved.Elem, p.shape.elem, p.path})
		case p.saved.Elem != nil:
			queue = append(queue, pair{p.saved.Elem, p.shape.elem, p.path + "[...]"})
		}
		for i, f := range p.shape.fields {
			next := pair{p.saved.Fields[i].Type, f.shape, p.path + "." + f.name}
			if p.shape.goType == nil {
				next.path = f.name
			}
			queue = append(queue, next)
		}
	}
	maps.Copy(bound, found)
	return nil
}

// typeDifference says how two types differ, not counting the types of their parts.
func typeDifference(saved, own *graph.Type) string {
	if saved.Name != own.Name {
		return fmt.Sprintf("is a %s in the save and a %s in this game", saved.Name, own.Name)
	}
	if saved.Kind != own.Kind || saved.Number != own.Number || saved.Len != own.Len {
		return fmt.Sprintf("is a %s in both, but the save declares that type otherwise", own.Name)
	}
	if slices.EqualFunc(saved.Fields, own.Fields, func(a, b graph.Field) bool { return a.Name == b.Name }) {
		return ""
	}
	if name, ok := onlyIn(saved, own); ok {
		return "has the field " + name + " only in the save"
	}
	if name, ok := onlyIn(own, saved); ok {
		return "has the field " + name + " only in this game"
	}
	return "has its fields in another order in the save"
}

// onlyIn returns the first field of a that b lacks.
func onlyIn(a, b *graph.Type) (name string, ok bool) {
	for _, f := range a.Fields {
		if !slices.ContainsFunc(b.Fields, func(g graph.Field) bool { return g.Name == f.Name }) {
			return f.Name, true
		}
	}
	return "", false
}

// bindBoxed binds a type that an interface holds. A save has only its name and
// its layout, so it must be one that the game has declared or the process has met.
func (sc *scanner) bindBoxed(bound binding, saved *graph.Type, path string) error {
	err := fault.Invalid.Errorf("%s holds a %s, a type that this program has not met yet; list a value of it in sim.Types", path, saved.Name)
	for _, shapes := range [][]*shape{slices.Collect(maps.Values(sc.boxed)), sc.planner.allBoxed()} {
		var fitting []*shape
		for _, s := range shapes {
			// An older save has the arguments of a generic type without their packages.
			if typeName(s.goType) == saved.Name {
				s = sc.planner.plan(s.goType)
			}
			if s.image.Name != saved.Name {
				continue
			}
			if misfit := maps.Clone(bound).bind(saved, s, path); misfit != nil {
				err = misfit
			} else {
				fitting = append(fitting, s)
			}
		}
		if len(fitting) > 1 {
			return fault.Invalid.Errorf("%s holds a %s, and several types have that name and layout; rename one", path, saved.Name)
		}
		if len(fitting) == 1 {
			if _, err := sc.declare(fitting[0].goType, path, nil); err != nil {
				return err
			}
			return bound.bind(saved, fitting[0], path)
		}
	}
	return err
}
