//go:build linux

// Package page_test tries the HTML page in Chromium, as a person would.
package page_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/laige-go/laige"
	"github.com/laige-go/laige/internal/games"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/fpx"
)

const hostile = `</script><img/src=x/onerror=document.title=1>`

// The test's own program is the game.
func TestMain(m *testing.M) {
	if os.Getenv("PAGE_TEST_GAME") != "" {
		laige.Main(games.Arena(), largeGame(), trackedGame, relayGame, queueGame)
	}
	os.Exit(m.Run())
}

// largeGame turns every unit on any input.
func largeGame() sim.Game {
	return games.RTS(games.RTSOptions{Edition: 2, More: func(w *sim.World) {
		w.AddSystem(sim.System{Name: "turn", Run: func(t *sim.Tick) error {
			for _, v := range sim.Lookup[games.Velocity](w).All() {
				v.X = v.X.Sub(fpx.FromRaw(int32(len(t.Input)) * t.Rand.Range(1, 9999)))
			}
			return nil
		}})
	}})
}

var trackedGame = sim.Game{Name: "chat", Edition: 2, Config: sim.Config{TickRate: 60}, Ticks: 20, Setup: func(w *sim.World) error {
	said := map[string]string{hostile: "", "speed": ""}
	sim.Track(w, "said", &said)
	w.AddSystem(sim.System{Name: hostile, Run: func(t *sim.Tick) error {
		if len(t.Input) > 0 {
			said[hostile] = hostile
		}
		return nil
	}})
	return nil
}}

// In relayGame a runner is replaced on every tenth tick, in one step and in the same slot.
var relayGame = sim.Game{Name: "relay", Edition: 2, Config: sim.Config{TickRate: 60, Capacity: 1, ChurnBudget: 9}, Ticks: 30, Setup: func(w *sim.World) error {
	type Position struct{ X, Y int32 }
	position := sim.Register[Position](w)
	w.CreateLater(position.With(Position{}))
	w.AddSystem(sim.System{Name: "run", Run: func(t *sim.Tick) error {
		for runner, p := range position.All() {
			p.X++
			if t.Number%10 == 0 {
				w.DestroyLater(runner)
				w.CreateLater(position.With(Position{X: int32(t.Number) * 100}))
			}
		}
		return nil
	}})
	return nil
}}

// In queueGame the first in line leaves at tick 10, and the others move up.
var queueGame = sim.Game{Name: "queue", Config: sim.Config{TickRate: 60}, Setup: func(w *sim.World) error {
	line := []struct{ ID, Waited int }{{1, 100}, {2, 200}, {3, 300}}
	sim.Track(w, "line", &line)
	w.AddSystem(sim.System{Name: "wait", Run: func(t *sim.Tick) error {
		if t.Number == 10 {
			line = slices.Delete(line, 0, 1)
		}
		for i := range line {
			line[i].Waited++
		}
		return nil
	}})
	return nil
}}

// pageOf writes the page for the diff of two runs, of which the second has other input at one tick.
func pageOf(t *testing.T, game string, ticks int, input string) string {
	return pageBy(t, game, ticks, input, "--diff ann.lgrp bob.lgrp --entries 3")
}

// pageBy writes the page that some flags make of those runs.
func pageBy(t *testing.T, game string, ticks int, input, flags string) string {
	dir := t.TempDir()
	for i, args := range []string{
		fmt.Sprintf("run --input - --ticks %d --replay ann.lgrp", ticks),
		fmt.Sprintf("run --input - --ticks %d --replay bob.lgrp", ticks),
		"replay --html page.html " + flags,
	} {
		self, _ := os.Executable()
		cmd := exec.Command(self, strings.Fields(game+" "+args)...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "PAGE_TEST_GAME=1")
		cmd.Stdin = strings.NewReader([]string{"", input, ""}[i])
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != strings.Count(args, "--diff") {
			t.Fatalf("%s: %s", args, out)
		}
	}
	return filepath.Join(dir, "page.html")
}

