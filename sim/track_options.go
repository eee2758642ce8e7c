package sim

import (
	"reflect"

	"github.com/laige-go/laige/internal/track/shape"
)

// A TrackOption says more about the types that a world tracks. It applies to all
// of the world's tracked values, because they may share memory. The command
// "mygame audit" prints the options that a game needs.
type TrackOption struct {
	rules  []shape.Rule
	types  []reflect.Type
	shared []any
}

func rulesFor(verb shape.Verb, texts []string) TrackOption {
	var option TrackOption
	for _, text := range texts {
		option.rules = append(option.rules, shape.Rule{Verb: verb, Text: text})
	}
	return option
}

// Skip leaves fields out, as the tag laige:"-" does in a type of your own. Each is
// written Type.Field. A name of the form package.Type is [SkipType] for a type that
// you cannot name in Go. A rollback leaves a skipped field alone, and so does a load.
//
// Skip what differs between machines and does not affect play, such as timers,
// textures and caches. A misspelt field of a known type ends Setup with an error.
// Any other name may be of a type that comes later, so the audit and the sync test
// only warn if it never does.
func Skip(fields ...string) TrackOption { return rulesFor(shape.Skip, fields) }

// SkipType leaves out the values of type T wherever they stand, and the pointers,
// slices and maps that lead to them.
//
// An interface that holds such a value counts as nil. In a slice or a map it does
// not count at all, not even in the length. A rollback puts those back as they were.
// A load keeps the ones that the world has: in their field, or at the end of their
// slice. It drops those in a map.
func SkipType[T any]() TrackOption {
	t := reflect.TypeFor[T]()
	for t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	return TrackOption{rules: []shape.Rule{{Verb: shape.SkipType, Type: t}}}
}

// SkipPackage is [SkipType] for every type of the package with an import path. If
// the path ends in "/...", that includes the packages below it.
func SkipPackage(path string) TrackOption { return rulesFor(shape.SkipPackage, []string{path}) }

// Const freezes all the objects that some fields lead to when Setup ends, such as
// assets and tables of rules. Each is written Type.Field.
//
// The objects are hashed once, so other data shows as a difference at tick 0, and
// a save of it does not load. After that they are neither scanned nor saved, and no
// restore touches them. Which of them a pointer leads to is still state, and a load
// makes it point to this world's own.
//
// The game must not change them. The audit and the sync test check that.
func Const(fields ...string) TrackOption { return rulesFor(shape.Const, fields) }

// Types lists, by a value of each, the types that tracked interfaces may come to
// hold. A save can be loaded only if its types are listed, or have been in an
// interface in this process already. A pointer among the values is also [Shared],
// which suits a sentinel error.
func Types(values ...any) TrackOption {
	var option TrackOption
	for _, value := range values {
		option.types = append(option.types, reflect.TypeOf(value))
		if reflect.ValueOf(value).Kind() == reflect.Pointer {
			option.shared = append(option.shared, value)
		}
	}
	return option
}

// Shared lists the package variables that the game may come to point to during play, such as
// tables and sentinel errors. Give pointers, slices and maps as they are, and the address of
// any other variable. All that they lead to counts too.
//
// A load then points to those very variables, and fails if one is not as it was in the
// saved world. Listing them changes no checksum, and a save from before still loads.
func Shared(variables ...any) TrackOption { return TrackOption{shared: variables} }

// TypeNames is [Types] by name, such as "*physics.contact", so that it can list the
// unexported types of other packages.
func TypeNames(names ...string) TrackOption { return rulesFor(shape.TypeNames, names) }
