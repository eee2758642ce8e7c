package page

import (
	"bytes"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

const hostile = "<script>alert(1)</script>"

// In game, input at a tick changes one more of three cells for good.
var game = sim.Game{Config: sim.Config{TickRate: 60, Capacity: 4}, Setup: func(w *sim.World) error {
	type Cell struct{ On bool }
	type Still struct{}
	cell, still := sim.Register[Cell](w), sim.Register[Still](w)
	for range 3 {
		w.CreateLater(cell.With(Cell{}), still.With(Still{}))
	}
	w.AddSystem(sim.System{Name: hostile, Run: func(t *sim.Tick) error {
		for _, c := range cell.All() {
			if string(t.Input) == "on" && !c.On {
				c.On = true
				break
			}
		}
		return nil
	}})
	return nil
}}

// logsOf returns a log without input, and one with some.
func logsOf(ticks int, inputs map[int]string) (logs [2]*replay.Log) {
	e, _ := sim.NewEngine(game)
	for side := range logs {
		var data bytes.Buffer
		w, _ := replay.NewWriter(&data, replay.IdentityOf(e.World()))
		for tick := 1; tick <= ticks; tick++ {
			w.Append([]byte(inputs[tick*side]))
		}
		w.Finish()
		logs[side], _ = replay.Parse(data.Bytes())
	}
	return logs
}

func matchOf(log *replay.Log) source.Match {
	return source.Match{Last: log.Frames(), Open: func() (source.Source, error) {
		player, err := replay.NewPlayer(game, log)
		return source.Replay(engine.Of(player.Engine()), log.Inputs()), err
	}}
}

func render(t *testing.T, ticks int, inputs map[int]string) string {
	logs := logsOf(ticks, inputs)
	p, diff := &Page{Game: hostile + "\x1b\u202e", Sides: []string{hostile, `" onload="x`}}, &Diff{Logs: logs, Matches: [2]source.Match{matchOf(logs[0]), matchOf(logs[1])}, Limit: 16}
	result, err := replay.Diff(game, logs[0], logs[1], replay.DiffOptions{Follow: diff.Follow})
	var page strings.Builder
	if err == nil {
		diff.Describe(p, result)
		err = p.Write(&page)
	}
	if err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestNumbersAreFixedOnlyIfTheyPrintAlike(t *testing.T) {
	for value, want := range map[string]bool{
		"0": true, "100": true, "-1.5": true, "0.0000152587890625": true,
		"-0": false, "0.1": false, "1e+06": false, "4294967296": false, "NaN(0x1)": false, "": false, "0x10": false,
	} {
		if _, got := asFixed(fields.Value{Kind: fields.Untyped, Text: value}); got != want {
			t.Errorf("%q gives %t", value, got)
		}
	}
}

func TestPage(t *testing.T) {
	page := render(t, 10, map[int]string{1: "ignored", 6: "on", 9: "on"})
	for _, want := range []string{
		"Divergent at tick 6, after <code>&lt;script&gt;",
		"inputs first differ: tick 1",
		"Cell<small>from tick 6, peak 2</small>",
		`d="M50.00 100V50H60.00V50H70.00V50H80.00V0H90.00V0H100.00V100Z"`,
		"Never differ: Still.",
		`\x1b\u202e`,
		"<td>entity[1].Cell.On</td><td>false</td><td>true</td>",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	for _, banned := range []string{"<script", `" onload=`, "http:", "https:", "ZgotmplZ"} {
		if strings.Contains(page, banned) {
			t.Errorf("the page holds %s", banned)
		}
	}
	if last := render(t, 10, map[int]string{10: "on"}); !strings.Contains(last, `d="M0.00 100V0H100.00V100Z"`) {
		t.Error("a divergence at the last tick is not drawn")
	}
	if long := render(t, 100_000, map[int]string{6: "on", 99_999: "on"}); len(long) > len(page)+4000 || !strings.Contains(long, "peak 2") {
		t.Errorf("a long log gives a page of %d bytes, or loses its end", len(long))
	}
}

func TestAFilmShowsWhatDifferedBeforeItBegan(t *testing.T) {
	scene := Scene{From: new(uint64(6))}
	for _, log := range logsOf(10, map[int]string{2: "on"}) {
		scene.Sides = append(scene.Sides, matchOf(log))
	}
	var p Page
	if err := p.Film(scene); err != nil {
		t.Fatal(err)
	}
	if sides := p.film.byName["entity[1].Cell.On"].sides; sides[0].initial != "false" || sides[1].initial != "true" {
		t.Errorf("got %+v", sides)
	}
}
