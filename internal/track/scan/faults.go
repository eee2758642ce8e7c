package scan

import (
	"fmt"
	"runtime/debug"
	"unsafe"
)

// Unsafe code can give a value memory that is not of its type, as an ECS may do
// with its columns. A scan would then follow what is no pointer. It checks what it
// can, and turns a fault into an error.

// No object lies below firstAddress.
const firstAddress = 4096

// A place is an address within a span. Without a slot, it stands for the reference that first led to the span.
type place struct {
	span int32
	slot unsafe.Pointer
}

func (sc *scanner) refuseMemory(index int32, slot unsafe.Pointer) {
	sc.refuseSlot(index, slot, "whose memory is not of its declared type", "look for a conversion through unsafe.Pointer")
}

// catchFault must be deferred. It sets the error of a scan that has panicked.
func (sc *scanner) catchFault(err *error) {
	switch value := recover(); {
	case value == nil:
	case isBadAddress(value):
		p := sc.reading
		if p.slot == nil {
			p = place{sc.Spans[p.span].Parent, sc.Spans[p.span].slot}
		}
		sc.refuseMemory(p.span, p.slot)
		*err = sc.Err
	default:
		*err = ownFault(value)
	}
}

// isBadAddress reports whether a panic is a read of memory that the process does not have.
// Following nil does not count: the scan checks the game's pointers for that, so it is our own bug.
func isBadAddress(panicValue any) bool {
	_, ok := panicValue.(interface{ Addr() uintptr })
	return ok
}

// ownFault is the error for a panic that no game can be blamed for. Call it while the stack still shows the panic.
func ownFault(panicValue any) error {
	return fmt.Errorf("this is a bug in Laige, and not in the game; please report it: reading the tracked values panicked: %v\n%s", panicValue, debug.Stack())
}

// isBelowMemory reports whether a pointer that is not nil leads to where no object can be.
func isBelowMemory(p unsafe.Pointer) bool { return p != nil && uintptr(p) < firstAddress }
