package advice

// An Activity notices whether a run gave a check anything to check. A game
// whose state lies outside its world passes every check, and its author has to
// be told. The zero value has seen nothing.
type Activity struct {
	// Changed is set once a state has differed from the first.
	Changed bool

	// Filled is set once a state has held anything.
	Filled bool

	first   uint64
	started bool
}

// See takes the checksum of the next state, and whether that state is empty.
func (a *Activity) See(checksum uint64, empty bool) {
	if !a.started {
		a.started, a.first = true, checksum
	}
	a.Changed = a.Changed || checksum != a.first
	a.Filled = a.Filled || !empty
}

// Event is the name of the log event that carries a [Activity.Warning].
const Event = "replay/nothing_checked"

// Warning says why nothing was checked, or returns "" if something was.
func (a Activity) Warning() string {
	switch {
	case a.Changed:
		return ""
	case a.Filled:
		return "the state never changes, so this checked nothing; is the game's state in its world, and does the run have ticks and input?"
	}
	return "the state is empty, so this checked nothing; keep the game's state in its world"
}

// LeftOutEvent is the name of the log event that carries [LeftOut].
const LeftOutEvent = "replay/left_out"

// LeftOut words what a check that has passed did not look at.
func LeftOut(what string) string { return "this does not cover what the game leaves out: " + what }
