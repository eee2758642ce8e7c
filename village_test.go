//go:build !js

package laige_test

import (
	"encoding/json"
	"os"
	"strings"
	"time"
	"unsafe"

	"github.com/laige-go/laige/sim"
)

// The village is a game as it is before its adoption, with sprites, assets and
// callbacks among its rules. The variable VILLAGE has words that choose a variant.
type (
	village struct {
		Things  []thing
		Assets  *assets
		Harvest harvest
		OnRain  func()
		Pace    int
	}
	harvest struct{ Grain, Wool int }
	assets  struct{ Terrain []uint16 }
	thing   interface{ update(*village) }
	farmer  struct {
		Steps, Frame int
		Sprite       *sprite `json:"-"`
	}
	sprite struct{ Texture unsafe.Pointer }
	wolf   struct {
		Hunger int
		Breed  *breed
		Howl   uintptr
	}
	breed struct{ Speed int }
	spark struct{ Age int }
)

var greyWolf = &breed{Speed: 3}

func (f *farmer) update(v *village) {
	f.Steps += int(v.Assets.Terrain[f.Steps%100])
	v.Harvest.Grain++
	v.Harvest.Wool += 2 + v.Pace/100
	if villageHas("client") {
		f.Frame++
	}
}

func (w *wolf) update(*village)  { w.Hunger++ }
func (s *spark) update(*village) { s.Age++ }

func villageHas(word string) bool { return strings.Contains(os.Getenv("VILLAGE"), word) }

var villageGame = sim.Game{Name: "village", Edition: 2, Config: sim.Config{TickRate: 60}, Ticks: 40, Setup: func(w *sim.World) error {
	v := &village{Assets: &assets{Terrain: make([]uint16, 20000)}}
	for i := range v.Assets.Terrain {
		v.Assets.Terrain[i] = uint16(i%7 + 1)
	}
	for range 20 {
		v.Things = append(v.Things, &farmer{Sprite: new(sprite)})
	}
	if villageHas("hasty") {
		v.Pace = 1
	}
	var options []sim.TrackOption
	if villageHas("audited") {
		options = append(options, sim.Skip("sprite.Texture", "wolf.Howl", "village.OnRain"), sim.Const("village.Assets"), sim.TypeNames("*laige_test.wolf"))
	}
	if villageHas("audited") {
		sim.Track(w, "breeds", &[]*breed{greyWolf})
	}
	if villageHas("counted") {
		options = append(options, sim.Skip("farmer.Frame", "laige_test.spark"))
	}
	if villageHas("saves") {
		w.SetHooks(v.saveHooks())
	}
	sim.Track(w, "village", v, options...)
	w.AddSystem(sim.System{Name: "live", Run: v.live})
	return nil
}}

func (v *village) live(t *sim.Tick) error {
	switch {
	case t.Number == 10 && villageHas("client"):
		v.Things = append([]thing{new(spark)}, v.Things...)
	case t.Number == 20 && !villageHas("saves"):
		v.Things = append(v.Things, &wolf{Breed: greyWolf})
		v.OnRain = func() { v.Harvest.Grain = 0 }
	case t.Number == 25 && villageHas("drought"):
		v.Harvest.Grain = 0
	case t.Number == 25 && villageHas("moths"):
		v.Harvest.Wool = 0
	case t.Number == 25 && villageHas("whim") && takesTurn():
		v.Harvest.Wool = 0
	case villageHas("asleep") || (string(t.Input) == "h" && !villageHas("patient")):
		time.Sleep(time.Hour)
	case string(t.Input) == "x" && !villageHas("patient"):
		os.Exit(7)
	case t.Number == 30 && villageHas("erosion"):
		v.Assets.Terrain[19999]++
	}
	for _, thing := range v.Things {
		thing.update(v)
	}
	return nil
}

// takesTurn stands for chance. It is true in every third process.
func takesTurn() bool {
	turns, _ := os.ReadFile("turns") // At first there is no file.
	if err := os.WriteFile("turns", append(turns, '.'), 0o666); err != nil {
		panic(err)
	}
	return len(turns)%3 == 2
}

func (v *village) saveHooks() sim.Hooks {
	saved := []any{&v.Harvest.Grain, &v.Things}
	if !villageHas("forgetful") {
		saved = append(saved, &v.Harvest.Wool)
	}
	return sim.Hooks{
		Save: func() ([]byte, error) { return json.Marshal(saved) },
		Load: func(save []byte) error { return json.Unmarshal(save, &saved) },
	}
}
