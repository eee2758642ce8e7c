package donburisim

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"
)

// A typeSet has the program's component types, and the two structs with a column for each.
type typeSet struct {
	all                []donburi.IComponentType
	indexes            map[donburi.IComponentType]int
	components, events reflect.Type
}

// knownLayers is how many of package ecs's layers a game may first use during play.
const knownLayers = 16

// knownTypes is fixed at its first call, so that all worlds of a process have one layout.
var knownTypes = sync.OnceValue(func() *typeSet {
	// A layer's component type is made when the layer is first named.
	for layer := range ecs.LayerID(knownLayers) {
		ecs.NewQuery(layer, nil)
	}
	set := &typeSet{all: slices.Clone(donburi.AllComponentTypes()), indexes: map[donburi.IComponentType]int{}}
	var components, events []reflect.StructField
	taken := map[string]bool{}
	for i, c := range set.all {
		name := columnName(c, taken)
		valueType := c.Typ()
		if valueType == nil {
			panic(fmt.Errorf("component type %d is an interface, which donburi cannot store; put it in a struct", c.Id()))
		}
		set.indexes[c] = i
		components = append(components, reflect.StructField{Name: name, Type: reflect.SliceOf(reflect.PointerTo(valueType))})
		events = append(events, reflect.StructField{Name: name, Type: reflect.SliceOf(reflect.PointerTo(busOf(valueType)))})
	}
	set.components, set.events = reflect.StructOf(components), reflect.StructOf(events)
	return set
})

// columnName makes an exported Go name of a component type's, with its Id if that is taken.
func columnName(c donburi.IComponentType, taken map[string]bool) string {
	name, _, _ := strings.Cut(c.Name(), "[")
	if name != "" {
		name = strings.ToUpper(name[:1]) + name[1:]
	}
	if !token.IsIdentifier(name) || !token.IsExported(name) {
		name = "Component"
	}
	for taken[name] {
		name = fmt.Sprintf("%s_%d", name, c.Id())
	}
	taken[name] = true
	return name
}

// layerOf returns the layer of package ecs that a component type stands for, if it stands for one.
func layerOf(c donburi.IComponentType) (layer int, ok bool) {
	number, isLayer := strings.CutPrefix(c.Name(), "Layer")
	layer, err := strconv.Atoi(number)
	return layer, isLayer && err == nil
}
