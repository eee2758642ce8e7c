package soak

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"log/slog"
	"strconv"
	"strings"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/sim"
)

// A player is one peer's game with its box. The game of testdata/peer.c has the same rules.
type player interface {
	// step runs a tick. The level is set first if it is not 0.
	step(input []byte, level uint32, f faultKind)

	// rollBack goes back to the end of one of the player's own ticks.
	rollBack(tick uint64)

	save(tick uint64) []byte
	load(tick uint64, save []byte)
	confirm(tick uint64) uint64

	// hear takes a peer's checksum, and returns the peers that have raised an alarm since the last call.
	hear(peer int, tick, sum uint64) []int

	saveBox(path string)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type state struct{ Sum, Level, Gold uint32 }

// A goPlayer keeps a snapshot of each tick.
type goPlayer struct {
	engine    *sim.Engine
	box       *blackbox.Box
	state     *state
	isFaulty  bool
	snapshots map[uint64]*sim.Snapshot
}

func (p *goPlayer) game() sim.Game {
	return sim.Game{Config: sim.Config{TickRate: 60}, Logger: slog.New(slog.DiscardHandler), Setup: func(w *sim.World) error {
		s := new(state)
		p.state = s
		sim.Track(w, "game", s)
		w.AddSystem(sim.System{Name: "play", Run: func(t *sim.Tick) error {
			for _, key := range t.Input {
				s.Sum = s.Sum*31 + uint32(key) + s.Level
			}
			if p.isFaulty {
				s.Sum++
			}
			return nil
		}})
		return nil
	}}
}

func newGoPlayer(window int) player {
	p := &goPlayer{snapshots: map[uint64]*sim.Snapshot{}}
	p.engine = must(sim.NewEngine(p.game()))
	p.box = must(blackbox.Attach(p.engine, blackbox.Options{Ticks: window, MaxBytes: 1 << 20}))
	p.snapshot()
	return p
}

func (p *goPlayer) snapshot() {
	snapshot := new(sim.Snapshot)
	p.engine.Snapshot(snapshot)
	p.snapshots[snapshot.Tick()] = snapshot
}

func (p *goPlayer) step(input []byte, level uint32, f faultKind) {
	if level != 0 {
		p.state.Level = level
	}
	if f == strayWrite {
		p.state.Gold++
	}
	p.isFaulty = f == wrongStep
	check(p.engine.Step(input))
	p.snapshot()
}

func (p *goPlayer) load(_ uint64, save []byte) {
	var snapshot sim.Snapshot
	check(snapshot.UnmarshalBinary(save))
	check(p.engine.Restore(&snapshot))
	p.snapshot()
}

func (p *goPlayer) hear(peer int, tick, sum uint64) []int {
	if p.box.Disagrees(peer, tick, sum) {
		return []int{peer}
	}
	return nil
}

func (p *goPlayer) rollBack(tick uint64)       { check(p.engine.Restore(p.snapshots[tick])) }
func (p *goPlayer) save(tick uint64) []byte    { return must(p.snapshots[tick].MarshalBinary()) }
func (p *goPlayer) confirm(tick uint64) uint64 { return p.box.Checksum(tick) }
func (p *goPlayer) saveBox(path string)        { check(p.box.Save(path)) }

// A cProcess runs testdata/peer.c, which hosts all the players of a match.
type cProcess struct {
	commands *bufio.Writer
	answers  *bufio.Reader
}

// A cPlayer does what laige.h leaves to the game: it holds early checksums back, and raises one alarm for each desync.
type cPlayer struct {
	*cProcess
	id        int
	confirmed uint64
	waiting   []message
	differs   [peers]bool
	alarms    []int
}

func (p *cPlayer) tell(command string, tick uint64, word string) {
	must(fmt.Fprintln(p.commands, command, p.id, tick, word))
}

func (p *cPlayer) ask(command string, tick uint64, word string) string {
	p.tell(command, tick, word)
	check(p.commands.Flush())
	return strings.TrimSpace(must(p.answers.ReadString('\n')))
}

func (p *cPlayer) step(input []byte, level uint32, f faultKind) {
	p.tell("step", uint64(level), fmt.Sprintf("%x%02x", input, int(f)))
}

func (p *cPlayer) rollBack(tick uint64) {
	if tick < p.confirmed {
		p.confirmed, p.waiting = tick, nil
	}
	p.tell("rewind", tick, "-")
}

func (p *cPlayer) load(tick uint64, save []byte) {
	p.confirmed, p.waiting = tick, nil
	p.tell("load", tick, hex.EncodeToString(save))
}

func (p *cPlayer) confirm(tick uint64) uint64 {
	sum := must(strconv.ParseUint(p.ask("confirm", tick, "-"), 10, 64))
	p.confirmed = max(p.confirmed, tick)
	p.judge()
	return sum
}

func (p *cPlayer) hear(peer int, tick, sum uint64) (alarms []int) {
	p.waiting = append(p.waiting, message{from: peer, tick: tick, sum: sum})
	p.judge()
	alarms, p.alarms = p.alarms, nil
	return alarms
}

func (p *cPlayer) judge() {
	var later []message
	for _, m := range p.waiting {
		if m.tick > p.confirmed {
			later = append(later, m)
		} else if p.ask("disagrees", m.tick, fmt.Sprint(m.sum)) == "1" && !p.differs[m.from] {
			p.differs[m.from], p.alarms = true, append(p.alarms, m.from)
		}
	}
	p.waiting = later
}

func (p *cPlayer) save(tick uint64) []byte { return must(hex.DecodeString(p.ask("save", tick, "-"))) }
func (p *cPlayer) saveBox(path string)     { p.ask("box", 0, path) }
