//go:build !amd64 || purego

package fnv1a

const hasVector = false

func dot(low uint8, b *[blockSize]byte, w *weights, s *sums) { dotPortable(low, b, w, s) }
