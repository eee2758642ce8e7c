package game

import (
	"math/rand/v2"
	"sync"

	"github.com/laige-go/laige/sim"
)

var (
	table           = []int64{1, 2, 3}
	lastID          int64
	tracked         struct{ N int64 }
	frames          int
	byName          = map[string]int64{}
	byPointer, most int64
	once            sync.Once
	mutex           sync.Mutex
)

func Variables(w *sim.World) error {
	lastID = 0
	sim.Track(w, "tracked", &tracked)
	s := sim.Singleton[state](w)
	kept, memo := []int64{0}, map[uint64]int64{}
	sim.Track(w, "all", &struct{ Kept []int64 }{kept})
	generator := rand.New(rand.NewPCG(1, 2))
	var count, sum int64
	var scratch []int64
	var valid bool
	w.AddSystem(sim.System{Run: func(t *sim.Tick) error {
		mutex.Lock()
		lastID++                // want `the package variable lastID changes during a tick`
		byName["a"] = 1         // want `package variable byName`
		count++                 // want `the captured variable count`
		memo[t.Number] = 1      // want `captured variable memo`
		s.N = generator.Int64() // want `captured variable generator`
		once.Do(func() { table[0] = 4 })
		bump(&byPointer, table) // want `package variable byPointer`
		most = max(most, s.N)
		s.N += byPointer
		tracked.N++
		kept[0]++
		frames++
		scratch = append(scratch[:0], table...)
		if !valid {
			sum, valid = s.N, true
		}
		local := int64(0)
		func() { local++; s.N += local }()
		s.N += lastID + byName["a"] + count + memo[1] + tracked.N + kept[0] + scratch[0] + sum + local
		return nil
	}})
	w.SetHooks(sim.Hooks{AfterRestore: func() { valid = false }})
	return nil
}

func bump(n *int64, by []int64) { *n += by[0] }
