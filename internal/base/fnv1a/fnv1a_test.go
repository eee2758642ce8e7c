package fnv1a

import (
	"bytes"
	"hash/fnv"
	"math/rand/v2"
	"testing"
)

func reference(parts ...[]byte) Hash {
	h := fnv.New64a()
	for _, p := range parts {
		h.Write(p)
	}
	return Hash(h.Sum64())
}

func noise(n int) []byte {
	b := make([]byte, n)
	rand.NewChaCha8([32]byte{1}).Read(b)
	return b
}

// checkPaths compares every path that this CPU has with hash/fnv. The prefix
// varies the starting state.
func checkPaths(t *testing.T, prefix, b []byte) {
	t.Helper()
	start, want := reference(prefix), reference(prefix, b)
	if got := start.serial(b); got != want {
		t.Fatalf("serial hash of %d bytes = %016x, want %016x", len(b), got, want)
	}
	if got := start.Bytes(b); got != want {
		t.Fatalf("hash of %d bytes = %016x, want %016x", len(b), got, want)
	}
}

func TestEveryLengthAndAlignment(t *testing.T) {
	data := noise(3*blockSize + 64)
	alignments := 1
	if hasVector {
		alignments = 64
	}
	for n := range 2*blockSize + vectorMin + 2 {
		for offset := range alignments {
			checkPaths(t, data[n:n+2], data[offset:offset+n])
		}
	}
}

func TestKernelMatchesItsTwin(t *testing.T) {
	for _, data := range [][]byte{noise(blockSize), make([]byte, blockSize), bytes.Repeat([]byte{0xff}, blockSize)} {
		block := (*[blockSize]byte)(data)
		for low := range 256 {
			h := Offset&^0xff | Hash(low)
			if !hasVector && low > 3 {
				break
			}
			if got, want := h.block(block), h.serial(data); got != want {
				t.Fatalf("low byte %d: block = %016x, want %016x", low, got, want)
			}
			if hasVector {
				var got, want sums
				dot(uint8(low), block, blockWeights(), &got)
				dotPortable(uint8(low), block, blockWeights(), &want)
				if got != want {
					t.Fatalf("low byte %d: sums = %v, want %v", low, got, want)
				}
			}
		}
	}
}

func TestWords(t *testing.T) {
	for w := range uint64(1 << 16) {
		if got, want := Offset.Short(uint16(w)), reference(AppendWords(nil, w)); got != want {
			t.Fatalf("Short(%d) = %016x, want %016x", w, got, want)
		}
	}
	if got, want := Offset.Words(0x0102030405060708), reference([]byte{1, 2, 3, 4, 5, 6, 7, 8}); got != want {
		t.Errorf("Words = %016x, want %016x", got, want)
	}
}

func TestMemo(t *testing.T) {
	var memo Memo
	for _, data := range [][]byte{noise(100), noise(37), nil} {
		memo.Reset(len(data))
		calls := 0
		for i := range uint64(4096) {
			start := Offset.Words(i, i*i)
			got := memo.Apply(start, func(h Hash) Hash { calls++; return h.Bytes(data) })
			if want := start.Bytes(data); got != want {
				t.Fatalf("Apply(%016x) = %016x, want %016x", start, got, want)
			}
		}
		if calls > 256 {
			t.Errorf("hashed the string %d times, want at most 256", calls)
		}
	}
}

func FuzzBytes(f *testing.F) {
	f.Add([]byte("x"), noise(700), uint8(3), uint8(5))
	f.Add([]byte{}, []byte{0xff, 0}, uint8(255), uint8(0))
	f.Fuzz(func(t *testing.T, prefix, pattern []byte, repeat, offset uint8) {
		data := bytes.Repeat(pattern[:min(len(pattern), 2*blockSize)], int(repeat)+1)
		checkPaths(t, prefix, data[min(int(offset), len(data)):])
	})
}

func BenchmarkFNV(b *testing.B) {
	data := noise(32 << 10)
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			Offset.Bytes(data)
		}
	})
	b.Run("baseline", func(b *testing.B) {
		h := fnv.New64a()
		for b.Loop() {
			h.Write(data)
		}
	})
}
