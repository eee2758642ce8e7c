package cli

import "github.com/laige-go/laige/internal/state/fields"

// These flags choose fields by name. Each may be given several times.
var (
	Only   = Text("only", "a pattern")
	Ignore = Text("ignore", "a pattern")
)

// Filter returns the patterns of --only and --ignore.
func (t *Tool) Filter() fields.Filter {
	return fields.Filter{Only: Only.All(t), Ignore: Ignore.All(t)}
}
