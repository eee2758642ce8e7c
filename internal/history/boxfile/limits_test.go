package boxfile_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/sim"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// growing returns a game whose entities, text and bytes grow and shrink at random, up to about a size.
func growing(r *rand.Rand, size int) sim.Game {
	return sim.Game{Name: "growing", Edition: 2, Config: sim.Config{TickRate: 60, Capacity: 64}, Setup: func(w *sim.World) error {
		var state struct {
			Bytes []byte
			Text  string
		}
		crates := sim.Register[[40]byte](w)
		sim.Track(w, "state", &state)
		w.AddSystem(sim.System{Name: "grow", Run: func(*sim.Tick) error {
			switch r.IntN(4) {
			case 0:
				split := r.IntN(size)
				state.Bytes, state.Text = make([]byte, split), string(make([]byte, size-split))
			case 1:
				state.Bytes = append(state.Bytes, byte(r.Uint32()), byte(r.Uint32()))
			case 2:
				w.CreateLater(crates.With([40]byte{byte(r.Uint32())}))
			}
			return nil
		}})
		return nil
	}}
}

func TestWhateverIsPackedCanBeRead(t *testing.T) {
	cut := map[bool]int{}
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		size := 1 << r.IntN(14)
		e := must(sim.NewEngine(growing(r, size)))
		var j journal.Journal
		var ticks []journal.Tick
		j.Follow(engine.Of(e))
		sums, largest := []uint64{j.Checksum()}, j.State().Size()
		j.OnTick = func(tick *journal.Tick) {
			ticks, sums, largest = append(ticks, *tick.Clone()), append(sums, j.Checksum()), max(largest, j.State().Size())
		}
		must(e.Run(t.Context(), sim.RunOptions{Ticks: 40}))

		limits := boxfile.Limits{File: 500 + r.IntN(1000), State: largest, Record: 100 + r.IntN(4*size), Work: int64(r.IntN(100 * largest))}
		data, kept, err := boxfile.PackLatest(boxfile.Header{FromSetup: true}, j.State(), ticks, limits)
		if err != nil || len(data) > limits.File {
			t.Fatalf("seed %d: packing gives %d bytes and %v", seed, len(data), err)
		}
		file, err := boxfile.Check(bytes.NewReader(data), int64(len(data)), limits)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		reader := must(file.Read())
		if file.Last != 40 || file.First != uint64(40-kept) || file.FromSetup != (kept == 40) || reader.State.Checksum() != sums[file.First] {
			t.Fatalf("seed %d: the file has other ticks than the latest %d: %+v", seed, kept, file)
		}
		reader.Close()
		cut[kept < 40]++
	}
	if len(cut) != 2 {
		t.Errorf("the limits have cut all files or none: %v", cut)
	}
}
