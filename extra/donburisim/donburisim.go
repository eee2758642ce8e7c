// Package donburisim makes a world of github.com/yohamta/donburi a part of a
// simulation, with every check and with restoring. At the end of Setup, write
//
//	donburisim.Track(w, "ecs", world)
//
// A field then has a name such as ecs.Components.Position[12].X, where 12 is the
// entity's Id. Events that wait to be processed are under ecs.Events.
//
// Donburi has no way to restore a world, so this package writes three of its private
// fields. It is tested with the version in its go.mod, and gives an error if they change.
package donburisim

import (
	"fmt"
	"reflect"

	"github.com/yohamta/donburi"

	"github.com/laige-go/laige/sim"
)

// Track is [sim.Track] for a donburi world, and takes the same options.
//
// Every component type must exist when Track is first called, as those in package
// variables do. Skip the cosmetic fields of a component, and not its type: a restore
// cannot bring back a value that was skipped as a whole, and puts the default there.
func Track(w *sim.World, name string, world donburi.World, options ...sim.TrackOption) {
	types := knownTypes()
	b := &bridge{world: world, components: reflect.New(types.components), events: reflect.New(types.events)}
	own := []sim.TrackOption{
		sim.Const("donburisim.state.Types"),
		sim.Skip(
			// The bridge exports these with their types.
			"storage.Components.storages", "events.eventTypeData.process",
			// These depend on what else the process has done.
			"donburi.world.id", "donburi.ComponentType.query",
			"donburi.ComponentType.typ", "donburi.ComponentType.defaultVal",
		),
	}
	sim.TrackVia(w, name, b, append(own, options...)...)
}

// A state is a world with the values of its components.
type state struct {
	// Components and Events point to structs with a column for each component type.
	Components, Events any

	// World has all else, such as the order in which queries visit entities.
	World donburi.World

	Types []donburi.IComponentType
}

// A bridge exports a world. The columns point to the world's own values, so a
// rollback puts those back at their addresses.
type bridge struct {
	world              donburi.World
	components, events reflect.Value
}

// column returns the slice of pointers for a type. The index is the entity's Id.
func (b *bridge) column(c donburi.IComponentType, isBus bool) reflect.Value {
	index, ok := knownTypes().indexes[c]
	if layer, isLayer := layerOf(c); !ok && isLayer {
		panic(fmt.Errorf("layer %d is first used during play, which only layers below %d may be; call ecs.NewQuery(%[1]d, nil) before donburisim.Track", layer, knownLayers))
	}
	if !ok {
		panic(fmt.Errorf("the component type %s was made after the first call of donburisim.Track; declare it as a package variable", c.Name()))
	}
	if isBus {
		return b.events.Elem().Field(index)
	}
	return b.components.Elem().Field(index)
}

func (b *bridge) columns(yield func(reflect.Value) bool) {
	for _, table := range []reflect.Value{b.components, b.events} {
		for i := range table.Elem().NumField() {
			if !yield(table.Elem().Field(i)) {
				return
			}
		}
	}
}

// Export implements [sim.Exporter].
func (b *bridge) Export() state {
	for column := range b.columns {
		column.Clear()
		column.SetLen(0)
	}
	access := b.world.StorageAccessor()
	for a, archetype := range access.Archetypes {
		for _, c := range archetype.ComponentTypes() {
			column := b.column(c, holdsBus(archetype.ComponentTypes(), c))
			valueType, rows := column.Type().Elem().Elem(), *rowsOf(b.world, c)
			for row, entity := range archetype.Entities() {
				id := int(entity.Id())
				if id >= column.Len() {
					column.Grow(id + 1 - column.Len())
					column.SetLen(id + 1)
				}
				column.Index(id).Set(reflect.NewAt(valueType, rows[a][row]))
			}
		}
	}
	// An empty column is nil, whatever it once held.
	for column := range b.columns {
		if column.Len() == 0 {
			column.SetZero()
		}
	}
	return state{Components: b.components.Interface(), Events: b.events.Interface(), World: b.world, Types: knownTypes().all}
}
