package boxcheck

import (
	"fmt"
	"testing"
)

// Boxes cover different ticks, so one side can agree with two that differ from each other.
func TestASideJoinsOnlyThoseWithWhomItAllAgrees(t *testing.T) {
	agree := func(a, b int) (bool, error) { return a == 0 || b == 0 || a%2 == b%2, nil }
	groups, err := GroupPeers(4, agree)
	if got := fmt.Sprint(groups); err != nil || got != "[[0 1 3] [2]]" || groups.IsTie() {
		t.Fatalf("got %s and %v", got, err)
	}
	if a, b := groups.Pair(agree); a != 1 || b != 2 {
		t.Errorf("the sides to explain are %d and %d, want 1 and 2", a, b)
	}
}
