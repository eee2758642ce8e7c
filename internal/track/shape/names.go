package shape

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/state/graph"
)

// TypeName names a type in one word. The arguments of a generic type lose their
// packages, whose paths depend on how the program was built.
func TypeName(t reflect.Type) string {
	return typeNameWith(t, func(_ reflect.Type, _, name string) string { return name })
}

// typeNameWith is TypeName with a function that names the arguments.
func typeNameWith(t reflect.Type, nameArgument func(generic reflect.Type, packagePath, name string) string) string {
	typeName := func(t reflect.Type) string { return typeNameWith(t, nameArgument) }
	var name string
	switch {
	case t.Name() != "":
		name = t.String()
		if i := strings.Index(name, "["); i >= 0 {
			name = name[:i] + qualifiedArgument.ReplaceAllStringFunc(name[i:], func(argument string) string {
				packagePath, name, _ := CutLast(argument, ".")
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
	return AsWord(name)
}

// AsWord makes a name fit for an image.
func AsWord(name string) string { return text.Clip(strings.ReplaceAll(name, " ", ""), graph.MaxName) }

// BareName returns the name of a type without its package or its arguments.
func BareName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

// QualifiedName returns the name of a type with its package's, but without its arguments.
func QualifiedName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.String(), "[")
	return name
}

// PathInType names what lies at an offset in a value, whether that is tracked or
// not. Its kind is the innermost struct with the field. An entry of a map goes by its value.
func PathInType(t reflect.Type, offset int, isEntry bool) (path, kind string) {
	if isEntry {
		t, offset = t.Field(1).Type, offset-int(t.Field(1).Offset)
	}
	kind = TypeName(t)
	for t.Kind() == reflect.Array || t.Kind() == reflect.Struct {
		if t.Kind() == reflect.Array {
			t = t.Elem()
			path += "[" + strconv.Itoa(offset/int(t.Size())) + "]"
			offset %= int(t.Size())
			continue
		}
		for f := range t.Fields() {
			if offset < int(f.Offset+f.Type.Size()) {
				path, kind = path+"."+f.Name, BareName(t)+"."+f.Name
				t, offset = f.Type, offset-int(f.Offset)
				break
			}
		}
	}
	return path, kind
}

func CutLast(s, separator string) (before, after string, found bool) {
	i := strings.LastIndex(s, separator)
	if i < 0 {
		return s, "", false
	}
	return s[:i], s[i+len(separator):], true
}
