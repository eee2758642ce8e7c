package scan

import (
	"reflect"
	"runtime/debug"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A scanner finds all the memory that the roots lead to, and makes an image of it.
type scanner struct {
	planner *shape.Planner
	Known   shapeSet
	// Names has the types that interfaces have held in any world of the game.
	Names *typeNames

	reserved []Reserved

	// Of the constants, the first constLimit are not scanned.
	Constants  *constants
	constLimit int

	skipping

	// Boxed has the shape of each type that has been met in an interface, or declared.
	Boxed map[reflect.Type]*shape.Shape
	// held has those that are not skipped, by the first word of the interface.
	held map[unsafe.Pointer]heldType

	findings

	// Scratch is memory that nothing keeps from one use to the next.
	Scratch shape.Arena
	sorter

	// reading is the reference whose target is being read.
	reading place

	// Err is the first reason why this scan cannot make an image.
	Err error
}

// findings are what the latest scan has found. The next one builds on them.
type findings struct {
	// isSound is set if that scan came to its end.
	isSound bool

	spanSet
	addresses
	repeats
	keyOrder
	mirror
	encoder

	// links has the links of each span in a row.
	links arena[link]
	// Unfiltered has the lists and maps that hold skipped values, as they really are. A rollback puts those back.
	Unfiltered []Span
}

// forget makes the next scan start from nothing.
func (sc *scanner) forget() {
	number := sc.revision.Number
	sc.findings = findings{}
	sc.revision.Number = number
}

// look brings the image up to date with what a list of roots leads to.
func (sc *scanner) look(roots *shape.Shape, pointers unsafe.Pointer) error {
	if sc.isSound && sc.attempt(sc.update) == nil {
		return nil
	}
	// An error must not depend on what earlier scans have found.
	sc.forget()
	return sc.attempt(func() {
		sc.add(shape.Run{Shape: roots, Count: 1}, graph.Roots, pointers, nil)
		sc.scan()
	})
}

// attempt runs work that reads the game's memory.
func (sc *scanner) attempt(work func()) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer sc.catchFault(&err)
	sc.Err, sc.isSound = nil, false
	work()
	sc.isSound = sc.Err == nil
	return sc.Err
}

// update scans only if more than numbers has changed.
func (sc *scanner) update() {
	sc.edits, sc.reading = sc.edits[:0], place{0, sc.Spans[0].Start}
	if !sc.editNumbers() {
		sc.scan()
	} else if len(sc.edits) > 0 {
		sc.revise(true)
	}
}

// scan goes from the roots through all that they lead to, and writes the image.
func (sc *scanner) scan() {
	sc.compact()
	sc.startScan()
	sc.addresses.reset()
	sc.keyOrder.reset()
	sc.repeats.reset()
	sc.Unfiltered = sc.Unfiltered[:0]
	sc.reach(0, 0, nil)
	for sc.Err == nil && sc.visited < len(sc.queue) {
		sc.visitAll()
		if sc.Err == nil {
			// These may add spans.
			sc.findHosts()
			sc.completeHosts()
		}
	}
	if sc.Err == nil {
		sc.checkReserved()
	}
	if sc.Err == nil {
		sc.endScan()
		sc.encode()
	}
}

// Fail notes an error, unless there is one already.
func (sc *scanner) Fail(err error) {
	if sc.Err == nil {
		sc.Err = err
	}
}

// visitAll goes through the spans breadth first, so a long list needs no deep stack.
func (sc *scanner) visitAll() {
	for sc.Err == nil {
		switch {
		case sc.visited < len(sc.queue):
			sc.visited++
			sc.visit(sc.queue[sc.visited-1])
		case len(sc.waiting) > 0:
			sc.orderWaiting()
		default:
			return
		}
	}
}

// visit reaches all that a span leads to. It reads only those references that have changed.
func (sc *scanner) visit(index int32) {
	sp := &sc.Spans[index]
	sc.reading = place{span: index}
	switch {
	case sp.Role == graph.Box && sp.isRead && !sp.hasPrinted:
		// What an interface holds cannot change.
		sc.keepLinks(index, sc.links.at(sp.links))
	case sp.Role == graph.Entries:
		sc.visitMap(index)
	case sp.Count >= longSlice && len(sp.Shape.RefOps) > 0 && sc.repeatsMuch(index):
		sc.followNew(index)
	case !sp.isRead:
		// The rest can wait, because it may turn out to lie in another span.
		if len(sp.Shape.RefOps) > 0 {
			sc.read(index)
		}
	case sp.isResized || !sc.hasSameLinks(sp):
		sc.read(index)
	case sp.links.len > 0:
		sc.keepLinks(index, sc.links.at(sp.links))
	}
}
