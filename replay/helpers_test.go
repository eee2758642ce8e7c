package replay

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/laige-go/laige/sim"
)

var (
	identity = Identity{42, 60, 0xdddd09da84419311, sim.FixedPoint, 0x35d132b01f3208d2}
	quiet    = slog.New(slog.DiscardHandler)
)

func must[T any](value T, err error) T {
	ok(err)
	return value
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want %v and %q", err, kind, text)
	}
}

func encode(id Identity, inputs ...[]byte) []byte {
	var b bytes.Buffer
	w := must(NewWriter(&b, id))
	for _, input := range inputs {
		ok(w.Append(input))
	}
	ok(w.Finish())
	return b.Bytes()
}

// logOf returns a log of a game with a seed.
func logOf(game sim.Game, seed uint64, inputs ...[]byte) *Log {
	game.Config.Seed = seed
	return must(Parse(encode(IdentityOf(must(sim.NewEngine(game)).World()), inputs...)))
}

func gameOf(setup func(w *sim.World)) sim.Game {
	return sim.Game{
		Edition: sim.EditionCPP,
		Config:  sim.Config{TickRate: 60, Capacity: 64, ChurnBudget: 256, Seed: 42},
		Setup:   func(w *sim.World) error { setup(w); return nil },
		Logger:  quiet,
	}
}

func addSystem(w *sim.World, name string, run func(t *sim.Tick)) {
	w.AddSystem(sim.System{Name: name, Run: func(t *sim.Tick) error { run(t); return nil }})
}

// wantFiles checks the files beside path, each named with "log" for its base.
func wantFiles(t *testing.T, path string, want ...string) {
	t.Helper()
	var got []string
	for _, entry := range must(os.ReadDir(filepath.Dir(path))) {
		got = append(got, "log"+strings.TrimPrefix(entry.Name(), filepath.Base(path)))
	}
	if strings.Join(got, " ") != strings.Join(want, " ") {
		t.Errorf("files = %v, want %v", got, want)
	}
}

func tempPath(t *testing.T) string { return filepath.Join(t.TempDir(), "a.lgrp") }
