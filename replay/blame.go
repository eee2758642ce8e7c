package replay

import (
	"log/slog"

	"github.com/laige-go/laige/sim"
)

// blame names the first system of a tick after which two logs' worlds differ.
// It plays both again, so that a diff need not hash after every system, and
// returns "" unless that leads to the same hashes.
func blame(game sim.Game, logs [2]*Log, tick uint64, hashes [2]uint64) string {
	if tick == 0 {
		return "setup"
	}
	game.Logger = slog.New(slog.DiscardHandler)
	a, b := retrace(game, logs[0], tick, hashes[0]), retrace(game, logs[1], tick, hashes[1])
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return a[i].system
		}
	}
	return ""
}

type hashedStep struct {
	system string
	hash   uint64
}

func retrace(game sim.Game, log *Log, tick, want uint64) (steps []hashedStep) {
	p, err := NewPlayer(game, log)
	if err != nil || p.RunTo(tick-1) != nil {
		return nil
	}
	w := p.engine.World()
	p.engine.Trace(func(system string) { steps = append(steps, hashedStep{system, w.ComponentHash()}) })
	if p.Step() != nil || w.Hash() != want {
		return nil
	}
	return steps
}
