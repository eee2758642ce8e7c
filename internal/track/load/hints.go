package load

import (
	"github.com/laige-go/laige/internal/track/scan"
)

// parsedHints are the hints of an image that is being loaded.
type parsedHints struct {
	// given is false for a save that has no hints.
	given bool

	setupSum, functionsSum     uint64
	origins, spares, functions words
}

// words are u32s, with any number of zeros after them.
type words []byte

func (w words) at(index int) int {
	if index >= len(w)/4 {
		return 0
	}
	return int(int32(le.Uint32(w[4*index:])))
}

// cut returns the first count words, and the rest.
func (w words) cut(count int) (first, rest words) {
	end := 4 * min(max(count, 0), len(w)/4)
	return w[:end], w[end:]
}

func parseHints(b []byte, blocks int) parsedHints {
	if len(b) < scan.HintsHeadSize {
		return parsedHints{}
	}
	h := parsedHints{given: true, setupSum: le.Uint64(b), functionsSum: le.Uint64(b[8:])}
	var rest words
	h.origins, rest = words(b[scan.HintsHeadSize:]).cut(2 * blocks)
	h.spares, h.functions = rest.cut(words(b[16:]).at(0))
	return h
}

// origin returns which of Setup's objects a block lies in, and its offset in the image of that. The
// object is negative for a package variable, and the offset for a block that lies in neither.
func (h *parsedHints) origin(block int) (object, offset int) {
	return block + h.origins.at(2*block), h.origins.at(2*block+1) - 1
}

// hasVariables reports whether any of the given number of blocks lies in a package variable.
func (h *parsedHints) hasVariables(blocks int) bool {
	for block := range blocks {
		if object, offset := h.origin(block); object < 0 && offset >= 0 {
			return true
		}
	}
	return false
}
