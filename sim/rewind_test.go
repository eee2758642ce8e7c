package sim_test

import (
	"encoding/binary"
	"testing"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/sim"
)

// A counter draws and makes entities, which the engine restores, and keeps a sum, which its own saves do.
func counter(sum *uint64) sim.Game {
	return sim.Game{Name: "counter", Edition: 2, Config: sim.Config{TickRate: 60, Capacity: 1000}, Setup: func(w *sim.World) error {
		*sum = 0
		sim.Track(w, "sum", sum)
		w.AddSystem(sim.System{Name: "count", Run: func(t *sim.Tick) error {
			*sum += uint64(t.Rand.Index(100)) + uint64(len(t.Input))
			_, err := w.Create()
			return err
		}})
		w.SetHooks(sim.Hooks{
			Save: func() ([]byte, error) { return binary.AppendUvarint(nil, *sum), nil },
			Load: func(save []byte) error {
				*sum, _ = binary.Uvarint(save)
				return nil
			},
		})
		return nil
	}}
}

func stepTimes(t *testing.T, e *sim.Engine, ticks int, input []byte) {
	t.Helper()
	for range ticks {
		if err := e.Step(input); err != nil {
			t.Fatal(err)
		}
	}
}

func TestARewindIsARollbackToABox(t *testing.T) {
	plain := must(sim.NewEngine(counter(new(uint64))))
	stepTimes(t, plain, 10, nil)

	var sum uint64
	e := must(sim.NewEngine(counter(&sum)))
	box := must(blackbox.Attach(e, blackbox.Options{}))
	stepTimes(t, e, 4, nil)
	save := binary.AppendUvarint(nil, sum)
	stepTimes(t, e, 5, []byte("a wrong guess"))
	if err := e.Rewind(4, save); err != nil {
		t.Fatal(err)
	}
	stepTimes(t, e, 6, nil)
	if want := plain.World().Checksum(); e.World().Checksum() != want || box.Checksum(10) != want || box.Checksum(2) == 0 {
		t.Errorf("got %x, and in the box %x; want %x and the ticks before the rewind", e.World().Checksum(), box.Checksum(10), want)
	}
}

func TestARewindToAForgottenTickChangesNothing(t *testing.T) {
	e := must(sim.NewEngine(counter(new(uint64))))
	stepTimes(t, e, 300, nil)
	before := e.World().Checksum()
	for _, tick := range []uint64{3, 301} {
		if err := e.Rewind(tick, []byte{0}); err == nil || e.World().Checksum() != before {
			t.Errorf("tick %d: got the error %v", tick, err)
		}
	}
	if err := e.Rewind(300-256, []byte{0}); err != nil {
		t.Error(err)
	}
}
