package graph

// A Revision says how the image of a running game follows from the one before. It
// saves a journal work, and has no part in what the image means.
type Revision struct {
	// Number goes up by one whenever the image may have changed. It is never 0.
	Number uint64

	// If IsEdit is set, only these ranges of the data have changed with the last number. They are in order.
	IsEdit bool
	Edits  []Range

	// Objects has one for each block. Layout is the number at which they last changed.
	Objects []Object
	Layout  uint64
}

// A Range is the bytes from From up to To.
type Range struct{ From, To int }

// An Object says where a block starts in the data and in the text. Its ID is most
// likely the same as long as the game's object lives.
type Object struct {
	ID         uint64
	Data, Text int32
}
