package diff

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/state/fields"
)

// list parses "name=value name=value".
func list(s string) fields.List {
	return func(yield func(fields.Field) bool) {
		for field := range strings.FieldsSeq(s) {
			if name, value, _ := strings.Cut(field, "="); !yield(untyped(name, value)) {
				return
			}
		}
	}
}

func report(a, b string, limit int) explain.Report {
	finding, _ := Lists(list(a), list(b), limit)
	return explain.Report{Count: finding.Count, Fields: Print(finding.Fields())}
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
	if _, err := Lists(list("a=1 a=2"), list("b=1 c=1"), 1); err == nil {
		t.Error("a repeated name was accepted")
	}
}

func TestDifferentStepsAreADifference(t *testing.T) {
	a := []fields.Section{{Step: "one", Fields: list("x=1")}, {Step: "two", Fields: list("x=1")}}
	step, finding, _ := Sections(slices.Values(a), slices.Values(a[:1]), 16)
	if got := Print(finding.Fields()); step != "two" || got[0].String() != "step a=two b=-" {
		t.Errorf("got %v", got)
	}
}

func TestRoundingInATextDump(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"0.1", "0.10000001"}:                      true,
		{"99.93335555061812", "99.93335555061813"}: true,
		{"0x1.99999ap-4", "0x1.99999cp-4"}:         true,
		{"16777216", "16777217"}:                   false,
		{"1e+06", "1.000001e+06"}:                  false,
		{"1000", "1000.0000152587890625"}:          false,
		{"0.1", "0.2"}:                             false,
	} {
		if finding, _ := Lists(list("x="+pair[0]), list("x="+pair[1]), 0); finding.Clues.Rounding != want {
			t.Errorf("%v: rounding is %t", pair, !want)
		}
	}
}

// A full world, against one that lacks many of its entities and differs in the rest.
func TestMemoryIsBounded(t *testing.T) {
	const entities, each = 65536, 8
	var peak uint64
	world := func(value string, slot func(i int) int) fields.List {
		return func(yield func(fields.Field) bool) {
			for i := 0; i < entities*each; i++ {
				if i%100_000 == 0 {
					var stats runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&stats)
					peak = max(peak, stats.HeapAlloc)
				}
				if s := slot(i / each); s >= 0 && !yield(untyped("entity["+strconv.Itoa(s)+"].Field"+strconv.Itoa(i%each), value)) {
					return
				}
			}
		}
	}
	all := func(i int) int { return i }
	for name, slot := range map[string]func(int) int{
		"the upper half": func(i int) int { return []int{-1, i}[2*i/entities] },
		"every third":    func(i int) int { return []int{i, -1, -1}[i%3] },
	} {
		finding, err := Lists(world("2", slot), world("1", all), 64)
		if err != nil || finding.Count != entities*each || peak > 24<<20 {
			t.Errorf("%s: counted %d fields with %d bytes live (%v)", name, finding.Count, peak, err)
		}
	}

	backwards := func(i int) int { return entities - 1 - i }
	if finding, err := Lists(world("1", all), world("1", backwards), 64); err != nil || finding.Count != 0 {
		t.Errorf("backwards: counted %d fields (%v)", finding.Count, err)
	}
}

// A sweep gives up on the counterparts that a sorted list has passed. If one comes
// after all, the fields already counted are wrong, so there must be no answer.
func TestALateCounterpartAfterASweepIsAnError(t *testing.T) {
	// Few of these values fill the memory that calls for a sweep.
	const entities = 8 * trustOrderAfter
	value := strings.Repeat("1", 4*sweepEvery/entities)
	world := func(every int, late ...int) fields.List {
		var slots []int
		for slot := 0; slot < entities; slot += every {
			slots = append(slots, slot)
		}
		return func(yield func(fields.Field) bool) {
			for _, slot := range append(slots, late...) {
				if !yield(untyped("entity["+strconv.Itoa(slot)+"].X", value)) {
					return
				}
			}
		}
	}
	if finding, err := Lists(world(1), world(2), 0); err != nil || finding.Count != entities/2 {
		t.Errorf("sorted: counted %d fields (%v), want %d", finding.Count, err, entities/2)
	}
	if finding, err := Lists(world(1), world(2, 1), 0); err == nil || !strings.Contains(err.Error(), "by ascending index") {
		t.Errorf("unsorted: counted %d fields (%v), want an error", finding.Count, err)
	}
}

func untyped(name, value string) fields.Field {
	return fields.Field{Path: fields.ParsePath(name), Value: fields.Value{Kind: fields.Untyped, Text: value}}
}
