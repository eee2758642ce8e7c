package track

import (
	"reflect"
	"sync"

	"github.com/laige-go/laige/internal/base/fault"
)

// An image knows a type by its name and its layout. Two Go types can share both,
// if they are declared in different functions, or in two packages of one name. If an
// interface may hold either, the two states would have one checksum, so the second
// type to turn up is refused.

// typeNames holds the types that interfaces have held in the worlds of one game,
// by name. Two worlds may each hold only one of a pair, so they share it.
type typeNames struct {
	mu     sync.Mutex
	byName map[string][]*shape

	variables metVariables
}

// A gameKey tells games apart. Tests often give many games one name, so it has
// the first tracked value's shape as well.
type gameKey struct {
	name string
	root *shape
}

// games maps each gameKey to its typeNames.
var games sync.Map

func typeNamesOf(game string, rootList *shape) *typeNames {
	names, _ := games.LoadOrStore(gameKey{game, rootList.fields[0].shape}, &typeNames{byName: map[string][]*shape{}})
	return names.(*typeNames)
}

// add takes in a type that the interface at a path holds, unless an image would mistake it for another.
func (n *typeNames) add(s *shape, path string) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, other := range n.byName[s.image.Name] {
		if other == s {
			return nil
		}
		if (binding{}).bind(other.image, s, path) == nil {
			return fault.Invalid.Errorf("cannot track %s: the types %s and %s are both called %s and have the same fields, so no checksum or save can tell them apart; rename one, or a type in its brackets",
				path, fullName(other.goType), fullName(s.goType), s.image.Name)
		}
	}
	n.byName[s.image.Name] = append(n.byName[s.image.Name], s)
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
