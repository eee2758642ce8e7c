// Camp is a game with entities and with every kind of tracked value. It uses only
// what commit e947f71 exports, so that both that release and today's can build it.
//
// With DRIFT=1, the system "march" goes wrong at tick 280.
package main

import (
	"bytes"
	"math/big"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/laige-go/laige"
	"github.com/laige-go/laige/sim"
)

type Fire struct{ Fuel int32 }

type Order[T any] struct{ Goal T }

type Scout struct {
	Name   string
	Steps  int
	Route  []*Scout
	Order  any
	Sprite int `laige:"-"`
}

type Camp struct {
	Scouts  []*Scout
	Friends map[*Scout]int
	Heights map[[2]float32]uint8
	Dawn    time.Time
	Gold    big.Int
	Diary   strings.Builder
	Letters bytes.Buffer
}

type tally struct{ count *int }

func (t tally) Export() int { return *t.count }

func (t tally) Import(count int) error {
	*t.count = count
	return nil
}

func (c *Camp) recruit(t *sim.Tick) error {
	if t.Number%40 == 0 {
		scout := &Scout{Name: strings.Repeat("a", len(c.Scouts)), Route: slices.Clone(c.Scouts), Order: Order[int]{t.Rand.Index(9)}}
		c.Scouts = append(c.Scouts, scout)
		c.Friends[scout] = len(c.Scouts)
		c.Diary.WriteString(scout.Name)
		c.Letters.WriteString(scout.Name)
	}
	return nil
}

func (c *Camp) march(t *sim.Tick) error {
	c.Scouts[t.Rand.Index(len(c.Scouts))].Steps += 1 + len(t.Input)
	if t.Number == 280 && os.Getenv("DRIFT") == "1" {
		c.Scouts[1].Steps++
	}
	c.Heights[[2]float32{float32(t.Number % 3), 0.5}]++
	c.Dawn = c.Dawn.Add(time.Minute)
	c.Gold.Lsh(&c.Gold, 1)
	return nil
}

func setup(w *sim.World) error {
	camp := &Camp{
		Scouts:  []*Scout{{Name: "first"}},
		Friends: map[*Scout]int{},
		Heights: map[[2]float32]uint8{},
		Dawn:    time.Date(2030, 1, 1, 6, 0, 0, 0, time.FixedZone("CAMP", 3600)),
	}
	camp.Gold.SetInt64(1)
	logs := new(int)
	fire := sim.Singleton[Fire](w)
	sim.Track(w, "camp", camp, sim.Types(Order[int]{}))
	sim.TrackVia(w, "logs", tally{logs})
	w.AddSystem(sim.System{Name: "recruit", Run: camp.recruit})
	w.AddSystem(sim.System{Name: "march", Run: camp.march})
	w.AddSystem(sim.System{Name: "burn", Run: func(*sim.Tick) error {
		*logs++
		fire.Fuel--
		return nil
	}})
	return nil
}

func main() {
	laige.Main(sim.Game{Name: "camp", Edition: 2, Config: sim.Config{TickRate: 60, Capacity: 4}, Ticks: 300, Setup: setup})
}
