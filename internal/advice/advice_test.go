package advice

import (
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/internal/platform"
)

func target(arch, level string) Side {
	return Side{Build: platform.Build{{Name: platform.Arch, Value: arch}, {Name: platform.Level, Value: level}}}
}

func TestAdviceFollowsTheSituation(t *testing.T) {
	v1, v3, x86 := target("amd64", "v1"), target("amd64", "v3"), target("386", "sse2")
	steady := func(a, b Side) Situation {
		return Situation{Cause: explain.SidesDiffer, Sides: [2]Side{a, b}, OtherProgram: true}
	}
	for _, c := range []struct {
		name, a, b string
		kind       fields.Kind
		situation  Situation
		want, not  string
	}{
		{"x", "1e+06", "1.000001e+06", fields.Float32, steady(v1, v1), "changed code", "ULP fused"},
		{"x", "1.3", "1.3000000000000003", fields.Float64, Situation{Cause: explain.Unstable}, "map pointer", "fused"},
		{"x", "0", "1.4901161e-09", fields.Float32, steady(v1, v3), "fused amd64", "changed ULP"},
		{"x", "0.1", "0.10000001", fields.Float32, steady(v1, v1), "ULP changed", "fused"},
		{"alarms", "0", "1", fields.Exact, steady(v1, x86), "int64", "fused"},
		{"alarms", "0", "1", fields.Exact, steady(v1, v3), "branch fused", "int64"},
		{"x", "1", "2", fields.Unknown, Situation{Cause: explain.Unstable, Foreign: true}, "pointer uninitialised", "goroutines math/rand"},
		{"x", "0.1", "0.10000001", fields.Unknown, Situation{Cause: explain.SidesDiffer, Foreign: true, OtherProgram: true}, "-ffp-contract=off", "float32( sim/"},
		{"x", "1", "2", fields.Exact, Situation{Cause: explain.SidesDiffer, Variables: []string{"TZ"}}, "(TZ) zone", "code."},
		{"x", "1", "2", fields.Exact, Situation{Cause: explain.SidesDiffer, Sides: [2]Side{{}, {Launcher: "ssh far"}}}, "launchers", "arguments"},
		{"rng[ai].draws", "4", "5", fields.Draws, steady(v1, v1), "draw", ""},
		// A user's field may be spelled like one of ours.
		{"entity[1].Deck.draws", "4", "5", fields.Exact, steady(v1, v1), "changed", "extra"},
		{"free[0]", "1", "2", fields.Order, Situation{Cause: explain.Unstable}, "order map", "clock"},
	} {
		got := Report(1, fields.Single("move", explain.Field{Name: c.name, A: c.a, B: c.b}, c.kind, 1), c.situation).Advice
		says := func(word string) bool { return strings.Contains(got, word) }
		if slices.ContainsFunc(strings.Fields(c.want), func(word string) bool { return !says(word) }) || slices.ContainsFunc(strings.Fields(c.not), says) {
			t.Errorf("%s a=%s b=%s: got %q, want %q and not %q", c.name, c.a, c.b, got, c.want, c.not)
		}
	}
}
