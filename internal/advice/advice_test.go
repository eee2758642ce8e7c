package advice

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/state/fields"
)

func target(arch, level string) Side {
	return Side{Build: platform.Build{{Name: platform.Arch, Value: arch}, {Name: platform.Level, Value: level}}}
}

func TestAdviceFollowsTheSituation(t *testing.T) {
	v1, v3, x86 := target("amd64", "v1"), target("amd64", "v3"), target("386", "sse2")
	of := func(kind fields.Kind, role fields.Role) fields.Field {
		return fields.Field{Value: fields.Value{Kind: kind}, Role: role}
	}
	float32s, float64s, untyped := of(fields.Float32, 0), of(fields.Float64, 0), of(fields.Untyped, 0)
	ints, draws, order := of(fields.Uint, 0), of(fields.Uint, fields.Draws), of(fields.Uint, fields.Order)
	steady := func(a, b Side) Situation {
		return Situation{Cause: explain.SidesDiffer, Sides: [2]Side{a, b}, OtherProgram: true}
	}
	for _, c := range []struct {
		name, a, b string
		kind       fields.Field
		situation  Situation
		want, not  string
	}{
		{"x", "1e+06", "1.000001e+06", float32s, steady(v1, v1), "changed code", "ULP fused"},
		{"x", "1.3", "1.3000000000000003", float64s, Situation{Cause: explain.Unstable}, "map pointer", "fused"},
		{"x", "0", "1.4901161e-09", float32s, steady(v1, v3), "fused amd64", "changed ULP"},
		{"x", "0.1", "0.10000001", float32s, steady(v1, v1), "ULP changed", "fused"},
		{"alarms", "0", "1", ints, steady(v1, x86), "int64", "fused"},
		{"alarms", "0", "1", ints, steady(v1, v3), "branch fused", "int64"},
		{"x", "1", "2", untyped, Situation{Cause: explain.Unstable, Foreign: true}, "pointer uninitialised", "goroutines math/rand"},
		{"x", "0.1", "0.10000001", untyped, Situation{Cause: explain.SidesDiffer, Foreign: true, OtherProgram: true}, "-ffp-contract=off", "float32( sim/"},
		{"x", "1", "2", ints, Situation{Cause: explain.SidesDiffer, Variables: []string{"TZ"}}, "(TZ) zone", "code."},
		{"x", "1", "2", ints, Situation{Cause: explain.SidesDiffer, Sides: [2]Side{{}, {Launcher: "ssh far"}}}, "launchers", "arguments"},
		{"rng[ai].draws", "4", "5", draws, steady(v1, v1), "draw", ""},
		// A user's field may be spelled like one of ours.
		{"entity[1].Deck.draws", "4", "5", ints, steady(v1, v1), "changed", "extra"},
		{"free[0]", "1", "2", order, Situation{Cause: explain.Unstable}, "order map", "clock"},
	} {
		pair := fields.Pair{Path: fields.Named(c.name), A: valueOf(c.kind.Value.Kind, c.a), B: valueOf(c.kind.Value.Kind, c.b), Role: c.kind.Role}
		got := Report(diff.Difference{Finding: diff.Single(pair, 1), Step: "move"}, c.situation).Advice
		says := func(word string) bool { return strings.Contains(got, word) }
		if slices.ContainsFunc(strings.Fields(c.want), func(word string) bool { return !says(word) }) || slices.ContainsFunc(strings.Fields(c.not), says) {
			t.Errorf("%s a=%s b=%s: got %q, want %q and not %q", c.name, c.a, c.b, got, c.want, c.not)
		}
	}
}

func valueOf(kind fields.Kind, text string) fields.Value {
	f, _ := strconv.ParseFloat(text, 64)
	bits := map[fields.Kind]uint64{fields.Uint: uint64(f), fields.Float32: uint64(math.Float32bits(float32(f))), fields.Float64: math.Float64bits(f)}
	return fields.Value{Kind: kind, Bits: bits[kind], Text: text}
}
