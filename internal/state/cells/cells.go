// Package cells reads the state of an engine in C, or in another language that uses
// laige.h. Such a state is the calls that the engine's visit has made, in their order.
//
// Each call is a cell of two little-endian u64s, a key and a value:
//
//	key    the name's hash in the high 56 bits, and a kind in the low 8
//	value  a number's bits, a length, the index of a scope, or 0
//
// The bytes of a text or of raw memory follow in cells of their own, eight in each.
// The names stand apart, each once and with a 0 after it. They are no part of what
// is compared, so a state may have names that it does not use.
package cells

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
)

// A State has a region for each of these.
const (
	Names = iota
	Cells
	Parts
)

// A State is the regions of one visit.
type State [Parts][]byte

// Size is the bytes of one cell.
const Size = 16

// A Kind says what a cell is. The letters are the same as in laige.h, and files store them.
type Kind byte

// The kinds. A whole number is an Int unless it is too large for one, so its type does not count.
const (
	Int     Kind = 'i'
	Uint    Kind = 'u'
	Bool    Kind = 'b'
	Float   Kind = 'f'
	Double  Kind = 'd'
	Text    Kind = 't'
	Bytes   Kind = 'x'
	more    Kind = '+'
	enter   Kind = '{'
	enterAt Kind = '['
	leave   Kind = '}'
)

// maxDepth bounds the nesting of scopes, and with it the recursion here.
const maxDepth = 256

var le = binary.LittleEndian

// hashName returns a key without its kind. The key of the empty name is 0.
func hashName(name []byte) uint64 {
	h := fnv.New64a()
	empty := h.Sum64()
	h.Write(name)
	return (h.Sum64() ^ empty) &^ 0xff
}

// Check reports why a state from a file cannot be read. All other code may assume that it has passed.
func (s *State) Check() error {
	if len(s[Cells])%Size != 0 {
		return errors.New("the last cell is cut off")
	}
	depth := 0
	for rest := s[Cells]; len(rest) > 0; {
		kind, value := Kind(rest[0]), le.Uint64(rest[8:])
		rest = rest[Size:]
		switch kind {
		case Int, Uint, Bool, Float, Double:
		case Text, Bytes:
			if value > uint64(len(rest)/2) {
				return fmt.Errorf("a value of %d bytes is cut off", value)
			}
			for range dataCells(value) {
				if Kind(rest[0]) != more {
					return fmt.Errorf("a value of %d bytes is cut off", value)
				}
				rest = rest[Size:]
			}
		case enter, enterAt:
			depth++
		case leave:
			// A visit that leaves too often has always been let pass.
			depth = max(depth-1, 0)
		default:
			return fmt.Errorf("a cell has the kind %#x, which does not belong there", byte(kind))
		}
		if depth > maxDepth {
			return fmt.Errorf("the scopes nest over %d deep", maxDepth)
		}
	}
	return nil
}

// dataCells returns how many cells hold length bytes.
func dataCells(length uint64) int { return int((length + 7) / 8) }

// Checksum returns what laige_box_end does. Each cell is mixed by itself, so that a
// CPU can work on several at once. The result is never 0, which stands for none.
func (s *State) Checksum() uint64 {
	var sum, place uint64
	for rest := s[Cells]; len(rest) >= Size; rest = rest[Size:] {
		place += 0x9e3779b97f4a7c15
		x := (le.Uint64(rest) + place) ^ le.Uint64(rest[8:])
		x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
		x = (x ^ x>>27) * 0x94d049bb133111eb
		sum += x ^ x>>31
	}
	return max(sum, 1)
}
