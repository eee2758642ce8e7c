package graph

import (
	"bytes"
	"maps"
	"math/bits"
	"os"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/layout"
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

// sample returns the image of one tracked value: a struct with a bool, a string and a slice of two bytes.
func sample() Image {
	number := &Type{Kind: Number, Name: "uint8", Number: layout.Uint8}
	game := &Type{Kind: Struct, Name: "main.Game", Fields: []Field{
		{Name: "Over", Type: &Type{Kind: Number, Name: "bool", Number: layout.Bool}},
		{Name: "Name", Type: &Type{Kind: String, Name: "string"}},
		{Name: "Cells", Type: &Type{Kind: Slice, Name: "[]uint8", Elem: number}},
	}}
	roots := &Type{Kind: Struct, Name: "tracked", Fields: []Field{{Name: "game", Type: &Type{Kind: Pointer, Name: "*main.Game", Elem: game}}}}
	types, indexes := AppendTypes(nil, []*Type{roots})
	words := func(b []byte, list ...int) []byte {
		for _, word := range list {
			b = le.AppendUint32(b, uint32(word))
		}
		return b
	}
	data := append(words(append(words(nil, 1, 0), 1), 0, 3, 2, 0, 2), 7, 8)
	return Image{Types: types, Blocks: words(nil, 0, 1, indexes[game], 1, indexes[number], 2), Data: data, Text: []byte("ann")}
}

func TestAnImageNamesItsFields(t *testing.T) {
	g, err := Parse(sample())
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"game.Over": "true", "game.Name": `"ann"`, "game.Cells": "len=2", "game.Cells[0]": "7", "game.Cells[1]": "8"}
	if got := maps.Collect(fields.Printed(g.Fields)); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if again, _ := AppendTypes(nil, []*Type{g.Blocks[0].Type}); !bytes.Equal(again, g.Image[Types]) {
		t.Errorf("the types are written again as %q", again)
	}
}

func TestABadImageIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Image){
		"the list of types is cut short": func(m *Image) { m[Types] = m[Types][:len(m[Types])-1] },
		"is not one printable word":      func(m *Image) { m[Types][2] = ' ' },
		"has a wrong length":             func(m *Image) { m[Blocks] = m[Blocks][1:] },
		"more values than there is data": func(m *Image) { m[Blocks][20] = 3 },
		"some data belongs to no block":  func(m *Image) { m[Blocks][20] = 1 },
		"neither 0 nor 1":                func(m *Image) { m[Data][8] = 2 },
		"does not follow the one before": func(m *Image) { m[Data][13] = 4 },
		"some text belongs to no string": func(m *Image) { m[Data][13] = 2 },
		"does not fit what it leads to":  func(m *Image) { m[Data][21] = 1 },
		"is not reached":                 func(m *Image) { m[Data][0] = 0 },
	} {
		image := sample()
		spoil(&image)
		if _, err := Parse(image); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
