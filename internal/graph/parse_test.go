package graph

import (
	"math/bits"
	"os"
	"testing"

	"github.com/laige-go/laige/internal/layout"
)

// A live world may have more objects than any file, and its fields must be listed all the same.
func TestAnImageMayHaveAnyNumberOfBlocks(t *testing.T) {
	if testing.Short() || os.Getenv("LAIGE_EMULATED") != "" || bits.UintSize < 64 {
		t.Skip("needs a gigabyte")
	}
	const count = 1<<24 + 1
	number := &Type{Kind: Number, Name: "uint8", Number: layout.Uint8}
	set := &Type{Kind: Map, Name: "set", Elem: &Type{Kind: Struct, Name: "entry", Fields: []Field{{Name: "Key", Type: number}, {Name: "Value", Type: number}}}}
	roots := &Type{Kind: Struct, Name: "tracked", Fields: []Field{{Name: "sets", Type: &Type{Kind: Array, Name: "sets", Len: count, Elem: set}}}}
	types, indexes := AppendTypes(nil, []*Type{roots})
	image := Image{Types: types, Blocks: le.AppendUint64(make([]byte, 0, 8+8*count), 1<<32), Data: make([]byte, 0, 4*count)}
	for block := range uint32(count) {
		image[Blocks] = le.AppendUint64(image[Blocks], uint64(indexes[set.Elem]))
		image[Data] = le.AppendUint32(image[Data], block+1)
	}
	if _, err := Parse(image); err != nil {
		t.Error(err)
	}
}
