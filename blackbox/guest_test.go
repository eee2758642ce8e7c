package blackbox_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/sim"
)

// tracking returns a game of one tracked value and one system.
func tracking[State any](create func() *State, play func(*State, *sim.Tick)) sim.Game {
	return sim.Game{Name: "tracking", Edition: 2, Config: sim.Config{TickRate: 60}, Logger: slog.New(slog.DiscardHandler), Setup: func(w *sim.World) error {
		state := create()
		sim.Track(w, "game", state)
		addSystem(w, "play", func(t *sim.Tick) { play(state, t) })
		return nil
	}}
}

type scene struct {
	Ticks int
	Held  any
}

// spoiled returns a game whose interface holds a value from tick 3 on.
func spoiled(value func() any) sim.Game {
	return tracking(func() *scene { return new(scene) }, func(s *scene, t *sim.Tick) {
		s.Ticks++
		if t.Number == 3 {
			s.Held = value()
		}
	})
}

type exporter func() int

func (e exporter) Export() int { return e() }

func TestNothingInABoxFailsATick(t *testing.T) {
	type boss struct{ Voice uintptr }
	panicking := counting(false, func() {})
	panicking.Setup = func(w *sim.World) error {
		sim.TrackVia(w, "game", exporter(func() int { return 6 / int(3-w.Tick()) }))
		addSystem(w, "play", func(*sim.Tick) {})
		return nil
	}
	for why, game := range map[string]sim.Game{
		"game.Held.(*blackbox_test.boss).Voice": spoiled(func() any { return &boss{} }),
		"whose keys have no order":              spoiled(func() any { return map[*scene]int{{}: 0, {}: 0} }),
		"a file holds at most":                  spoiled(func() any { return make([]byte, 64<<20) }),
		"the Export method of game failed":      panicking,
	} {
		for _, wholeTicks := range []bool{false, true} {
			var events bytes.Buffer
			game.Logger = slog.New(slog.NewTextHandler(&events, nil))
			e := must(sim.NewEngine(game))
			box := must(blackbox.Attach(e, blackbox.Options{WholeTicks: wholeTicks, MaxBytes: 1 << 16}))
			for tick := uint64(1); tick <= 6; tick++ {
				check(e.Step(nil))
				if known := box.Checksum(tick) != 0; known != (tick < 3) || known != (box.Err() == nil) {
					t.Errorf("%s: at tick %d the checksum is %x, and the error %v", why, tick, box.Checksum(tick), box.Err())
				}
				if tick >= 3 && box.Disagrees(1, tick, 99) {
					t.Errorf("%s: tick %d was judged", why, tick)
				}
			}
			box.Detach()
			check(e.Step(nil))
			if saved := reopen(t, box); saved.Last != 2 || !strings.Contains(saved.Stopped, why) || !strings.Contains(box.Err().Error(), why) {
				t.Errorf("%s: the box ends at tick %d, because %q", why, saved.Last, saved.Stopped)
			}
			if strings.Count(events.String(), "blackbox/stopped") != 1 {
				t.Errorf("%s: the events are %s", why, &events)
			}
		}
	}
}

func TestAnOKSaysThatTheBoxStopped(t *testing.T) {
	game := spoiled(func() any { return uintptr(1) })
	e, box := start(game, blackbox.Options{})
	run(t, e, 5)
	result := must(againstReplay(reopen(t, box), game, options))
	if result.Report != nil || !strings.Contains(strings.Join(result.Remarks, "\n"), "stopped recording after tick 2, while the game went on: cannot track game.Held") {
		t.Errorf("got %+v", result)
	}

	late := must(blackbox.Attach(e, blackbox.Options{}))
	run(t, e, 1)
	if _, err := late.WriteTo(io.Discard); late.Err() == nil || err == nil || !strings.Contains(err.Error(), "has recorded nothing") {
		t.Errorf("a box that starts too late gives %v and %v", late.Err(), err)
	}
}

func TestABoxThatWasNeverAttachedDoesNotPanic(t *testing.T) {
	for _, box := range []*blackbox.Box{nil, {}} {
		box.Note("map", "hills")
		box.Detach()
		_, _, found := box.Disagreement()
		if found || box.Checksum(1) != 0 || box.Disagrees(1, 1, 1) || box.Err() == nil || box.Save(t.TempDir()+"/a.lgbox") == nil {
			t.Error("it has claimed to know something")
		}
	}
}

func load(e *sim.Engine, from *sim.Engine) {
	var sent, got sim.Snapshot
	from.Snapshot(&sent)
	check(got.UnmarshalBinary(must(sent.MarshalBinary())))
	check(e.Restore(&got))
}

func TestGuessesAreNotJudgedAfterARestore(t *testing.T) {
	game := counting(false, func() {})
	for _, detach := range []bool{false, true} {
		host, hostBox := start(game, blackbox.Options{})
		guest, guestBox := start(game, blackbox.Options{})
		for tick := uint64(1); tick <= 10; tick++ {
			check(host.Step([]byte("true")))
			check(guest.Step(nil))
			guestBox.Disagrees(0, tick, hostBox.Checksum(tick))
		}
		if detach {
			guestBox.Detach()
		}
		load(guest, host)
		run(t, host, 1)
		run(t, guest, 1)
		if guestBox.Checksum(5) != 0 || guestBox.Disagrees(0, 11, hostBox.Checksum(11)) || guestBox.Disagrees(0, 5, hostBox.Checksum(5)) {
			t.Errorf("if detached is %v, a guess has outlived the load", detach)
		}
		if !detach && (guestBox.Checksum(11) != hostBox.Checksum(11) || guestBox.Disagrees(0, 11, 0) || !guestBox.Disagrees(0, 11, 99)) {
			t.Error("after the load, a checksum was judged wrongly")
		}
	}
}

