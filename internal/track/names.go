package track

import (
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/state/graph"
)

// typeName names a type in one word. The arguments of a generic type lose their
// packages, whose paths depend on how the program was built.
func typeName(t reflect.Type) string {
	return typeNameWith(t, func(_ reflect.Type, _, name string) string { return name })
}

// typeNameWith is typeName with a function that names the arguments.
func typeNameWith(t reflect.Type, nameArgument func(generic reflect.Type, packagePath, name string) string) string {
	typeName := func(t reflect.Type) string { return typeNameWith(t, nameArgument) }
	var name string
	switch {
	case t.Name() != "":
		name = t.String()
		if i := strings.Index(name, "["); i >= 0 {
			name = name[:i] + qualifiedArgument.ReplaceAllStringFunc(name[i:], func(argument string) string {
				packagePath, name, _ := cutLast(argument, ".")
				return nameArgument(t, packagePath, name)
			})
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
		hop := sp.pathWithin(slot, false)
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

// pathWithin names a slot of the span. It can show a map's key, if that is a number or a string.
func (sp *span) pathWithin(slot unsafe.Pointer, showsKey bool) string {
	s, offset := sp.shape, int(uintptr(slot)-uintptr(sp.start))
	path := ""
	if sp.role == graph.Entries {
		path = "[...]"
		if showsKey {
			path = sp.keyText(offset / s.size.memory)
		}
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

// keyText names an entry of a map.
func (sp *span) keyText(index int) string {
	keyField := sp.shape.fields[0]
	key := keyField.shape.value(unsafe.Add(sp.shape.at(sp.start, index), keyField.offset.memory))
	switch {
	case key.Kind() == reflect.String:
		return "[" + strconv.Quote(key.String()) + "]"
	case key.CanInt():
		return "[" + strconv.FormatInt(key.Int(), 10) + "]"
	case key.CanUint():
		return "[" + strconv.FormatUint(key.Uint(), 10) + "]"
	}
	return "[...]"
}
