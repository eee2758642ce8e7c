// Package fnv1a computes 64-bit FNV-1a, the hash behind every Laige checksum.
// It gives the same bits as hash/fnv, several times faster.
package fnv1a

import "encoding/binary"

// A Hash is the running state, which is also the result so far.
type Hash uint64

// Offset is the hash of no bytes.
const Offset Hash = 0xcbf29ce484222325

const (
	prime  = 0x100000001b3
	prime7 = prime * prime * prime * prime * prime * prime * prime % (1 << 64)
	prime6 = prime * prime * prime * prime * prime * prime % (1 << 64)
)

// Bytes returns the state after b.
func (h Hash) Bytes(b []byte) Hash {
	if len(b) >= vectorMin && hasVector {
		return h.vector(b)
	}
	return h.serial(b)
}

func (h Hash) serial(b []byte) Hash {
	for _, c := range b {
		h = (h ^ Hash(c)) * prime
	}
	return h
}

// Words returns the state after each word's 8 bytes, most significant first.
func (h Hash) Words(words ...uint64) Hash {
	for _, w := range words {
		for shift := 56; shift >= 0; shift -= 8 {
			h = (h ^ Hash(w>>shift&0xff)) * prime
		}
	}
	return h
}

// Short is Words(uint64(w)). A zero byte only multiplies, so the leading
// zeros fold into one step.
func (h Hash) Short(w uint16) Hash {
	if w < 0x100 {
		return (h*prime7 ^ Hash(w)) * prime
	}
	return ((h*prime6^Hash(w>>8))*prime ^ Hash(w&0xff)) * prime
}

// AppendWords appends the bytes that [Hash.Words] hashes.
func AppendWords(b []byte, words ...uint64) []byte {
	for _, w := range words {
		b = binary.BigEndian.AppendUint64(b, w)
	}
	return b
}

// power returns base^n modulo 2^64.
func power(base Hash, n int) Hash {
	result := Hash(1)
	for ; n > 0; n >>= 1 {
		if n&1 == 1 {
			result *= base
		}
		base *= base
	}
	return result
}
