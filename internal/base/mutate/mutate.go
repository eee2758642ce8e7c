// Package mutate makes fuzzing input. It draws only from package prng, so a
// seed gives the same bytes on every platform.
package mutate

import (
	"slices"

	"github.com/laige-go/laige/sim/prng"
)

// Random returns n bytes. Half are small or at an edge, where bugs gather.
func Random(r *prng.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = randomByte(r)
	}
	return b
}

func randomByte(r *prng.Rand) byte {
	if r.Index(2) == 0 {
		return [...]byte{0, 1, 2, 3, 4, 0x7f, 0x80, 0xff}[r.Index(8)]
	}
	return byte(r.Uint64())
}

// Bytes returns a copy of b with one change, which may insert one of words.
func Bytes(r *prng.Rand, b []byte, words []string) []byte {
	b = slices.Clone(b)
	if len(b) == 0 {
		return Random(r, 1+r.Index(4))
	}
	start := r.Index(len(b))
	end := min(start+1+r.Index(16), len(b))
	switch r.Index(8) {
	case 0, 1:
		b[start] ^= 1 << r.Index(8)
	case 2, 3:
		b[start] = randomByte(r)
	case 4:
		b = slices.Delete(b, start, end)
	case 5:
		b = slices.Insert(b, r.Index(len(b)+1), slices.Clone(b[start:end])...)
	case 6:
		b = slices.Insert(b, start, Random(r, end-start)...)
	case 7:
		if len(words) == 0 {
			return b[:start]
		}
		b = slices.Insert(b, start, []byte(words[r.Index(len(words))])...)
	}
	return b
}

// A Sweep is a series of numbered runs, or one shard of such a series.
type Sweep struct {
	Seed uint64
	// Runs counts the runs of all shards together.
	Runs uint64
	// This shard takes the runs whose number is Shard modulo Shards.
	Shard, Shards uint64
}

// Len returns the number of runs in this shard.
func (s Sweep) Len() uint64 {
	if s.Shard >= s.Runs {
		return 0
	}
	return (s.Runs-s.Shard-1)/s.Shards + 1
}

// Run returns the number of this shard's ith run, and a generator that
// depends on nothing but that number and the seed.
func (s Sweep) Run(i uint64) (uint64, *prng.Rand) {
	run := s.Shard + i*s.Shards
	// Neighbouring substreams share state words, so draw a seed from one.
	stream := prng.Substream(s.Seed, run)
	return run, new(prng.New(stream.Uint64()))
}
