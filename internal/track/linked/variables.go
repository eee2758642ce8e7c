package linked

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"
)

// The linker marks where each kind of package variable starts and ends.

//go:linkname dataStart runtime.data
var dataStart byte

//go:linkname dataEnd runtime.edata
var dataEnd byte

//go:linkname zeroedStart runtime.bss
var zeroedStart byte

//go:linkname zeroedEnd runtime.ebss
var zeroedEnd byte

//go:linkname flatDataStart runtime.noptrdata
var flatDataStart byte

//go:linkname flatDataEnd runtime.enoptrdata
var flatDataEnd byte

//go:linkname flatZeroedStart runtime.noptrbss
var flatZeroedStart byte

//go:linkname flatZeroedEnd runtime.enoptrbss
var flatZeroedEnd byte

// The runtime has promised to keep this function. It must be given only pointers that are in use.
//
//go:linkname findObject runtime.findObject
func findObject(p, refBase, refOffset uintptr) (base uintptr, span unsafe.Pointer, index uintptr)

type section struct{ start, end *byte }

// sections starts with the two that can hold pointers.
var sections = [...]section{{&dataStart, &dataEnd}, {&zeroedStart, &zeroedEnd}, {&flatDataStart, &flatDataEnd}, {&flatZeroedStart, &flatZeroedEnd}}

func addressOf[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// IsOnHeap reports whether the collector manages the memory at an address.
func IsOnHeap(p unsafe.Pointer) bool {
	base, _, _ := findObject(uintptr(p), 0, 0)
	return base != 0
}

// A holder is a word of a package variable, with the address that it held.
type holder struct {
	address uintptr
	word    *[3]uintptr
}

// holders has what the package variables pointed to when it was first asked for, by address.
var holders = sync.OnceValue(readHolders)

// readHolders reads variables that other goroutines may be writing. A stale word does no harm,
// because it is only ever compared.
//
//go:norace
//go:nocheckptr
func readHolders() (all []holder) {
	const wordSize, firstAddress = unsafe.Sizeof(uintptr(0)), 4096
	for _, s := range sections[:2] {
		for offset := -addressOf(s.start) % wordSize; addressOf(s.start)+offset+3*wordSize <= addressOf(s.end); offset += wordSize {
			word := (*[3]uintptr)(unsafe.Add(unsafe.Pointer(s.start), offset))
			if address := word[0]; address >= firstAddress && !isStatic(address) {
				all = append(all, holder{address, word})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b holder) int { return cmp.Compare(a.address, b.address) })
	return slices.CompactFunc(all, func(a, b holder) bool { return a.address == b.address })
}

func isStatic(address uintptr) bool {
	for _, s := range sections {
		if addressOf(s.start) <= address && address < addressOf(s.end) {
			return true
		}
	}
	return false
}

// A Finder tells whether objects belong to package variables. It knows those that the linker
// has laid out, and those that a variable pointed straight at when the first finder was made.
// It misses the ones further off, such as the values of a map.
type Finder struct {
	holders []holder

	// next is the index of the first holder past the latest address. The one before it
	// has been found not to reach that address if isPassed is set.
	next     int
	isPassed bool
}

// NewFinder returns a finder. Give it ascending addresses.
func NewFinder() Finder { return Finder{holders: holders()} }

// Find returns a number for an object that belongs to a package variable. That number is
// the same in every run of this very program.
func (f *Finder) Find(p unsafe.Pointer) (id uint64, ok bool) {
	address := uintptr(p)
	if isStatic(address) {
		return uint64(address - addressOf(&dataStart)), true
	}
	f.seek(address)
	if f.next == 0 || f.isPassed {
		return 0, false
	}
	h := f.holders[f.next-1]
	base, _, _ := findObject(address, 0, 0)
	if base == 0 || h.address < base {
		f.isPassed = true
		return 0, false
	}
	return uint64(addressOf(h.word)-addressOf(&dataStart))<<32 + uint64(address-h.address), h.reaches(address, base)
}

func (f *Finder) seek(address uintptr) {
	if f.next < len(f.holders) && f.holders[f.next].address <= address {
		f.next, _ = slices.BinarySearchFunc(f.holders, address+1, func(h holder, address uintptr) int { return cmp.Compare(h.address, address) })
		f.isPassed = false
	}
}

// reaches reports whether the variable still leads to an address in the allocation that it points into.
//
//go:norace
func (h holder) reaches(address, base uintptr) bool {
	// Unrelated objects share an allocation of this size, so there only a slice reaches past its first value.
	const tiny = 16
	length, capacity := h.word[1], h.word[2]
	isSlice := 1 < length && length <= capacity
	return h.word[0] == h.address && (address == h.address || address-base >= tiny || isSlice)
}
