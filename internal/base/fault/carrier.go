package fault

// A Carrier lets a public struct, which embeds one, bring an error to the command
// line. Its only method is unexported, so it adds nothing to that struct's API.
type Carrier struct{ err error }

func (c *Carrier) carried() *error { return &c.err }

// Carried returns the error that a struct carries, to read or to set.
func Carried(holder interface{ carried() *error }) *error { return holder.carried() }
