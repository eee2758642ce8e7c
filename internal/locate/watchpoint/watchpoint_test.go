package watchpoint

import (
	"reflect"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/locate/native"
	"github.com/laige-go/laige/internal/state/cells"
	"github.com/laige-go/laige/internal/state/fields"
)

func TestParseWrites(t *testing.T) {
	const output = `stack 140737488343496
1: /u *(unsigned int *)0x10 = <error: Cannot access memory at address 0x10>
2: /u *(unsigned char *)0x14 = <error: Cannot access memory at address 0x14>
Hardware watchpoint 3: ((0 * 0x9e3779b97f4a7c15ull + *(unsigned int *)0x10) * 0x9e3779b97f4a7c15ull + *(unsigned char *)0x14)
laige-stop

Old value = <unreadable>
New value = 8709371129873690707
1: /u *(unsigned int *)0x10 = 7
2: /u *(unsigned char *)0x14 = 0
laige-stop
#0  __memset_avx2 () at ../sysdeps/x86_64/memset.S:10
#1  calloc () from /lib/libc.so.6
#2  spawn () at /game/spawn.c:7

1: /u *(unsigned int *)0x10 = 4294967295
2: /u *(unsigned char *)0x14 = 1
laige-stop
#0  std::swap<int> (a=..., b=...) at /usr/bin/../include/c++/12/bits/move.h:205
#1  (anonymous namespace)::Unit::operator() (this=...) at /my game/unit.cpp:12
#2  main () at /my game/main.cpp:3

Breakpoint 2, laige_boundary_ () at /my game/laige.h:2909
1: /u *(unsigned int *)0x10 = 5
`
	hp, alive := spot{Field: native.Field{Path: fields.Named("hp"), Width: 4, Kind: cells.Int}}, spot{Field: native.Field{Path: fields.Named("alive"), Width: 1, Kind: cells.Bool}}
	stack := []frame{{"(anonymous namespace)::Unit::operator()", "/my game/unit.cpp", 12}, {"main", "/my game/main.cpp", 3}}
	want := []write{
		{spot: hp, new: "7", frames: []frame{{"spawn", "/game/spawn.c", 7}}, byAllocator: true},
		{spot: hp, old: "7", new: "-1", earlier: 1, frames: stack},
		{spot: alive, old: "false", new: "true", frames: stack},
	}
	if got := parseWrites(output, []spot{hp, alive}, new(debugger).isGameSource); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestFindParting(t *testing.T) {
	// Each word is a write: a letter for its stack, and then its value.
	writesOf := func(words string) (writes []write) {
		for word := range strings.FieldsSeq(words) {
			writes = append(writes, write{spot: spot{Field: native.Field{Path: fields.Named("f")}}, new: word[1:], frames: []frame{{function: word[:1]}}})
		}
		return writes
	}
	sameStack := func(a, b write) bool { return a.frames[0] == b.frames[0] }
	for _, c := range []struct {
		a, b string
		want parting
	}{
		{"x1 y2 x3", "x1 s2 y3 x4", parting{none, 1}},
		{"x1 s2 y3 x4", "x1 y2 x3", parting{1, none}},
		// After the extra draw, side b happens to draw less.
		{"x1 y2 z3 z4 z5", "x1 s2 y3", parting{none, 1}},
		{"x1", "x1 x2", parting{none, 1}},
		{"x1 x2 x3", "x1 x9 s3 x4", parting{1, 1}},
		// Another compiler gives other stacks for the same writes.
		{"x1 y2", "p1 q3", parting{1, 1}},
		{"x1 y2", "s1", parting{0, 0}},
	} {
		if got, ok := findParting([2][]write{writesOf(c.a), writesOf(c.b)}, "f", sameStack); !ok || got != c.want {
			t.Errorf("%q against %q parts at %v, want %v", c.a, c.b, got, c.want)
		}
	}
	if got, ok := findParting([2][]write{writesOf("x1 y2"), writesOf("p1 q2")}, "f", sameStack); ok {
		t.Errorf("equal values part at %v", got)
	}
}

func TestOwnWrites(t *testing.T) {
	at := func(r role) spot { return spot{native.Field{Path: fields.Named("f"), Value: "1"}, r} }
	for name, c := range map[string]struct {
		writes []write
		want   string
	}{
		"a new object in reused memory": {[]write{{spot: at(born), new: "99"}, {spot: at(born), new: "3"}}, "3"},
		"only the allocator":            {[]write{{spot: at(born), new: "0", byAllocator: true}}, ""},
		"an object that moves": {[]write{
			{spot: at(movedTo), new: "77"}, {spot: at(movedFrom), new: "2"}, {spot: at(movedTo), new: "2"},
			{spot: at(movedFrom), new: "88"}, {spot: at(movedTo), new: "3"},
		}, "2 3"},
	} {
		var got []string
		for _, w := range ownWrites(c.writes, []spot{at(movedFrom)}) {
			got = append(got, w.new)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestALineThatTheOptimiserHides(t *testing.T) {
	var w write
	w.addFrame("World::fight", "/usr/include/c++/12/bits/stl_vector.h", "1121", new(debugger).isGameSource("/usr/include/c++/12/bits/stl_vector.h"))
	w.addFrame("main", "/game/main.cpp", "13", new(debugger).isGameSource("/game/main.cpp"))
	if l := new(side).lineOf(w, "writes"); l.Kind != proof.Call || !strings.Contains(l.Meaning, "inside World::fight") {
		t.Errorf("got %+v", l)
	}
}
