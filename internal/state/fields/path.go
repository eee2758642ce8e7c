package fields

import (
	"cmp"
	"strconv"
	"strings"
)

// A Path says where a field lies, such as game.Units[3].HP. It is built step by
// step from the zero value. Two states have the same field where the paths print alike.
type Path struct {
	name string

	// The field is, or lies within, this member of this type.
	owner, member string

	// These are the lengths of two starts of the name, or 0 if it has no such start.
	root, list int32

	// index is the one after the list. It is negative for the key of a map.
	index int32
	// isUnnamed is set for a path that knows only its kind.
	isUnnamed bool
}

// Unnamed returns a path that follows only the [Path.Kind] of the named types that it goes
// through. That takes a fraction of the time of a name.
func Unnamed() Path { return Path{isUnnamed: true} }

// IsUnnamed reports whether the path comes from [Unnamed].
func (p Path) IsUnnamed() bool { return p.isUnnamed }

// WithKindOf returns the path with the type and the member of another.
func (p Path) WithKindOf(other Path) Path {
	p.owner, p.member = other.owner, other.member
	return p
}

// HasKind reports whether a text is the path's [Path.Kind], by a named type.
func (p Path) HasKind(kind string) bool {
	rest, ok := strings.CutPrefix(kind, p.owner)
	return ok && p.owner != "" && len(rest) == len(p.member)+1 && rest[0] == '.' && rest[1:] == p.member
}

// Named returns a path of one step.
func Named(root string) Path { return Path{name: root, root: int32(len(root))} }

// Member returns the path of a struct's field.
func (p Path) Member(name string) Path {
	switch {
	case p.isUnnamed:
	case p.name == "":
		return Named(name)
	default:
		p.name += "." + name
	}
	if p.member == "" {
		p.member = name
	}
	return p
}

// OfType says that the path leads to a value of a named type, whose members then give the [Path.Kind].
func (p Path) OfType(name string) Path {
	p.owner, p.member = name, ""
	return p
}

// At returns the path of a list's element.
func (p Path) At(index int) Path {
	if p.isUnnamed {
		return p
	}
	return p.element(strconv.Itoa(index), int32(index))
}

// Key returns the path of a map's entry.
func (p Path) Key(key string) Path { return p.element(key, -1) }

func (p Path) element(text string, index int32) Path {
	if p.list == 0 {
		p.list, p.index = int32(len(p.name)), index
	}
	p.name += "[" + text + "]"
	return p
}

// Repeated returns the path that takes one printed step the given number of times, as in Next{57}.
func (p Path) Repeated(step string, times int) Path {
	p.name += step + "{" + strconv.Itoa(times) + "}"
	return p
}

func (p Path) Component(name string) Path { return p.Member(name).OfType(name) }

// ParsePath returns the path of a name from a dump in text.
func ParsePath(name string) Path {
	p := Path{name: name, root: int32(strings.IndexAny(name+".", ".["))}
	list, rest, _ := strings.Cut(name, "[")
	digits, _, closed := strings.Cut(rest, "]")
	if index, err := strconv.ParseInt(digits, 10, 32); closed && err == nil {
		p.list, p.index = int32(len(list)), int32(index)
	}
	return p
}

func (p Path) String() string { return p.name }

// Root returns the first step: the name of a tracked value, or a word such as "entity".
func (p Path) Root() string { return p.name[:p.root] }

// Position returns the outermost list on the path, and the index in it.
func (p Path) Position() (list string, index int, ok bool) {
	return p.name[:p.list], int(p.index), p.list > 0 && p.index >= 0
}

// Owner returns the type in the path's [Path.Kind], or "" if that is not known.
func (p Path) Owner() string { return p.owner }

// Kind names the field as it does the same one of any other object, such as Unit.HP.
// Where the type is not known, it is the path without its indexes.
func (p Path) Kind() string {
	switch {
	case p.owner == "":
		return withoutIndexes(p.name)
	case p.member == "":
		return p.owner
	}
	return p.owner + "." + p.member
}

func withoutIndexes(name string) string {
	var kept []byte
	depth := 0
	for _, c := range []byte(name) {
		switch {
		case c == '[':
			depth++
		case c == ']' && depth > 0:
			depth--
		case depth == 0:
			kept = append(kept, c)
		}
	}
	return cmp.Or(string(kept), name)
}
