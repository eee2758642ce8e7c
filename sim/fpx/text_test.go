package fpx_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/laige-go/laige/sim/fpx"
)

func TestJSON(t *testing.T) {
	if got, _ := json.Marshal(fpx.Vec2{X: fpx.FromRaw(-3 << 15), Y: fpx.FromRaw(1)}); string(got) != `{"X":-1.5,"Y":0.0000152587890625}` {
		t.Errorf("got %s", got)
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		var back fpx.Scalar
		x := fpx.FromRaw(int32(r.Uint32()))
		text, _ := json.Marshal(x)
		if err := json.Unmarshal(text, &back); err != nil || back != x {
			t.Fatalf("%s gives %v, %v", text, back, err)
		}
	}
	for text, want := range map[string]int32{`0.1`: 6554, `"2e0"`: 2 << 16, `-32768`: math.MinInt32, `null`: 7, `{}`: 7} {
		x := fpx.FromRaw(7)
		if err := json.Unmarshal([]byte(text), &x); err != nil || x.Raw() != want {
			t.Errorf("%s gives %d, %v", text, x.Raw(), err)
		}
	}
	for _, text := range []string{`32768`, `"NaN"`, `1e999`, `true`, `""`, `{"raw":1}`} {
		if json.Unmarshal([]byte(text), new(fpx.Scalar)) == nil {
			t.Errorf("%s is accepted", text)
		}
	}
}

func TestDistanceSquaredIsExact(t *testing.T) {
	far := fpx.Vec2{X: fpx.FromInt(3000), Y: fpx.FromInt(-4000)}
	if far.DistanceSquared(fpx.Vec2{}) != fpx.FromInt(5000).Square() {
		t.Error("3000 and 4000 do not make 5000")
	}
	least, most := fpx.FromRaw(math.MinInt32), fpx.FromRaw(math.MaxInt32)
	corner := fpx.Vec3{X: least, Y: least, Z: least}
	previous := fpx.Square{}
	for _, to := range []fpx.Vec3{{}, {X: most, Y: least, Z: least}, {X: most, Y: most, Z: least}, {X: most, Y: most, Z: most.Sub(fpx.FromRaw(1))}, {X: most, Y: most, Z: most}} {
		next := corner.DistanceSquared(to)
		if !previous.Less(next) || next.Compare(to.DistanceSquared(corner)) != 0 {
			t.Errorf("%v is no further than the point before it", to)
		}
		previous = next
	}
}
