package main

import "github.com/laige-go/laige/sim"

// staleCache earns an income from roads, which players build and demolish.
// Every plain run agrees, but a player who joins late counts the roads anew.
func staleCache(w *sim.World, fixed bool) error {
	type Road struct{ Toll int32 }
	type Bank struct{ Gold int32 }
	const build, demolish = "b", "d"
	road := sim.Register[Road](w)
	bank := sim.Singleton[Bank](w)

	// The sum of the tolls is cached outside the world, so no snapshot holds it.
	var income int32
	cached := false
	w.AddSystem(sim.System{Name: "commands", Run: func(t *sim.Tick) error {
		switch string(t.Input) {
		case build:
			if road.Len() < 40 {
				w.CreateLater(road.With(Road{t.Rand.Range(1, 10)}))
				cached = false
			}
		case demolish:
			for e := range road.All() {
				w.DestroyLater(e) // BUG: this command forgets the cache
				if fixed {
					cached = false
				}
				break
			}
		}
		return nil
	}})
	w.AddSystem(sim.System{Name: "trade", Run: func(*sim.Tick) error {
		if !cached {
			income = 0
			cached = true
			for _, r := range road.All() {
				income += r.Toll
			}
		}
		bank.Gold += income
		return nil
	}})
	w.SetHooks(sim.Hooks{
		Bot: func(t *sim.Tick) []byte {
			commands := []string{"", "", "", build, build, demolish}
			return append(t.Input, commands[t.Rand.Index(len(commands))]...)
		},
		AfterRestore: func() { cached = false },
	})
	return nil
}
