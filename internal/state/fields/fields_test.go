package fields

import (
	"math"
	"strings"
	"testing"
)

func TestValuesPrint(t *testing.T) {
	for want, v := range map[string]Value{
		"":                        {},
		"true":                    {Kind: Bool, Bits: 1},
		"-1":                      {Kind: Int, Bits: math.MaxUint64},
		"18446744073709551615":    {Kind: Uint, Bits: math.MaxUint64},
		"-0.5":                    {Kind: Fixed, Bits: 0xffff8000},
		"0.1":                     {Kind: Float32, Bits: uint64(math.Float32bits(0.1))},
		"NaN(0xffc00000)":         {Kind: Pinned, Bits: 0xffc00000},
		"NaN(0x7ff8000000000001)": {Kind: Float64, Bits: 0x7ff8000000000001},
		`"a\x20b\n"`:              {Kind: String, Text: "a b\n"},
	} {
		if got := v.String(); got != want {
			t.Errorf("%#v prints as %s, want %s", v, got, want)
		}
	}
}

func TestValuesAreEqualIfTheyPrintAlike(t *testing.T) {
	five, long := Count(5), strings.Repeat("a", 1000)
	if !five.Equal(Value{Kind: Float64, Bits: math.Float64bits(5)}) || five.Equal(Value{Kind: String, Text: "5"}) || five.Equal(Value{}) {
		t.Error("5 is compared wrongly")
	}
	a, b := Value{Kind: String, Text: long + "a"}, Value{Kind: String, Text: long + "b"}
	if a.String() == b.String() || len(a.String()) > MaxText+1 {
		t.Errorf("long strings print as %v and %v", a, b)
	}
}

func TestAPathKnowsItsParts(t *testing.T) {
	built := Path{}.Member("entity").At(62).Component("Route").Member("Stops").At(3)
	for _, p := range []Path{built, ParsePath("entity[62].Route.Stops[3]")} {
		if list, index, ok := p.Position(); p.String() != "entity[62].Route.Stops[3]" || p.Root() != "entity" || list != "entity" || index != 62 || !ok {
			t.Errorf("got %#v", p)
		}
	}
	if _, _, ok := Named("gold").Key(`"ann"`).At(1).Position(); ok {
		t.Error("a key counts as an index")
	}
}
