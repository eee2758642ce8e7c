package fields

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/laige-go/laige/explain"
)

// list parses "name=value name=value".
func list(s string) List {
	return func(yield func(string, string) bool) {
		for field := range strings.FieldsSeq(s) {
			if name, value, _ := strings.Cut(field, "="); !yield(name, value) {
				return
			}
		}
	}
}

func report(a, b string, limit int) explain.Report {
	finding, _ := Diff("move", list(a), list(b), limit)
	return finding.Report(1, explain.SidesDiffer)
}

func TestDiffMatchesByNameAndKeepsOrder(t *testing.T) {
	for _, c := range [][3]string{
		{"a=1 b=2 c=3", "c=3 b=2 a=1", "[]"},
		{"a=1 b=2 c=3", "c=4 b=2 a=0", "[a a=1 b=0 c a=3 b=4]"},
		{"m=1 n=1", "k=1 l=1 m=2 n=2 z=1", "[k a=- b=1 l a=- b=1 m a=1 b=2 n a=1 b=2 z a=- b=1]"},
		{"a=1 b=1 m=1 z=1", "m=2 x=1 z=2", "[a a=1 b=- b a=1 b=- m a=1 b=2 x a=- b=1 z a=1 b=2]"},
		{"", "a=1", "[a a=- b=1]"},
	} {
		all := report(c[0], c[1], 64)
		if got := fmt.Sprint(all.Fields); got != c[2] {
			t.Errorf("%q and %q: got %s, want %s", c[0], c[1], got, c[2])
		}
		for limit := range all.Count {
			if got := report(c[0], c[1], limit); got.Count != all.Count || !slices.Equal(got.Fields, all.Fields[:limit]) {
				t.Errorf("%q and %q, limit %d: got %v", c[0], c[1], limit, got)
			}
		}
	}
	if _, err := Diff("move", list("a=1 a=2"), list("b=1 c=1"), 1); err == nil {
		t.Error("a repeated name was accepted")
	}
}

func TestDifferentStepsAreADifference(t *testing.T) {
	a := []Section{{"one", list("x=1")}, {"two", list("x=1")}}
	finding, _ := Explain(slices.Values(a), slices.Values(a[:1]), 16)
	if got := finding.Report(1, explain.SidesDiffer); got.Step != "two" || got.Fields[0].String() != "step a=two b=-" {
		t.Errorf("got %v", got)
	}
}

func TestAdvice(t *testing.T) {
	for _, c := range [][3]string{
		{"x=0.1", "x=0.10000001", "ULP"},
		{"x=99.93335555061812", "x=99.93335555061813", "ULP"},
		{"x=0x1.99999ap-4", "x=0x1.99999cp-4", "ULP"},
		{"x=16777216", "x=16777217", "changed code"},
		{"x=1000", "x=1000.0000152587890625", "changed code"}, // fixed point
		{"x=0.1", "x=0.2", "changed code"},
		{"x=1 rng[ai].draws=4", "x=2 rng[ai].draws=5", "extra draw"},
		{"free[0]=1", "free[0]=2", "different order"},
	} {
		if got := report(c[0], c[1], 0).Advice; !strings.Contains(got, c[2]) {
			t.Errorf("%q and %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

// Every field of a full world differs, and one side lacks an entity.
func TestMemoryIsBounded(t *testing.T) {
	var peak uint64
	world := func(from int, value string) List {
		return func(yield func(string, string) bool) {
			for i := from * 8; i < 65536*8 && yield("entity["+strconv.Itoa(i/8)+"].Field"+strconv.Itoa(i%8), value); i++ {
				if i == 65000*8 {
					var stats runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&stats)
					peak = stats.HeapAlloc
				}
			}
		}
	}
	finding, err := Diff("move", world(0, "1"), world(1, "2"), 64)
	if err != nil || finding.count != 65536*8 || peak > 8<<20 {
		t.Errorf("counted %d fields with %d bytes live (%v)", finding.count, peak, err)
	}
}
