package scan

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// An image knows a type by its name and its layout. Two Go types can share both,
// if they are declared in different functions, or in two packages of one name. If an
// interface may hold either, the two states would have one checksum, so the second
// type to turn up is refused.

// typeNames holds the types that interfaces have held in the worlds of one game,
// by name. Two worlds may each hold only one of a pair, so they share it.
type typeNames struct {
	mu     sync.Mutex
	byName map[string][]*shape.Shape

	Variables metVariables
}

// A gameKey tells games apart. Tests often give many games one name, so it has
// the first tracked value's shape as well.
type gameKey struct {
	name string
	root *shape.Shape
}

// games maps each gameKey to its typeNames.
var games sync.Map

func typeNamesOf(game string, rootList *shape.Shape) *typeNames {
	names, _ := games.LoadOrStore(gameKey{game, rootList.Fields[0].Shape}, &typeNames{byName: map[string][]*shape.Shape{}})
	return names.(*typeNames)
}

// add takes in a type that the interface at a path holds, unless an image would mistake it for another.
func (n *typeNames) add(s *shape.Shape, path string) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, other := range n.byName[s.Image.Name] {
		if other == s {
			return nil
		}
		if (shape.Binding{}).Bind(other.Image, s, path) == nil {
			return fault.Invalid.Errorf("cannot track %s: the types %s and %s are both called %s and have the same fields, so no checksum or save can tell them apart; rename one, or a type in its brackets",
				path, fullName(other.GoType), fullName(s.GoType), s.Image.Name)
		}
	}
	n.byName[s.Image.Name] = append(n.byName[s.Image.Name], s)
	return nil
}

// fullName names a type with the path of its package.
func fullName(t reflect.Type) string {
	switch {
	case t.Name() != "":
		return t.PkgPath() + "." + t.Name()
	case t.Kind() == reflect.Pointer:
		return "*" + fullName(t.Elem())
	}
	return t.String()
}

// BindBoxed binds a type that an interface holds. A save has only its name and
// its layout, so it must be one that the game has declared or the process has met.
func (sc *scanner) BindBoxed(bound shape.Binding, saved *graph.Type, path string) error {
	err := fault.Invalid.Errorf("%s holds a %s, a type that this program has not met yet; list a value of it in sim.Types", path, saved.Name)
	for _, shapes := range [][]*shape.Shape{slices.Collect(maps.Values(sc.Boxed)), sc.planner.AllBoxed()} {
		var fitting []*shape.Shape
		for _, s := range shapes {
			// An older save has the arguments of a generic type without their packages.
			if shape.TypeName(s.GoType) == saved.Name {
				s = sc.planner.Plan(s.GoType)
			}
			if s.Image.Name != saved.Name {
				continue
			}
			if misfit := maps.Clone(bound).Bind(saved, s, path); misfit != nil {
				err = misfit
			} else {
				fitting = append(fitting, s)
			}
		}
		if len(fitting) > 1 {
			return fault.Invalid.Errorf("%s holds a %s, and several types have that name and layout; rename one", path, saved.Name)
		}
		if len(fitting) == 1 {
			if _, err := sc.declare(fitting[0].GoType, path, nil); err != nil {
				return err
			}
			return bound.Bind(saved, fitting[0], path)
		}
	}
	return err
}
