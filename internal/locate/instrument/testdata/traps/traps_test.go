package traps

import "testing"

func TestAll(t *testing.T) {
	if got, want := All(), "afalse 2 0.6666667 0 1648 5 15 2 <nil> false [3 true 2 true 1 true] [1 7 7 2 1 1 60] 3\n<nil>170 6\n"; got != want {
		t.Errorf("got %q", got)
	}
}
