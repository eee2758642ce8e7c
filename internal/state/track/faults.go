package track

import "unsafe"

// Unsafe code can give a value memory that is not of its type, as an ECS may do
// with its columns. A scan would then follow what is no pointer. It checks what it
// can, and turns a fault into an error.

// No object lies below firstAddress.
const firstAddress = 4096

// A place is an address within a span.
type place struct {
	span int32
	slot unsafe.Pointer
}

func (sc *scanner) refuseMemory(index int32, slot unsafe.Pointer) {
	sc.refuseSlot(index, slot, "whose memory is not of its declared type", "look for a conversion through unsafe.Pointer")
}

// catchFault must be deferred. It sets the error of a scan that has panicked.
func (sc *scanner) catchFault(err *error) {
	if recover() != nil {
		sc.refuseMemory(sc.reading.span, sc.reading.slot)
		*err = sc.err
	}
}
