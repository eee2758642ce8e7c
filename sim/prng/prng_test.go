package prng

import (
	"fmt"
	"math"
	"testing"

	"github.com/laige-go/laige/internal/base/fnv1a"
)

// The values in this test were printed by the C++ engine.
func TestPublished(t *testing.T) {
	const seed = 0x1234567890ABCDEF
	fresh := func() *Rand { return new(New(seed)) }
	r, sum := fresh(), fnv1a.Offset
	for range 4096 {
		sum = sum.Words(r.Uint64())
	}
	r = fresh()
	for _, c := range []struct {
		name      string
		got, want uint64
	}{
		{"first draw", r.Uint64(), 0x6C6322B836E9CA2A},
		{"second draw", r.Uint64(), 0x80CBB0CE4F5F5B15},
		{"hash of 4096 draws", uint64(sum), 0xB64E76173859B6D8},
		{"substream 1", new(Substream(seed, 1)).Uint64(), 0x7CFF34A370249EC4},
		{"Range(5, 9)", uint64(fresh().Range(5, 9)), 7},
		{"Range(1e6, 2e6)", uint64(fresh().Range(1e6, 2e6)), 1190186},
		{"Float32", uint64(fresh().Float32() * (1 << 24)), 7103266},
	} {
		if c.got != c.want {
			t.Errorf("%s = %#x, want %#x", c.name, c.got, c.want)
		}
	}
}

func TestRangeRedrawsOnlyTheBiasedTop(t *testing.T) {
	// 2^64 mod 3 is 1, so only the highest draw is biased. With s1 = 0 the
	// draw is a linear function of s0, inverted here.
	drawing := func(want uint64) *Rand {
		t := want ^ want>>18 ^ want>>36 ^ want>>54
		return &Rand{s0: t ^ t<<23 ^ t<<46}
	}
	for draw, want := range map[uint64]uint64{math.MaxUint64: 2, math.MaxUint64 - 1: 1} {
		r := drawing(draw)
		if r.Range(0, 3); r.Draws() != want {
			t.Errorf("a first draw of %#x took %d draws, want %d", draw, r.Draws(), want)
		}
	}
}

func TestRangeEdges(t *testing.T) {
	r := New(1)
	if got := r.Range(-4, -3); got != -4 || r.Draws() != 1 {
		t.Errorf("Range(-4, -3) = %d after %d draws, want -4 after 1", got, r.Draws())
	}
	twin := r
	if got, want := r.Range(math.MinInt32, math.MaxInt32), int64(twin.Uint64()%math.MaxUint32)+math.MinInt32; int64(got) != want {
		t.Errorf("the widest range drew %d, want %d", got, want)
	}
	defer func() {
		if recover() == nil {
			t.Error("an empty range did not panic")
		}
	}()
	r.Range(3, 3)
}

func Example() {
	dice := New(42)
	fmt.Println(dice.Range(1, 7), dice.Range(1, 7), dice.Range(1, 7))
	// Output: 6 1 2
}
