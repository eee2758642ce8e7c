package donburisim

import (
	"errors"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/yohamta/donburi"
)

// Import implements [sim.Importer]. The engine has restored all of the world but
// the pointers to its values, which this puts back from the columns.
func (b *bridge) Import(s state) error {
	if s.World != b.world {
		return errors.New("the load did not fill this donburi world; make Setup build the same world each time, and choose the level in a tick")
	}
	components, events := reflect.ValueOf(s.Components), reflect.ValueOf(s.Events)
	if !components.CanConvert(b.components.Type()) || !events.CanConvert(b.events.Type()) {
		return errors.New("the save has other component types")
	}
	b.components, b.events = components, events

	if b.hasLostArchetypes() {
		// Each query remembers the archetypes that it has seen under a world's ID.
		*idOf(b.world) = donburi.WorldId(spareIDs.Add(-1))
	}
	for _, c := range knownTypes().all {
		clear(*rowsOf(b.world, c))
	}
	for a, archetype := range b.world.Archetypes() {
		layout := archetype.ComponentTypes()
		for _, c := range layout {
			values := make([]unsafe.Pointer, len(archetype.Entities()))
			for row, entity := range archetype.Entities() {
				values[row] = b.valueOf(entity, c, layout)
			}
			rows := rowsOf(b.world, c)
			*rows = append(*rows, make([][]unsafe.Pointer, max(a+1-len(*rows), 0))...)
			(*rows)[a] = values
		}
	}
	return nil
}

// spareIDs counts down, because donburi counts up.
var spareIDs atomic.Int64

// hasLostArchetypes reports whether some archetype from before the restore is gone,
// or has other components now. The rows are still the old ones, and tell.
func (b *bridge) hasLostArchetypes() bool {
	var before [][]donburi.IComponentType
	for _, c := range knownTypes().all {
		for a, values := range *rowsOf(b.world, c) {
			if values != nil {
				before = append(before, make([][]donburi.IComponentType, max(a+1-len(before), 0))...)
				before[a] = append(before[a], c)
			}
		}
	}
	now := b.world.Archetypes()
	for a, layout := range before {
		if a >= len(now) || !now[a].LayoutMatches(layout) {
			return true
		}
	}
	return false
}

// valueOf returns the address of an entity's value, or of a new one if it was skipped.
func (b *bridge) valueOf(entity donburi.Entity, c donburi.IComponentType, layout []donburi.IComponentType) unsafe.Pointer {
	pointerIn := func(column reflect.Value) reflect.Value {
		if id := int(entity.Id()); id < column.Len() && !column.Index(id).IsNil() {
			return column.Index(id)
		}
		return reflect.Value{}
	}
	isBus := holdsBus(layout, c)
	column := b.column(c, isBus)
	value := pointerIn(column)
	switch {
	case !value.IsValid() && isBus:
		return reflect.New(column.Type().Elem().Elem()).UnsafePointer()
	case !value.IsValid():
		return c.New()
	case isBusMark(c):
		other := layout[slices.IndexFunc(layout, func(c donburi.IComponentType) bool { return !isBusMark(c) })]
		mendBusMark(value, pointerIn(b.column(other, true)))
	}
	return value.UnsafePointer()
}
