package replay

import (
	"bytes"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"testing"

	"github.com/laige-go/laige/sim"
)

// chaining makes every input, in its place, count for the state.
var chaining = planted(func(w *sim.World, sum *total) {
	addSystem(w, "chain", func(t *sim.Tick) {
		for _, b := range t.Input {
			sum.N = sum.N*31 + uint64(b)
		}
	})
})

func numbered(ticks int) (inputs [][]byte) {
	for tick := range ticks {
		inputs = append(inputs, []byte(strconv.Itoa(tick)))
	}
	return inputs
}

func TestAPlayerFollowsARestore(t *testing.T) {
	const last = 3*bookmarkEvery + 5
	log := logOf(chaining, 1, numbered(last)...)
	p := must(NewPlayer(chaining, log))
	ticks := []uint64{0, 7, bookmarkEvery, 2*bookmarkEvery + 1, last}
	snapshots := make([]sim.Snapshot, len(ticks))
	for i, tick := range ticks {
		ok(p.RunTo(tick))
		p.Engine().Snapshot(&snapshots[i])
	}
	want := p.Engine().World().Checksum()
	wantError(t, p.RunTo(5), sim.ErrInvalidArgument, "the world is at tick")
	for i := range snapshots {
		// The new player has no bookmarks, and is restored forwards.
		for _, p := range []*Player{p, must(NewPlayer(chaining, log))} {
			ok(p.Engine().Restore(&snapshots[i]))
			if err := p.RunTo(last + 1); err != io.EOF || p.Engine().World().Checksum() != want {
				t.Errorf("from tick %d the player ends elsewhere (%v)", ticks[i], err)
			}
		}
	}
}

func TestEdition2PlaysLogsFromBeforeAnUpdate(t *testing.T) {
	type Paint struct{ Colour uint8 }
	old := chaining
	old.Name, old.Edition = "chain", 2
	log := logOf(old, 1, numbered(5)...)
	play := func(change func(g *sim.Game)) (events string, err error) {
		var b bytes.Buffer
		g := old
		g.Logger = slog.New(slog.NewTextHandler(&b, nil))
		change(&g)
		err = Play(g, log, PlayOptions{})
		return b.String(), err
	}
	if events, err := play(func(*sim.Game) {}); err != nil || events != "" {
		t.Errorf("unchanged: %v, %s", err, events)
	}
	for _, change := range []func(g *sim.Game){
		func(g *sim.Game) { g.Config.Capacity++ },
		func(g *sim.Game) {
			g.Setup = func(w *sim.World) error { sim.Register[Paint](w); return old.Setup(w) }
		},
	} {
		if events, err := play(change); err != nil || !strings.Contains(events, "replay/schema_changed") {
			t.Errorf("after an update: %v, %s", err, events)
		}
	}
	_, err := play(func(g *sim.Game) { g.Name = "other" })
	wantError(t, err, sim.ErrInvalidArgument, "another game")
	_, err = play(func(g *sim.Game) { g.Config.TickRate++ })
	wantError(t, err, sim.ErrInvalidArgument, "another tick rate")
	wantError(t, Play(old, logOf(chaining, 1), PlayOptions{}), sim.ErrInvalidArgument, "another edition, whose generators")
}
