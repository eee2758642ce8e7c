package probe

import (
	"math"
	"slices"
	"testing"
)

func leavesOf(value any) []Leaf {
	var r recorder
	r.reset()
	r.addValue(value)
	return r.leaves
}

func TestAValueIsTakenApart(t *testing.T) {
	type unit struct {
		isAlive bool
		health  int8
		place   [2]float32
		target  *unit
	}
	want := []Leaf{{Bool, 1}, {Int, math.MaxUint64}, {Float32, 0}, {Float32, 0x3f800000}, {Address, 0}}
	if got := leavesOf(unit{isAlive: true, health: -1, place: [2]float32{0, 1}, target: nil}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALongValueIsCut(t *testing.T) {
	if got := leavesOf([1000]int{}); len(got) != MaxLeaves {
		t.Errorf("an array gives %d leaves", len(got))
	}
	if got := leavesOf(make([]int, 1000)); !slices.Equal(got, []Leaf{{Int, 1000}}) {
		t.Errorf("a slice gives %v, and not just its length", got)
	}
}

func TestAnOperandThatPanicsIsLeftOut(t *testing.T) {
	var empty []int
	values := Try(func(v *Values) {
		v.Add(len(empty))
		v.Add(empty[len(empty)])
		v.Add(2)
	})
	if !slices.Equal(values, Values{0}) {
		t.Errorf("got %v", values)
	}
}

func TestOnlyACallDuringATraceIsOn(t *testing.T) {
	Start()
	during := Begin().On
	Stop()
	if after := Begin().On; !during || after {
		t.Errorf("a frame is on during a trace: %t, and after it: %t", during, after)
	}
}
