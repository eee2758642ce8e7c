//go:build !amd64 || purego

package fnv1a

const hasVector = false

// Only tests get here, to check the vector method on every platform.
func dot(low uint8, b *[blockSize]byte, w *weights, s *sums) { dotPortable(low, b, w, s) }