func TestLookingAtADiff(t *testing.T) {
	path, b := pageOf(t, "arena", 400, "120 010d"), newTab(t)
	b.open(path)
	b.sees("h1", "Divergent at tick 120, after steer")
	b.sees("#now", "Tick 120, after steer: ", "differ")
	b.sees("#input", "≠ Input of a: none, of b: 010d")
	b.sees("#steps", "≠ steer")

	b.do(chromedp.KeyEvent("["))
	b.sees("#now", "Tick 119, after reap: alike")
	b.do(chromedp.KeyEvent(kb.ArrowRight + kb.ArrowRight))
	b.sees("#now", "Tick 121, after reap")
	b.click("#steps :nth-child(4)")
	b.click("#back")
	b.sees("#now", "Tick 120, after move")
	b.click("#answer tbody tr:nth-child(1)")
	b.sees("#now", "Tick 120, after steer")
	b.sees("#changes", "120\tsteer, only on b")
	b.click("#slider")
	b.sees("#now", "Tick 150")
	b.do(chromedp.KeyEvent("d"))
	b.sees("#now", "Tick 120, after steer")

	b.click("#search")
	b.do(chromedp.KeyEvent("match*score[2"))
	b.sees("#listing", "1 found")
	b.click("#fields tr")
	b.sees("#chosen", "entity[127].Match.Score[2]")
	b.await(`location.hash === "#tick=120&step=steer&field=entity%5B127%5D.Match.Score%5B2%5D"`)

	b.open(path + "#tick=170&field=entity[126].Position.Y")
	b.sees("#now", "Tick 170, after reap")
	b.sees("#chosen", "entity[126].Position.Y")
	b.sees("#axes", "is by Position")
	picked := b.eval(`(() => {
		const map = document.getElementById("map"), box = map.getBoundingClientRect(), found = new Set();
		for (let x = 0; x < box.width; x += 25) for (let y = 0; y < box.height; y += 25) {
			map.dispatchEvent(new MouseEvent("click", {clientX: box.x + x, clientY: box.y + y}));
			found.add(document.getElementById("chosen").innerText.split(".")[0]);
		}
		return [...found].sort();
	})()`)
	if !strings.Contains(picked, "entity[125],entity[126]") {
		t.Errorf("clicks on the map pick %s", picked)
	}

	light := b.eval("getComputedStyle(document.body).backgroundColor")
	dark := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}
	must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: dark}))
	if b.eval("getComputedStyle(document.body).backgroundColor") == light {
		t.Error("the page has no dark form")
	}

	must(chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate("file://"+path))
	b.sees("body", "Divergent at tick 120", "entity[126].Velocity.X", "With JavaScript")
}

func TestAGamesTextStaysText(t *testing.T) {
	b := newTab(t)
	b.open(pageOf(t, "chat", 20, "7 01"))
	for _, selector := range []string{"h1", "#answer", "#now", "#steps", "#fields", "#chosen", "#changes"} {
		b.sees(selector, hostile)
	}
	if got := b.eval("[document.images.length, document.scripts.length, document.getElementById('atlas').hidden]"); got != "0,1,true" {
		t.Errorf("got %s", got)
	}
}

func TestALargeWorld(t *testing.T) {
	path, b := pageOf(t, "rts", 200, "150 01"), newTab(t)
	info, err := os.Stat(path)
	if err != nil || info.Size() > 10e6 {
		t.Fatalf("got %v, %v", info, err)
	}
	b.open(path + "#tick=160")
	b.sees("#now", "Tick 160, after turn: 10000 fields differ")
	b.sees("body", "fields that neither change nor differ in its ticks: entity.")

	// The cap on rows hides neither the chosen unit nor the way to more.
	b.open(path + "#tick=160&field=entity[4000].Position.X")
	b.sees("#fields", "entity[4000].Position.Y")
	b.holds(`(row => row.cells[0].innerText === "entity[4000].Position.X" && row.getBoundingClientRect().bottom <= row.closest(".scroll").getBoundingClientRect().bottom + 1)(fields.querySelector("[aria-current=true]"))`)
	b.click("#more")
	b.holds("fields.rows.length > 200")
	b.click("#search")
	b.do(chromedp.KeyEvent("tiles[5]"))
	b.sees("#missing", "neither change nor differ")
	b.do(chromedp.KeyEvent(kb.Escape))
	t.Logf("%d bytes; ms to draw a tick: %s", info.Size(), b.eval(`(() => {
		const start = performance.now();
		for (let i = 0; i < 50; i++) { document.getElementById("back").click(); document.body.offsetHeight; }
		return (performance.now() - start) / 50;
	})()`))
}
