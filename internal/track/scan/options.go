package scan

import (
	"reflect"

	"github.com/laige-go/laige/internal/track/shape"
)

// A Plan is what a game's Setup has asked to track.
type Plan struct {
	Roots []Root
	Options
}

// A Root is one tracked value.
type Root struct {
	Name string

	// Pointer is a pointer that is not nil.
	Pointer reflect.Value

	// Export, if set, brings the value up to date before it is read. Import then
	// hands it back to the game after a restore, and is nil if that cannot be done.
	Export func()
	Import func() error
}

// Options apply to all of a tracker's roots.
type Options struct {
	Rules []shape.Rule

	// Types are those that interfaces may come to hold.
	Types []reflect.Type

	// Shared leads to package variables that the values may come to point to.
	Shared []any

	// IsAlone is for the world of a check that will never run its other worlds again. It loads as the only world of a process would.
	IsAlone bool

	// Game is the name of the game, whose worlds must not mistake each other's types.
	Game string

	// Reserved is the world's own memory, into which no tracked value may point.
	Reserved []Reserved
}

// Reserved memory has a name for messages.
type Reserved struct {
	Name   string
	Memory []byte
}
