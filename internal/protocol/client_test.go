package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"testing"

	"github.com/laige-go/laige/internal/dev/fake"
	"github.com/laige-go/laige/internal/state/fields"
)

// slipVariable gives the tick at which the game of a test's child goes wrong.
const slipVariable = "PROTOCOL_TEST_SLIP"

// TestMain makes this program a game too. It has 3,000 ticks, and v[1] slips at one of them.
func TestMain(m *testing.M) {
	if !Requested() {
		os.Exit(m.Run())
	}
	e := fake.New(fake.Add("move", 0, 1), fake.Step{Name: "slip", Run: func(e *fake.Engine, _ []byte) error {
		if fmt.Sprint(e.V[0]) == os.Getenv(slipVariable) {
			e.V[1]++
		}
		return nil
	}})
	advance := func() error {
		if e.Tick() == 3000 {
			return io.EOF
		}
		return e.Step(nil)
	}
	if err := Serve(Game{World: e, Advance: advance, Hash: e.Tick}, os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func gameThatSlipsAt(tick int) Program {
	return Program{Scenario: Scenario{Path: os.Args[0]}, Stderr: os.Stderr}.With(fmt.Sprint(slipVariable, "=", tick))
}

// catch holds a sound game against one that slips, and returns how often it started them.
func catch(t *testing.T, slip int, earlier uint64, filter fields.Filter) (pair Pair, line uint64, starts int, err error) {
	pair, line, err = Catch(earlier, func(uint64) (p Pair, err error) {
		starts++
		for side, program := range []Program{gameThatSlipsAt(-1), gameThatSlipsAt(slip)} {
			program.Filter = filter
			if p[side], err = program.Start(t.Context(), side); err != nil {
				t.Fatal(err)
			}
		}
		return p, nil
	})
	t.Cleanup(pair.Close)
	return pair, line, starts, err
}

func TestAPairIsCaughtWhereItParts(t *testing.T) {
	pair, line, starts, err := catch(t, 2500, 2500, fields.Filter{})
	if err != nil || line != 2500 || starts != 1 {
		t.Fatalf("got line %d after %d starts, and %v", line, starts, err)
	}
	if tick, _, err := pair[1].Dump(); err != nil || tick.Tick.Number != 2500 {
		t.Errorf("the dump has %+v and %v", tick.Tick, err)
	}
}

func TestAPairThatPartsEarlierIsStartedAgain(t *testing.T) {
	if _, line, starts, err := catch(t, 20, 2500, fields.Filter{}); err != nil || line != 20 || starts < 2 {
		t.Errorf("got line %d after %d starts, and %v", line, starts, err)
	}
}

func TestAFilterHidesOnlyWhatItLeavesOut(t *testing.T) {
	if _, line, _, err := catch(t, 20, 0, fields.Filter{Only: []string{"v[1]"}}); err != nil || line != 20 {
		t.Errorf("the field that slips gives line %d and %v", line, err)
	}
	if _, line, _, err := catch(t, 20, 0, fields.Filter{Ignore: []string{"v[1]"}}); !errors.Is(err, io.EOF) || line != 3001 {
		t.Errorf("the other fields give line %d and %v", line, err)
	}
}

func TestAProgramIsAnEngine(t *testing.T) {
	err := gameThatSlipsAt(-1).Run(t.Context(), func(e Player) error {
		err := e.Step(nil)
		snapshot, errSave := e.Save(nil)
		want := maps.Collect(fields.Printed(e.View().Fields()))
		err = cmp.Or(err, errSave, e.Step(nil), e.Load(snapshot))
		if got := maps.Collect(fields.Printed(e.View().Fields())); e.Tick() != 1 || got["v[0]"] != "1" || !maps.Equal(got, want) {
			t.Errorf("after the load, tick %d has %v", e.Tick(), got)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}
