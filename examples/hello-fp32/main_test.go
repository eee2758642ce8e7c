package main

import (
	"testing"

	"github.com/laige-go/laige/sim"
)

func TestItHasTheNameThatTheCPlusPlusTestsLookFor(t *testing.T) {
	if game.Name != "hello" {
		t.Errorf("its messages start with %q", game.Name)
	}
}

// The hashes were printed by the C++ engine.
func TestHashes(t *testing.T) {
	e, err := sim.NewEngine(game)
	for _, want := range [][2]uint64{{0, 0x1d0bee038913bfc2}, {1, 0x989290fee4e47de1}, {16, 0xf5a3055eebb3b442}, {300, 0x7b87da468dd3e48b}} {
		for err == nil && e.World().Tick() < want[0] {
			err = e.Step(nil)
		}
		if err != nil || e.World().Hash() != want[1] {
			t.Fatalf("tick %d does not hash to %016x (%v)", want[0], want[1], err)
		}
	}
}
