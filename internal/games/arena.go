package games

import (
	"fmt"

	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/fpx"
)

// Arena returns a small real game. Four ships fly on a field whose edges
// wrap, and shoot at drifting rocks and at each other. A frame packs one byte
// of buttons for each player.
func Arena() sim.Game {
	return sim.Game{
		Name:    "arena",
		Edition: sim.EditionCPP,
		Config:  sim.Config{TickRate: 60, Capacity: 128, ChurnBudget: 256, Seed: defaultSeed},
		Ticks:   600,
		Setup:   setUpArena,
	}
}

// Each button is one bit of a player's byte of input.
const (
	turnLeft = 1 << iota
	turnRight
	thrust
	fire
)

const (
	players      = 4
	fieldSize    = 100
	maxRocks     = 12
	shipHealth   = 3
	reloadTicks  = 12
	shotTicks    = 50
	respawnTicks = 45

	// rockTicks is the time from one new rock to the next.
	rockTicks = 20
)

// These types hold all of the arena's state.
type (
	// A Position is a point on the field.
	Position struct{ X, Y fpx.Scalar }

	// A Velocity is the change of position in one tick.
	Velocity struct{ X, Y fpx.Scalar }

	// A Hull can be hit.
	Hull struct {
		Radius fpx.Scalar
		Health int16
	}

	// A Ship is what a player steers.
	Ship struct {
		Player uint8
		// Heading is in radians.
		Heading fpx.Scalar
		// Reload counts the ticks until the ship can fire again.
		Reload uint8
	}

	// A Shot damages the first hull it meets, other than its owner's.
	Shot struct {
		Player    uint8
		TicksLeft uint8
	}

	// A Rock damages the ship it meets.
	Rock struct{}

	// Match is a singleton, so it outlives the players' ships.
	Match struct {
		Score [players]int64
		// Respawn counts the ticks until a lost ship returns.
		Respawn [players]uint8
	}
)

// An arena holds one world's handles.
type arena struct {
	world    *sim.World
	match    *Match
	position *sim.Component[Position]
	velocity *sim.Component[Velocity]
	hull     *sim.Component[Hull]
	ship     *sim.Component[Ship]
	shot     *sim.Component[Shot]
	rock     *sim.Component[Rock]

	movers  *sim.Query2[Position, Velocity]
	ships   *sim.Query4[Position, Velocity, Hull, Ship]
	shots   *sim.Query2[Position, Shot]
	rocks   *sim.Query3[Position, Hull, Rock]
	targets *sim.Query2[Position, Hull]
}

func setUpArena(w *sim.World) error {
	a := &arena{
		world:    w,
		position: sim.Register[Position](w),
		velocity: sim.Register[Velocity](w),
		hull:     sim.Register[Hull](w),
		ship:     sim.Register[Ship](w),
		shot:     sim.Register[Shot](w),
		rock:     sim.Register[Rock](w),
		match:    sim.Singleton[Match](w),
	}
	a.movers = sim.Join2(a.position, a.velocity)
	a.ships = sim.Join4(a.position, a.velocity, a.hull, a.ship)
	a.shots = sim.Join2(a.position, a.shot)
	a.rocks = sim.Join3(a.position, a.hull, a.rock)
	a.targets = sim.Join2(a.position, a.hull)

	w.AddSystem(sim.System{Name: "steer", Run: a.steer})
	w.AddSystem(sim.System{Name: "shoot", Run: a.shoot})
	w.AddSystem(sim.System{Name: "spawn", Run: a.spawn})
	w.AddSystem(sim.System{Name: "move", Run: a.move})
	w.AddSystem(sim.System{Name: "collide", Run: a.collide})
	w.AddSystem(sim.System{Name: "reap", Run: a.reap})
	w.SetHooks(sim.Hooks{Bot: a.bot, Check: a.check})

	for player := range uint8(players) {
		a.launch(player)
	}
	return nil
}

// bot holds the throttle and the trigger most of the time, and turns at random.
func (a *arena) bot(t *sim.Tick) []byte {
	frame := t.Input
	for range players {
		held := [...]byte{0, turnLeft, turnLeft, turnRight}[t.Rand.Index(4)]
		if t.Rand.Index(3) != 0 {
			held |= thrust
		}
		if t.Rand.Index(4) != 0 {
			held |= fire
		}
		frame = sim.PackInputs(frame, []byte{held})
	}
	return frame
}

// check reports a broken invariant. Each player either has one ship or is
// waiting for one, everything is on the field, and no wreck is left over.
func (a *arena) check() error {
	var flying [players]int
	for _, s := range a.ship.All() {
		flying[s.Player]++
	}
	for player, n := range flying {
		waiting := a.match.Respawn[player] > 0
		if n > 1 || waiting == (n == 1) {
			return fmt.Errorf("player %d has %d ships and %d ticks to wait", player, n, a.match.Respawn[player])
		}
	}
	for e, p := range a.position.All() {
		if wrap(p.X) != p.X || wrap(p.Y) != p.Y {
			return fmt.Errorf("%v is off the field at %v", e, *p)
		}
	}
	for e, h := range a.hull.All() {
		if h.Health <= 0 {
			return fmt.Errorf("%v is still there with health %d", e, h.Health)
		}
	}
	return nil
}
