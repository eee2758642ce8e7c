package cells

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/sim/prng"
)

// A builder makes a state as a visit would.
type builder struct{ State }

func (b *builder) cell(kind Kind, name string, value uint64) *builder {
	b.State[Names] = append(append(b.State[Names], name...), 0)
	b.State[Cells] = le.AppendUint64(le.AppendUint64(b.State[Cells], hashName([]byte(name))|uint64(kind)), value)
	return b
}

func (b *builder) bytes(kind Kind, name string, data []byte) *builder {
	b.cell(kind, name, uint64(len(data)))
	for chunk := range slices.Chunk(data, 8) {
		b.cell(more, "", le.Uint64(append(slices.Clone(chunk), make([]byte, 8)...)))
	}
	return b
}

// units returns a list in which each unit has the given hp and an x. Its index is its hp, or else its position.
func units(hasIDs bool, hps ...uint64) *State {
	b := new(builder)
	for position, hp := range hps {
		index := uint64(position)
		if hasIDs {
			index = hp
		}
		b.cell(enterAt, "unit", index).cell(Int, "hp", hp).cell(Int, "x", hp/10).cell(leave, "", 0)
	}
	return &b.cell(Int, "after", 1).State
}

func printPairs(compare func(a, b *State, visit func(fields.Pair)), a, b *State) string {
	var lines []string
	compare(a, b, func(p fields.Pair) {
		lines = append(lines, fmt.Sprintf("%v %v %v", p.Path, cmp.Or(p.A.String(), "-"), cmp.Or(p.B.String(), "-")))
	})
	return strings.Join(lines, "; ")
}

func TestDifferencesTellTheShortestStory(t *testing.T) {
	for name, c := range map[string]struct {
		a, b *State
		want string
	}{
		"one is gone":            {units(false, 10, 20, 30, 40), units(false, 10, 30, 40), "unit[1].hp 20 -; unit[1].x 2 -"},
		"one is new":             {units(false, 10, 30, 40), units(false, 5, 10, 30, 40), "unit[0].hp - 5; unit[0].x - 0"},
		"gone and changed":       {units(false, 10, 20, 30, 40, 50, 60), units(false, 20, 30, 41, 50, 60), "unit[0].hp 10 -; unit[0].x 1 -; unit[3].hp 40 41"},
		"gone among equals":      {units(false, 10, 10, 20, 10, 10), units(false, 10, 10, 10, 10), "unit[2].hp 20 -; unit[2].x 2 -"},
		"gone and another new":   {units(false, 10, 20, 30, 40, 50), units(false, 20, 30, 40, 50, 60), "unit[0].hp 10 -; unit[0].x 1 -; unit[4].hp - 60; unit[4].x - 6"},
		"an array with a swap":   {units(false, 1, 2, 3, 4), units(false, 1, 3, 2, 4), "unit[1].hp 2 3; unit[2].hp 3 2"},
		"identities are kept":    {units(true, 10, 20, 30), units(true, 10, 21, 30), "unit[20].hp 20 -; unit[20].x 2 -; unit[21].hp - 21; unit[21].x - 2"},
		"only the order":         {units(true, 10, 20, 30), units(true, 10, 30, 20), "unit[20] position=1 position=2"},
		"a death is no reorder":  {units(true, 10, 20, 30), units(true, 20, 30), "unit[10].hp 10 -; unit[10].x 1 -"},
		"names in another order": {&new(builder).cell(Int, "a", 1).cell(Int, "b", 1).State, &new(builder).cell(Int, "b", 1).cell(Int, "a", 1).State, "a position=0 position=1"},
		"a member of a set":      {&new(builder).cell(enterAt, "seen", 3).cell(leave, "", 0).State, new(State), "seen[3] present -"},
	} {
		if got := printPairs(Differences, c.a, c.b); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestChangesGoByName(t *testing.T) {
	const want = "unit[0].hp 1 2; unit[1].hp 2 -; unit[1].x 0 -"
	if got := printPairs(Changes, units(false, 1, 2), units(false, 2)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOneByteHasItsOffset(t *testing.T) {
	data := make([]byte, 1000)
	a := new(builder).bytes(Bytes, "map", data)
	data[777] = 5
	b := new(builder).bytes(Bytes, "map", append(data, 6))
	const want = "map len=1000 len=1001; map[777] 0 5; map[1000] - 6"
	if got := printPairs(Differences, &a.State, &b.State); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnprintGivesTheBytesBack(t *testing.T) {
	for _, data := range []string{"", "plain", "a b\\x41\"\n\x00\xff"} {
		for _, kind := range []Kind{Text, Bytes} {
			printed := nodesOf(new(builder).bytes(kind, "", []byte(data)).State[Cells])[0].printed().String()
			if got := string(Unprint(printed)); got != data {
				t.Errorf("%s gives %q, want %q", printed, got, data)
			}
		}
	}
}

func TestCheckRefusesWhatNoVisitMakes(t *testing.T) {
	deep := new(builder)
	for range maxDepth + 1 {
		deep.cell(enter, "next", 0)
	}
	for want, s := range map[string]State{
		"last cell is cut off":  {nil, make([]byte, Size-1)},
		"9 bytes is cut off":    new(builder).cell(Text, "t", 9).cell(more, "", 0).State,
		"8 bytes is cut off":    new(builder).cell(Bytes, "b", 8).cell(Int, "", 0).State,
		"does not belong there": new(builder).cell(more, "", 0).State,
		"nest over 256":         deep.State,
	} {
		if err := s.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Whatever passes the check can be listed, and its changes lead from one list to the other.
func TestRandomCells(t *testing.T) {
	r := prng.New(1)
	random := func() (*State, map[string]string) {
		b := new(builder)
		for range r.Index([]int{30, 30, 200}[r.Index(3)]) {
			name, value := []string{"", "a", "b"}[r.Index(3)], uint64(r.Index(3))
			switch kind := []Kind{Int, Float, Bytes, enterAt, leave, leave}[r.Index(6)]; kind {
			case Bytes:
				b.bytes(kind, "raw", bytes.Repeat([]byte{byte(value)}, 47+r.Index(4)))
			case enterAt:
				b.cell(kind, "list", uint64(len(b.State[Cells])/64))
			default:
				b.cell(kind, name, value)
			}
		}
		if err := b.Check(); err != nil {
			t.Fatal(err)
		}
		return &b.State, maps.Collect(fields.Printed(b.Fields))
	}
	for range 2000 {
		old, listed := random()
		now, want := random()
		if printPairs(Differences, old, now) == "" && !bytes.Equal(old[Cells], now[Cells]) {
			t.Fatalf("two states differ without a field: %v", listed)
		}
		var set []fields.Pair
		Changes(old, now, func(p fields.Pair) {
			delete(listed, p.Path.String())
			set = append(set, p)
		})
		for _, p := range set {
			if p.B.Exists() {
				listed[p.Path.String()] = p.B.String()
			}
		}
		if !maps.Equal(listed, want) {
			t.Fatalf("the changes lead to %v, want %v", listed, want)
		}
		if isEqual := bytes.Equal(old[Cells], now[Cells]); isEqual != (old.Checksum() == now.Checksum()) {
			t.Fatalf("equal is %t, and the checksums are %x and %x", isEqual, old.Checksum(), now.Checksum())
		}
	}
}
