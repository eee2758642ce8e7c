//go:build unix

package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/sim"
)

// A meadow has objects behind interfaces, assets within reach, and a birth and a death on most ticks.
type meadow struct {
	Life   []creature
	Sheets [][]byte
	Dens   map[int]*hare
}

type creature interface{ act(system int) }

type hare struct {
	System, Food int
	X, Y         float64
	Trail        []int32
	Mate         *hare
}

func (h *hare) act(system int) {
	if h.System == system {
		h.X += 0.25
		h.Food++
	}
}

type gnat struct{ Age int }

func (g *gnat) act(int) { g.Age++ }

const meadowSystems = 24

// meadowEngine calls afterSystem after each of its systems.
func meadowEngine(afterSystem func(*sim.World)) *sim.Engine {
	return must(sim.NewEngine(sim.Game{Name: "meadow", Edition: 2, Config: sim.Config{TickRate: 60}, Setup: func(w *sim.World) error {
		m := &meadow{Dens: map[int]*hare{}}
		for range 32 {
			m.Sheets = append(m.Sheets, make([]byte, 16<<10))
		}
		for i := range 2000 {
			h := &hare{System: i % meadowSystems, Trail: make([]int32, 1+i%8), Mate: m.Dens[i%200]}
			m.Life, m.Dens[i%200] = append(m.Life, h), h
		}
		sim.Track(w, "meadow", m)
		for system := range meadowSystems {
			w.AddSystem(sim.System{Name: fmt.Sprint("act", system), Run: func(t *sim.Tick) error {
				if system == 0 && t.Number%4 != 0 {
					m.Life = append(m.Life, new(gnat))
					m.Life = slices.Delete(m.Life, 2000, max(len(m.Life)-50, 2000))
				}
				for _, c := range m.Life {
					c.act(system)
				}
				afterSystem(w)
				return nil
			}})
		}
		return nil
	}}))
}

// boxTable measures a box against a full scan wherever it looks.
func boxTable() {
	fmt.Print("\n| A tick of the meadow | Time | Baseline | Time | Ratio | Target |\n|---|---|---|---|---|---|\n")
	tickWith := func(opts blackbox.Options) func() {
		e := meadowEngine(func(*sim.World) {})
		must(blackbox.Attach(e, opts))
		return func() { check(e.Step(nil)) }
	}
	scanned, bare := meadowEngine(func(w *sim.World) { w.Checksum() }), meadowEngine(func(*sim.World) {})
	compare("With a box", "with a `Checksum` after each system", target{faster: 6}, tickWith(blackbox.Options{}), func() { check(scanned.Step(nil)) })
	compare("With a box of whole ticks", "with a `Checksum` before and after", target{faster: 1.5}, tickWith(blackbox.Options{WholeTicks: true}), func() {
		bare.World().Checksum()
		check(bare.Step(nil))
		bare.World().Checksum()
	})
	const budget = 300 * time.Microsecond
	compare("With a `Budget` of 300 µs", "bare, and then a wait of 300 µs", target{faster: 1}, tickWith(blackbox.Options{Budget: budget}), func() {
		check(bare.Step(nil))
		for began := time.Now(); time.Since(began) < budget; {
		}
	})
}
