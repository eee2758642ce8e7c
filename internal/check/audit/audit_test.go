package audit_test

import (
	"fmt"
	"io"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/laige-go/laige/internal/check/audit"
	"github.com/laige-go/laige/sim"
)

type town struct {
	Gold    int
	Terrain *[8192]byte
	OnSale  func()
	Event   fmt.Stringer
	Handle  *handle
	Season  *season
}

type season struct{ Begin func() }

var seasons = [...]season{{Begin: func() {}}}

type handle struct{ raw unsafe.Pointer }

// run audits 40 ticks of a town, in which each tick earns gold and then calls a rule.
func run(t *testing.T, newRule func() func(*town), options ...sim.TrackOption) *audit.Result {
	t.Helper()
	game := sim.Game{Name: "town", Config: sim.Config{TickRate: 60, Capacity: 1, ChurnBudget: 1}, Setup: func(w *sim.World) error {
		state, rule := &town{Terrain: new([8192]byte), Handle: &handle{raw: nil}}, newRule()
		sim.Track(w, "town", state, options...)
		w.AddSystem(sim.System{Name: "trade", Run: func(*sim.Tick) error {
			state.Gold++
			rule(state)
			return nil
		}})
		return nil
	}}
	input := func(e *sim.Engine) ([]byte, error) {
		if e.World().Tick() == 40 {
			return nil, io.EOF
		}
		return []byte{1}, nil
	}
	result, err := audit.Run(audit.Job{Game: game, Input: input, Progress: func(uint64) {}})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func always(rule func(*town)) func() func(*town) { return func() func(*town) { return rule } }

var (
	idle     = always(func(*town) {})
	noHandle = sim.Skip("town.Handle")
)

func TestASoundGameNeedsNoMending(t *testing.T) {
	r := run(t, idle, noHandle)
	if r.MustBeMended() || r.Ticks != 40 || len(r.Constants) != 1 || r.Constants[0].Field != "town.Terrain" {
		t.Errorf("got %+v", r)
	}
}

func TestAnAuditGoesOnPastWhatItRefuses(t *testing.T) {
	r := run(t, always(func(s *town) {
		s.OnSale = func() { s.Gold-- }
		s.Event = time.Month(s.Gold)
	}))
	if !r.MustBeMended() || len(r.Refusals) != 1 || !slices.Equal(r.Functions, []string{"town.OnSale"}) || !slices.Equal(r.Types, []string{"time.Month"}) {
		t.Errorf("got %+v", r)
	}
}

func TestAConstantThatChangesIsNamed(t *testing.T) {
	r := run(t, always(func(s *town) { s.Terrain[5]++ }), noHandle, sim.Const("town.Terrain"))
	if !r.MustBeMended() || r.Thaw.Path != "town.Terrain" {
		t.Errorf("got %+v", r)
	}
}

func TestStateInAClosureIsMissed(t *testing.T) {
	r := run(t, func() func(*town) {
		bonus := 0
		return func(s *town) {
			bonus++
			s.Gold += bonus
		}
	}, noHandle)
	if !r.MustBeMended() || r.Missed == nil || r.Missed.Fields[0].Name != "town.Gold" {
		t.Errorf("got %+v", r)
	}
}

func TestAFunctionInAPackagesTableWasNotSetDuringPlay(t *testing.T) {
	r := run(t, always(func(state *town) { state.Season = &seasons[0] }), noHandle)
	if len(r.Functions) > 0 {
		t.Errorf("got %v", r.Functions)
	}
}

func TestOnlyANameThatTheProgramLacksMayBeMisspelt(t *testing.T) {
	r := run(t, idle, noHandle, sim.Skip("handle.raw", "hendle.raw"))
	if !slices.Equal(r.Unused, []string{`sim.Skip("hendle.raw")`}) {
		t.Errorf("got %v", r.Unused)
	}
}
