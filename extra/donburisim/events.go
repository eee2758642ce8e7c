package donburisim

import (
	"reflect"
	"slices"

	"github.com/yohamta/donburi"
)

// Donburi keeps the bus for events of type T in an entity with two components. One
// marks it as a bus. The other is declared as a T, but its memory is a busOf(T).

func busOf(event reflect.Type) reflect.Type {
	subscriber := reflect.FuncOf([]reflect.Type{reflect.TypeFor[donburi.World](), event}, nil, false)
	return reflect.StructOf([]reflect.StructField{
		{Name: "Subscribers", Type: reflect.SliceOf(subscriber)},
		{Name: "Queue", Type: reflect.SliceOf(event)},
	})
}

func isBusMark(c donburi.IComponentType) bool {
	return c.Typ().Name() == "eventTypeData" && c.Typ().PkgPath() == "github.com/yohamta/donburi/features/events"
}

// holdsBus reports whether a component is a bus in the entities with a layout.
func holdsBus(layout []donburi.IComponentType, c donburi.IComponentType) bool {
	return len(layout) == 2 && !isBusMark(c) && slices.ContainsFunc(layout, isBusMark)
}

// mendBusMark gives a mark the function by which ProcessAllEvents empties its bus.
// A bus that was made during play has none after a load.
func mendBusMark(mark, bus reflect.Value) {
	process := privateField[func(donburi.World)](mark, "process")
	if *process != nil {
		return
	}
	*process = func(w donburi.World) {
		for bus.IsValid() && bus.Elem().Field(1).Len() > 0 {
			subscribers, queue := bus.Elem().Field(0), bus.Elem().Field(1)
			events := queue.Slice(0, queue.Len())
			queue.SetZero()
			for _, event := range events.Seq2() {
				for _, subscriber := range subscribers.Seq2() {
					subscriber.Call([]reflect.Value{reflect.ValueOf(w), event})
				}
			}
		}
	}
}
