//go:build !purego

package fnv1a

import "golang.org/x/sys/cpu"

var hasVector = cpu.X86.HasAVX2

// dot is [dotPortable] in AVX2.
//
//go:noescape
func dot(low uint8, b *[blockSize]byte, w *weights, s *sums)
