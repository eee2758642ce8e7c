package shape

import (
	"reflect"
	"strings"
	"testing"
	"unsafe"
)

type unit struct {
	IsAlive bool
	Health  int32
	OnHit   func()
	Path    [3]point
	Target  *unit
	Sprite  *int `laige:"-"`
}

type point struct{ X, Y int16 }

func runOf[T any](count int, rules ...Rule) Run {
	return Run{Shape: PlannerFor(rules).Plan(reflect.TypeFor[T]()), Count: count}
}

func TestAShapeHasOnlyWhatIsState(t *testing.T) {
	for want, rules := range map[string][]Rule{
		"IsAlive Health Path Target": nil,
		"IsAlive Health Target":      {{Verb: Skip, Text: "unit.Path"}},
	} {
		var names []string
		for _, f := range runOf[unit](1, rules...).Shape.Fields {
			names = append(names, f.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%v leaves %s", rules, got)
		}
	}
}

func TestAssignLeavesAloneWhatIsLeftOut(t *testing.T) {
	from, to := unit{Health: 5, Sprite: new(int)}, unit{Health: 7}
	r := runOf[unit](1)
	if r.Same(unsafe.Pointer(&to), unsafe.Pointer(&from)) {
		t.Error("values that differ are the same")
	}
	r.Assign(unsafe.Pointer(&to), unsafe.Pointer(&from))
	if to.Health != 5 || to.Sprite != nil || !r.Same(unsafe.Pointer(&to), unsafe.Pointer(&from)) {
		t.Errorf("got %+v", to)
	}
}

// A load relies on this to refuse a forged reference.
func TestFindGoesOnlyWhereGoCouldPoint(t *testing.T) {
	path := int(unsafe.Offsetof(unit{}.Path))
	for name, c := range map[string]struct {
		want    Run
		offset  int
		isFound bool
	}{
		"the last two points":        {runOf[point](2), path + 4, true},
		"a point of the second unit": {runOf[point](1), int(unsafe.Sizeof(unit{})) + path, true},
		"past the end of the path":   {runOf[point](3), path + 4, false},
		"half way into a point":      {runOf[point](1), path + 2, false},
		"a pointer as a number":      {runOf[uintptr](1), int(unsafe.Offsetof(unit{}.Target)), false},
		"past the last unit":         {runOf[unit](1), 2 * int(unsafe.Sizeof(unit{})), false},
	} {
		if _, ok := runOf[unit](2).Find(c.want, c.offset, InMemory); ok != c.isFound {
			t.Errorf("%s is found: %t", name, ok)
		}
	}
}
