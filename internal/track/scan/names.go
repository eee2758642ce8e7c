package scan

import (
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// pathTo names the slot at an address within a span, for an error. A scan that
// fails leaves no image from which package graph could do so.
func (sc *scanner) pathTo(index int32, slot unsafe.Pointer) string {
	const maxHops = 12
	path := ""
	for hops := 0; ; hops++ {
		sp := &sc.Spans[index]
		hop := sp.pathWithin(slot, false)
		switch {
		case index == 0:
			return hop[1:] + path
		case hops < maxHops:
			path = hop + path
		case hops == maxHops:
			path = ".." + path
		}
		index, slot = sp.Parent, sp.slot
	}
}

// pathToSpan names the first reference that led to a span.
func (sc *scanner) pathToSpan(index int32) string {
	return sc.pathTo(sc.Spans[index].Parent, sc.Spans[index].slot)
}

// pathWithin names a slot of the span. It can show a map's key, if that is a number or a string.
func (sp *Span) pathWithin(slot unsafe.Pointer, showsKey bool) string {
	path, _ := sp.slotAt(slot, showsKey)
	return path
}

// slotAt is pathWithin, and also returns the slot's shape.
func (sp *Span) slotAt(slot unsafe.Pointer, showsKey bool) (string, *shape.Shape) {
	s, offset := sp.Shape, int(uintptr(slot)-uintptr(sp.Start))
	path := ""
	if sp.Role == graph.Entries {
		path = "[...]"
		if showsKey {
			path = sp.keyText(offset / s.Size.Memory)
		}
		offset %= s.Size.Memory
		f, _ := s.FieldAt(offset, shape.InMemory)
		s, offset = f.Shape, offset-f.Offset.Memory
	} else if sp.Count > 1 {
		path = "[" + strconv.Itoa(offset/s.Size.Memory) + "]"
		offset %= s.Size.Memory
	}
	for {
		if s.Image.Kind == graph.Array {
			s = s.Elem
			path += "[" + strconv.Itoa(offset/s.Size.Memory) + "]"
			offset %= s.Size.Memory
			continue
		}
		f, ok := s.FieldAt(offset, shape.InMemory)
		if !ok {
			return path, s
		}
		path += "." + f.Name
		s, offset = f.Shape, offset-f.Offset.Memory
	}
}

// keyText names an entry of a map.
func (sp *Span) keyText(index int) string {
	keyField := sp.Shape.Fields[0]
	key := keyField.Shape.Value(unsafe.Add(sp.Shape.At(sp.Start, index), keyField.Offset.Memory))
	switch {
	case key.Kind() == reflect.String:
		return "[" + strconv.Quote(key.String()) + "]"
	case len(keyField.Shape.LinkOps) == 0:
		return "[" + numbersText(key) + "]"
	}
	return "[...]"
}

// numbersText prints a value that holds only numbers. It calls no method of the game's.
func numbersText(v reflect.Value) string {
	var parts []string
	switch {
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			parts = append(parts, numbersText(v.Index(i)))
		}
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			parts = append(parts, numbersText(field))
		}
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	case v.CanComplex():
		return strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits())
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool())
	}
	return "{" + strings.Join(parts, ",") + "}"
}