func TestARollbackPastTheWindowKeepsEarlierChecksums(t *testing.T) {
	e, box := start(counting(false, func() {}), blackbox.Options{Ticks: 2})
	run(t, e, 3)
	var third sim.Snapshot
	e.Snapshot(&third)
	run(t, e, 9)
	check(e.Restore(&third))
	if box.Checksum(2) == 0 || box.Checksum(4) != 0 {
		t.Errorf("the checksums are %x and %x", box.Checksum(2), box.Checksum(4))
	}
}

type console struct {
	CPU   *cpu
	Queue bytes.Buffer
	Alarm func()
}

type cpu struct {
	Cycles int
	ops    [1]func()
}

func (c *cpu) step() { c.Cycles++ }

// emulator has a table of methods and a queue. It sets an alarm at one tick, which
// rings at tick 35, and goes wrong at another.
func emulator(alarmTick, faultTick uint64) sim.Game {
	return tracking(func() *console {
		c := &console{CPU: new(cpu)}
		c.CPU.ops[0] = c.CPU.step
		return c
	}, func(c *console, t *sim.Tick) {
		c.CPU.ops[0]()
		c.Queue.WriteString("0123456789")
		c.Queue.Next(9)
		switch {
		case t.Number == alarmTick:
			c.Alarm = func() { c.CPU.Cycles += 100 }
		case t.Number == faultTick:
			c.CPU.Cycles++
		case t.Number == 35 && c.Alarm != nil:
			c.Alarm()
		}
	})
}

// boxOf returns a box whose replay has to start with a load.
func boxOf(t *testing.T, game sim.Game) *boxfile.File {
	e, box := start(game, blackbox.Options{Ticks: 16, WindowOnly: true})
	var snapshot sim.Snapshot
	for range 40 {
		e.Snapshot(&snapshot)
		run(t, e, 3)
		check(e.Restore(&snapshot))
		run(t, e, 1)
	}
	return reopen(t, box)
}

func TestAPlayerIsAccusedOnlyByAReplayFromSetup(t *testing.T) {
	healthy := emulator(0, 0)
	if r := must(againstReplay(boxOf(t, healthy), healthy, options)); r.Report != nil || r.First == 0 {
		t.Errorf("a healthy box gives %+v", r)
	}
	_, err := againstReplay(boxOf(t, emulator(0, 30)), healthy, options)
	for _, want := range []string{"no verdict", "at tick 30 (step play, game.CPU.Cycles a=30 b=31)", "not from Setup", "rolled back 40 times"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
	alarmed := emulator(10, 0)
	_, err = againstReplay(boxOf(t, alarmed), alarmed, options)
	for _, want := range []string{"no verdict", "at tick 35", "game.Alarm is a function, which no save brings back", "give a log", "a peer's box"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestAReplayThatFailsAfterALossAccusesNobody(t *testing.T) {
	game := tracking(func() *console { return new(console) }, func(c *console, t *sim.Tick) {
		switch t.Number {
		case 10:
			c.Alarm = func() { c.Queue.Reset() }
		case 35:
			c.Alarm()
		}
	})
	e := must(sim.NewEngine(game))
	run(t, e, 20)
	box := must(blackbox.Attach(e, blackbox.Options{Ticks: 8}))
	run(t, e, 40)
	if _, err := againstReplay(reopen(t, box), game, options); err == nil || !strings.Contains(err.Error(), "no verdict") {
		t.Errorf("got the error %v, want no verdict", err)
	}
}

// The file is frozen. Its replay is faithful only if its hints are still understood.
func TestGoldenBoxWithHints(t *testing.T) {
	const path = "testdata/v2.lgbox"
	if _, err := os.Stat(path); err != nil && *addGolden {
		e, box := start(emulator(0, 30), blackbox.Options{Ticks: 16})
		run(t, e, 40)
		check(box.Save(path))
	}
	golden := must(boxfile.Open(path, 0))
	defer golden.Close()
	if r := must(againstReplay(golden, emulator(0, 30), options)); golden.Version != 2 || r.Report != nil {
		t.Errorf("version %d gives %v", golden.Version, r.Report)
	}
	if _, err := againstReplay(golden, emulator(0, 0), options); !strings.Contains(fmt.Sprint(err), "at tick 30 (step play, game.CPU.Cycles a=30 b=31)") {
		t.Errorf("got %v", err)
	}
}

func TestABoxOfALargeStateThatGrowsCanBeRead(t *testing.T) {
	skipIfSlow(t)
	type land struct {
		Terrain []byte
		Log     []int32
	}
	e, box := start(tracking(func() *land { return &land{Terrain: make([]byte, 20<<20)} }, func(l *land, _ *sim.Tick) { l.Log = append(l.Log, 1) }), blackbox.Options{})
	run(t, e, 256)
	if saved := reopen(t, box); saved.First != 0 || saved.Last != 256 {
		t.Errorf("the box has the ticks from %d to %d", saved.First, saved.Last)
	}
}

func TestABoxThatNoReaderAcceptsIsAnError(t *testing.T) {
	game := counting(false, func() {})
	game.Name = strings.Repeat("x", 2000)
	_, box := start(game, blackbox.Options{})
	if _, err := box.WriteTo(io.Discard); err == nil || !strings.Contains(err.Error(), "the game's name") {
		t.Errorf("got %v", err)
	}
}
