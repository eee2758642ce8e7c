//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

// An army is the state of a game that was never written for an ECS.
type army struct {
	Soldiers []*soldier
	ByName   map[string]int
}

type soldier struct {
	Name   string
	HP     int
	X, Y   float64
	Path   []struct{ X, Y int32 }
	Skills []int
}

func newArmy(size int) *army {
	a, r := &army{ByName: map[string]int{}}, prng.New(1)
	for i := range size {
		s := &soldier{Name: "soldier" + strconv.Itoa(i), HP: r.Index(100), X: float64(r.Float32()), Y: float64(r.Float32())}
		for range 4 + r.Index(8) {
			s.Path = append(s.Path, struct{ X, Y int32 }{r.Range(0, 512), r.Range(0, 512)})
		}
		s.Skills = []int{r.Index(50), r.Index(50), r.Index(50)}
		a.Soldiers = append(a.Soldiers, s)
		a.ByName[s.Name] = i
	}
	return a
}

func armyGame(name string, muster func() *army) sim.Game {
	return sim.Game{Name: name, Edition: 2, Config: sim.Config{TickRate: 60}, Setup: func(w *sim.World) error {
		sim.Track(w, "army", muster())
		return nil
	}}
}

// trackedTable measures sim.Track against the way that most games would save such a state.
func trackedTable() {
	fmt.Print("\n| 10,000 tracked structs | Time | Baseline | Time | Ratio | Target |\n|---|---|---|---|---|---|\n")
	a := newArmy(10_000)
	e := must(sim.NewEngine(armyGame("army", func() *army { return a })))
	var snapshot sim.Snapshot
	var text []byte
	marshal := func() { text = must(json.Marshal(a)) }
	compare("`Checksum`", "`json.Marshal`", target{faster: 5}, func() { e.World().Checksum() }, marshal)
	compare("`Snapshot`", "`json.Marshal`", target{faster: 5}, func() { e.Snapshot(&snapshot) }, marshal)
	restore := func() {
		for _, s := range a.Soldiers {
			s.X++
		}
		a.ByName["soldier0"]++
		check(e.Restore(&snapshot))
	}
	compare("`Restore`, after each struct and the map have changed", "`json.Unmarshal`", target{faster: 5}, restore, func() { check(json.Unmarshal(text, new(army))) })
}
