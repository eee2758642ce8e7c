package packed

import "encoding/binary"

// This file reads numbers and bytes from a slice that may come from anyone.

// A Cursor takes values from the start of Rest. After its first failure it
// returns zeros, so a caller may check [Reader.Failed] once for many reads.
type Cursor struct {
	Rest   []byte
	failed bool
}

// Failed reports whether the bytes have ended too soon, or held a number out of range.
func (r *Cursor) Failed() bool { return r.failed }

// Fail drops the remaining bytes, and makes [Reader.Failed] true.
func (r *Cursor) Fail() { *r = Cursor{failed: true} }

// Uint64 reads an unsigned varint.
func (r *Cursor) Uint64() uint64 {
	n, size := binary.Uvarint(r.Rest)
	if size <= 0 {
		r.Fail()
		return 0
	}
	r.Rest = r.Rest[size:]
	return n
}

// Int reads an unsigned varint, and fails if it is above limit.
func (r *Cursor) Int(limit int) int {
	n := r.Uint64()
	if limit < 0 || n > uint64(limit) {
		r.Fail()
		return 0
	}
	return int(n)
}

// Bytes returns the next n bytes, without copying them.
func (r *Cursor) Bytes(n int) []byte {
	if n < 0 || n > len(r.Rest) {
		r.Fail()
		return nil
	}
	b := r.Rest[:n]
	r.Rest = r.Rest[n:]
	return b
}

// AppendInt appends some numbers that are not negative.
func AppendInt(b []byte, numbers ...int) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, uint64(n))
	}
	return b
}
