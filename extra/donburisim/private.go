package donburisim

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/yohamta/donburi"
)

// privateField returns the address of a field of the struct behind a pointer. The
// engine turns its panic into an error.
func privateField[T any](pointer reflect.Value, name string) *T {
	field := pointer.Elem().FieldByName(name)
	if !field.IsValid() || field.Type() != reflect.TypeFor[T]() {
		panic(fmt.Errorf("%v has no field %s of the type %v; use the version of donburi that donburisim's go.mod names", pointer.Type(), name, reflect.TypeFor[T]()))
	}
	return (*T)(field.Addr().UnsafePointer())
}

// rowsOf returns the addresses of a type's values, by archetype and by row.
func rowsOf(w donburi.World, c donburi.IComponentType) *[][]unsafe.Pointer {
	return privateField[[][]unsafe.Pointer](reflect.ValueOf(w.StorageAccessor().Components.Storage(c)), "storages")
}

func idOf(w donburi.World) *donburi.WorldId {
	return privateField[donburi.WorldId](reflect.ValueOf(w), "id")
}
