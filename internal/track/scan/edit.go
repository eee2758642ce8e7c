package scan

import (
	"bytes"
	"runtime/debug"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// edit brings the image up to date without a scan, and reports whether it could.
// It cannot if a reference, a string or a map has changed.
func (sc *scanner) edit() (ok bool, err error) {
	m := &sc.mirror
	if !m.isValid {
		return false, nil
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		// After a bad address, the scan that follows names the field.
		if value := recover(); value != nil && !isBadAddress(value) {
			m.isValid = false
			err = ownFault(value)
		}
	}()

	// A journal may yet need the last edits, so the new ones go after them at first.
	old := len(m.revision.Edits)
	m.revision.Edits = append(m.revision.Edits, graph.Range{To: -1})
	if !sc.editObjects() || slices.ContainsFunc(m.printed, func(p mirroredValue) bool { return !p.codec.Same(p.value, p.saved) }) {
		return false, nil
	}
	edits := m.revision.Edits[old+1:]
	if len(edits) == 0 {
		m.revision.Edits = m.revision.Edits[:old]
		return true, nil
	}
	m.revision.Edits = append(m.revision.Edits[:0], edits...)
	m.revision.Number++
	m.revision.IsEdit = true
	// Keys that are pointers may be in the order of the numbers that they lead to.
	return !sc.orderedByContents, nil
}

func (sc *scanner) editObjects() bool {
	m, data := &sc.mirror, sc.Image[graph.Data]
	for rest := m.skipUnchanged(m.objects, data); len(rest) > 0; rest = m.skipUnchanged(rest[1:], data) {
		switch o := &rest[0]; o.kind {
		case inImageKind:
			copy(data[o.data:], shape.BytesAt(o.start, int(o.size)))
			m.revision.Edits = appendRange(m.revision.Edits, int(o.data), int(o.data+o.size))
		case wholeKind, partialKind:
			if !m.editValues(o, data) {
				return false
			}
		case mapKind:
			if m.readMap(o.shape, &o.start) != m.maps[o.saved] {
				return false
			}
		}
	}
	return true
}

// skipUnchanged returns the objects from the first that differs from its copy, or that needs more
// than a comparison of its bytes. Much of a box's time goes here, so it makes no call for a small object.
func (m *mirror) skipUnchanged(objects []mirrored, data []byte) []mirrored {
	copies := [...]unsafe.Pointer{
		inImageKind: unsafe.Pointer(unsafe.SliceData(data)),
		wholeKind:   unsafe.Pointer(unsafe.SliceData(m.memory)),
	}
	for i := range objects {
		o := &objects[i]
		if o.kind > wholeKind {
			return objects[i:]
		}
		p, q, size := o.start, unsafe.Add(copies[o.kind], o.saved), int(o.size)
		var difference uint64
		switch {
		case size == 4:
			difference = uint64(le.Uint32((*[4]byte)(p)[:]) ^ le.Uint32((*[4]byte)(q)[:]))
		case size < 8 || size > 128:
			if !bytes.Equal(shape.BytesAt(p, size), shape.BytesAt(q, size)) {
				return objects[i:]
			}
		case size <= 16:
			difference = wordDifference(p, q, 0) | wordDifference(p, q, size-8)
		default:
			// The last two words may overlap with those before them.
			difference = wordDifference(p, q, size-16) | wordDifference(p, q, size-8)
			for offset := 0; offset < size-16; offset += 16 {
				difference |= wordDifference(p, q, offset) | wordDifference(p, q, offset+8)
			}
		}
		if difference != 0 {
			return objects[i:]
		}
	}
	return nil
}

func wordDifference(p, q unsafe.Pointer, offset int) uint64 {
	return le.Uint64((*[8]byte)(unsafe.Add(p, offset))[:]) ^ le.Uint64((*[8]byte)(unsafe.Add(q, offset))[:])
}

// editValues writes the numbers of the values that have changed. It returns false if more than numbers has.
func (m *mirror) editValues(o *mirrored, data []byte) bool {
	s, stretches := o.shape, m.stretchesOf(o.shape)
	at := int(o.data)
	for offset := 0; offset < int(o.size); offset += s.Size.Memory {
		value, saved := unsafe.Add(o.start, offset), m.memory[int(o.saved)+offset:]
		if !sameStretches(stretches, value, saved) {
			if !editValue(data[at:], s, value, saved) {
				return false
			}
			m.save(s, value, saved)
			m.revision.Edits = appendRange(m.revision.Edits, at, at+s.Size.Image)
		}
		at += s.Size.Image
	}
	return true
}

func sameStretches(stretches []graph.Range, value unsafe.Pointer, saved []byte) bool {
	for _, stretch := range stretches {
		if !bytes.Equal(shape.BytesAt(unsafe.Add(value, stretch.From), stretch.To-stretch.From), saved[stretch.From:stretch.To]) {
			return false
		}
	}
	return true
}

// editValue writes a value's numbers at the start of out, as long as the rest of it is as saved.
func editValue(out []byte, s *shape.Shape, value unsafe.Pointer, saved []byte) bool {
	for i := range s.Ops {
		o := &s.Ops[i]
		if o.Kind == shape.OpEmpty || o.Kind == shape.OpPrinted {
			continue
		}
		to, from, was := out[o.Offset.Image:], unsafe.Add(value, o.Offset.Memory), saved[o.Offset.Memory:]
		switch o.Kind {
		case shape.OpBytes:
			copy(to, shape.BytesAt(from, o.Count))
		case shape.OpNumber:
			o.Shape.WriteNumber(to, from)
		case shape.OpArray:
			for j := range o.Count {
				if !editValue(to[j*o.Shape.Size.Image:], o.Shape, o.Shape.At(from, j), was[j*o.Shape.Size.Memory:]) {
					return false
				}
			}
		default:
			if size := o.Shape.Size.Memory; !bytes.Equal(shape.BytesAt(from, size), was[:size]) {
				return false
			}
		}
	}
	return true
}
