package linked

import (
	"errors"
	"reflect"
	"slices"
	"testing"
)

func TestItFindsAnUnexportedTypeOfAnotherPackage(t *testing.T) {
	hidden := reflect.TypeOf(errors.New("of an unexported type"))
	if !slices.Contains(Types(), hidden) || !slices.Contains(Types(), hidden.Elem()) {
		t.Errorf("%v is not among the %d types", hidden, len(Types()))
	}
}
