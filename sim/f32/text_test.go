package f32_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/laige-go/laige/sim/f32"
)

func TestJSON(t *testing.T) {
	var values, back []f32.Scalar
	for _, f := range []float64{0.1, math.Copysign(0, -1), 1e-45, 3e38, math.Inf(-1), math.NaN()} {
		values = append(values, f32.FromFloat(float32(f)))
	}
	text, _ := json.Marshal(values)
	err := json.Unmarshal(text, &back)
	sameBits := func(a, b f32.Scalar) bool { return math.Float32bits(a.Float32()) == math.Float32bits(b.Float32()) }
	if string(text) != `[0.1,-0,1e-45,3e+38,"-Inf","NaN"]` || err != nil || !slices.EqualFunc(values, back, sameBits) {
		t.Errorf("%s gives %v, %v", text, back, err)
	}
	if json.Unmarshal([]byte("1e39"), new(f32.Scalar)) == nil {
		t.Error("a number out of range is accepted")
	}
}

func TestDistanceSquaredDoesNotOverflow(t *testing.T) {
	if (f32.Vec2{X: f32.FromInt(3), Y: f32.FromInt(-4)}).DistanceSquared(f32.Vec2{}) != f32.FromInt(5).Square() {
		t.Error("3 and 4 do not make 5")
	}
	far := f32.Vec3{Z: f32.FromFloat(3e38)}
	if !far.DistanceSquared(f32.Vec3{}).Less(far.DistanceSquared(f32.Vec3{Z: far.Z.Neg()})) {
		t.Error("twice as far is no further")
	}
}
