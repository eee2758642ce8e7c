package track

import (
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unsafe"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/state/graph"
)

// qualifier matches a package's path in front of a name.
var qualifier = regexp.MustCompile(`[\pL\pN_./%~-]+\.`)

// typeName names a type in one word. The arguments of a generic type lose their
// packages, whose paths depend on how the program was built.
func typeName(t reflect.Type) string {
	var name string
	switch {
	case t.Name() != "":
		name = t.String()
		if i := strings.Index(name, "["); i >= 0 {
			name = name[:i] + qualifier.ReplaceAllString(name[i:], "")
		}
	case t.Kind() == reflect.Pointer:
		name = "*" + typeName(t.Elem())
	case t.Kind() == reflect.Slice:
		name = "[]" + typeName(t.Elem())
	case t.Kind() == reflect.Array:
		name = "[" + strconv.Itoa(t.Len()) + "]" + typeName(t.Elem())
	case t.Kind() == reflect.Map:
		name = "map[" + typeName(t.Key()) + "]" + typeName(t.Elem())
	default:
		name = t.Kind().String()
	}
	return asWord(name)
}

// asWord makes a name fit for an image.
func asWord(name string) string { return text.Clip(strings.ReplaceAll(name, " ", ""), graph.MaxName) }

// bareName returns the name of a type without its package or its arguments.
func bareName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

// qualifiedName returns the name of a type with its package's, but without its arguments.
func qualifiedName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.String(), "[")
	return name
}

// pathTo names the slot at an address within a span, for an error. A scan that
// fails leaves no image from which package graph could do so.
func (sc *scanner) pathTo(index int32, slot unsafe.Pointer) string {
	const maxHops = 12
	path := ""
	for hops := 0; ; hops++ {
		sp := &sc.spans[index]
		hop := sp.pathWithin(slot)
		switch {
		case index == 0:
			return hop[1:] + path
		case hops < maxHops:
			path = hop + path
		case hops == maxHops:
			path = ".." + path
		}
		index, slot = sp.parent, sp.slot
	}
}

// pathToSpan names the first reference that led to a span.
func (sc *scanner) pathToSpan(index int32) string {
	return sc.pathTo(sc.spans[index].parent, sc.spans[index].slot)
}

func (sp *span) pathWithin(slot unsafe.Pointer) string {
	s, offset := sp.shape, int(uintptr(slot)-uintptr(sp.start))
	path := ""
	if sp.role == graph.Entries {
		path = "[...]"
		offset %= s.size.memory
		f, _ := s.fieldAt(offset, inMemory)
		s, offset = f.shape, offset-f.offset.memory
	} else if sp.count > 1 {
		path = "[" + strconv.Itoa(offset/s.size.memory) + "]"
		offset %= s.size.memory
	}
	for {
		if s.image.Kind == graph.Array {
			s = s.elem
			path += "[" + strconv.Itoa(offset/s.size.memory) + "]"
			offset %= s.size.memory
			continue
		}
		f, ok := s.fieldAt(offset, inMemory)
		if !ok {
			return path
		}
		path += "." + f.name
		s, offset = f.shape, offset-f.offset.memory
	}
}
