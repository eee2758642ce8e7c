package layout

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/state/fields"
)

type padded struct {
	Flag  bool
	Wide  int64
	_     uint16
	Pairs [2]struct {
		Small int8
		Float float32
	}
}

func TestDecodingUndoesEncoding(t *testing.T) {
	l, err := Of(reflect.TypeFor[padded]())
	if err != nil || l.Size != 40 || l.Align != 8 {
		t.Fatalf("the layout is %+v (%v)", l, err)
	}
	r := rand.New(rand.NewPCG(1, 1))
	values := make([]padded, 9)
	// The padding keeps these bytes, and the canonical form must not.
	for i := range Memory(values) {
		Memory(values)[i] = 0xaa
	}
	for i := range values {
		values[i].Flag, values[i].Wide, values[i].Pairs[1].Float = i%2 == 0, r.Int64(), r.Float32()
	}
	canonical := l.Canonical(Memory(values), new([]byte))
	decoded := make([]padded, len(values))
	l.Decode(Memory(decoded), canonical)
	if !slices.Equal(decoded, values) || !l.Type.Valid(canonical) || binary.LittleEndian.Uint64(canonical[8:]) != uint64(values[0].Wide) {
		t.Errorf("got %v from %x", decoded, canonical)
	}
	for _, offset := range []int{0, 1, 16, 21} {
		spoilt := slices.Clone(canonical)
		if spoilt[offset] = 2; l.Type.Valid(spoilt) {
			t.Errorf("a 2 at offset %d passes", offset)
		}
	}
}

func TestAWalkVisitsWhatDiffers(t *testing.T) {
	l, _ := Of(reflect.TypeFor[padded]())
	values := make([]padded, 2)
	values[1].Wide, values[1].Pairs[1].Small = 7, -3
	both := l.Canonical(Memory(values), new([]byte))
	for want, w := range map[string]Walk{
		"p.Wide 0 7;p.Pairs[1].Small 0 -3;": {A: both, B: both[l.Size:], End: l.Size},
		"p.Pairs[1].Small 0 -3;":            {A: both, B: both[l.Size:], Start: 16, End: l.Size},
		"p.Flag  false;p.Wide  7;":          {B: both[l.Size:], End: 16},
	} {
		got := ""
		w.Visit = func(p fields.Pair) bool {
			got += fmt.Sprintf("%v %v %v;", p.Path, p.A, p.B)
			return true
		}
		if w.Run(l.Type, fields.Named("p")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyPlainDataHasALayout(t *testing.T) {
	for want, goType := range map[string]reflect.Type{
		".N has type int, whose size":   reflect.TypeFor[struct{ N int }](),
		"[i] has type *int8, which a":   reflect.TypeFor[[2]*int8](),
		"has type string, which is not": reflect.TypeFor[string](),
		"is over 16777216 bytes":        reflect.TypeFor[[MaxSize + 1]byte](),
	} {
		if _, err := Of(goType); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %q", goType, err, want)
		}
	}
}
