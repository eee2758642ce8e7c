package fields

import (
	"fmt"
	"strings"
)

// A Thaw is a constant that has changed. Its Path is empty if there is none.
type Thaw struct {
	// Path names the constant, and Option is the one that has frozen it.
	Path, Option string
	// Kinds has the changed fields of all constants as Type.Field, if an earlier check had found none.
	Kinds []string
}

// Advice says what has changed, and what to do.
func (t Thaw) Advice() string {
	if len(t.Kinds) == 0 {
		return fmt.Sprintf("%s has changed, so it is no constant; remove %s", t.Path, t.Option)
	}
	return fmt.Sprintf("%s has changed, so it is no constant; remove %s, or skip what has changed if that is only a cache: %s", t.Path, t.Option, strings.Join(t.Kinds, ", "))
}
