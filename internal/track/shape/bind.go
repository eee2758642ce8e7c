package shape

import (
	"fmt"
	"maps"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
)

// A Binding gives the types of an image their shapes in this program.
type Binding map[*graph.Type]*Shape

// Bind binds a type and all that it leads to. If one differs from its shape, it
// binds none, and the error calls the first by the given path.
func (bound Binding) Bind(first *graph.Type, s *Shape, path string) error {
	type pair struct {
		saved *graph.Type
		shape *Shape
		path  string
	}
	found := Binding{}
	for queue := []pair{{first, s, path}}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if bound[p.saved] == p.shape || found[p.saved] == p.shape {
			continue
		}
		difference := typeDifference(p.saved, p.shape.Image)
		if difference == "" && (bound[p.saved] != nil || found[p.saved] != nil) {
			difference = "has a type that the save takes for another of the same name"
		}
		if difference != "" {
			return fault.Invalid.Errorf("the save does not fit: %s %s; load it with the build that made it", p.path, difference)
		}
		found[p.saved] = p.shape
		switch {
		case p.saved.Kind == graph.Pointer:
			queue = append(queue, pair{p.saved.Elem, p.shape.Elem, p.path})
		case p.saved.Elem != nil:
			queue = append(queue, pair{p.saved.Elem, p.shape.Elem, p.path + "[...]"})
		}
		for i, f := range p.shape.Fields {
			next := pair{p.saved.Fields[i].Type, f.Shape, p.path + "." + f.Name}
			if p.shape.GoType == nil {
				next.path = f.Name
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
