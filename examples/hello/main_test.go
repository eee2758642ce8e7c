package main

import (
	"testing"

	"github.com/laige-go/laige/sim"
)

// The hashes were printed by the C++ engine.
func TestHashes(t *testing.T) {
	e, err := sim.NewEngine(game)
	for _, want := range [][2]uint64{{0, 0x1d0bee038913bfc2}, {1, 0x34ad0d068f9da541}, {16, 0x2959e3050a6828e2}, {300, 0xf043d40da7b5023b}} {
		for err == nil && e.World().Tick() < want[0] {
			err = e.Step(nil)
		}
		if err != nil || e.World().Hash() != want[1] {
			t.Fatalf("tick %d does not hash to %016x (%v)", want[0], want[1], err)
		}
	}
}
