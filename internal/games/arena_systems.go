package games

import (
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/fpx"
)

// buttons returns what a player holds down. A player with no input holds nothing.
func buttons(t *sim.Tick, player uint8) byte {
	input := sim.PlayerInput(t.Input, int(player))
	if len(input) > 0 {
		return input[0]
	}
	return 0
}

func (a *arena) steer(t *sim.Tick) error {
	turn := fpx.FromFloat(0.125)
	push := fpx.FromFloat(0.03125)
	drag := fpx.FromFloat(0.9375)
	for _, row := range a.ships.All() {
		_, v, _, ship := row.Get()
		held := buttons(t, ship.Player)
		if held&turnLeft != 0 {
			ship.Heading = ship.Heading.Add(turn)
		}
		if held&turnRight != 0 {
			ship.Heading = ship.Heading.Sub(turn)
		}
		ship.Heading = wrapInto(ship.Heading, fpx.Pi().Add(fpx.Pi()))
		velocity := fpx.Vec2(*v).Scale(drag)
		if held&thrust != 0 {
			velocity = velocity.Add(direction(ship.Heading).Scale(push))
		}
		*v = Velocity(velocity)
	}
	return nil
}

func (a *arena) shoot(t *sim.Tick) error {
	for _, row := range a.ships.All() {
		p, v, _, ship := row.Get()
		if ship.Reload > 0 {
			ship.Reload--
		} else if buttons(t, ship.Player)&fire != 0 {
			ship.Reload = reloadTicks
			a.world.CreateLater(
				a.position.With(*p),
				a.velocity.With(Velocity(direction(ship.Heading).Add(fpx.Vec2(*v)))),
				a.shot.With(Shot{Player: ship.Player, TicksLeft: shotTicks}),
			)
		}
	}
	return nil
}

// spawn brings back the ships whose wait is over, and now and then adds a rock.
func (a *arena) spawn(t *sim.Tick) error {
	for player := range uint8(players) {
		wait := &a.match.Respawn[player]
		if *wait > 0 {
			*wait--
			if *wait == 0 {
				a.launch(player)
			}
		}
	}
	if t.Number%rockTicks == 1 && a.rock.Len() < maxRocks {
		coordinate := func() fpx.Scalar { return fpx.FromInt(t.Rand.Range(0, fieldSize)) }
		drift := func() fpx.Scalar { return fpx.FromInt(t.Rand.Range(-8, 9)).Div(fpx.FromInt(32)) }
		size := t.Rand.Range(1, 3)
		a.world.CreateLater(
			a.position.With(Position{coordinate(), coordinate()}),
			a.velocity.With(Velocity{drift(), drift()}),
			a.hull.With(Hull{Radius: fpx.FromInt(2 + size), Health: int16(size)}),
			a.rock.With(Rock{}),
		)
	}
	return nil
}

// launch puts a player's ship in that player's quarter of the field.
func (a *arena) launch(player uint8) {
	quarter := func(half uint8) fpx.Scalar { return fpx.FromInt(fieldSize/4 + int32(half)*fieldSize/2) }
	a.world.CreateLater(
		a.position.With(Position{quarter(player % 2), quarter(player / 2)}),
		a.velocity.With(Velocity{}),
		a.hull.With(Hull{Radius: fpx.FromInt(2), Health: shipHealth}),
		a.ship.With(Ship{Player: player, Heading: fpx.FromInt(int32(player))}),
	)
}

func (a *arena) move(*sim.Tick) error {
	for _, row := range a.movers.All() {
		p, v := row.Get()
		p.X, p.Y = wrap(p.X.Add(v.X)), wrap(p.Y.Add(v.Y))
	}
	return nil
}

// collide deals the damage of shots, and then of rocks. It leaves what is
// spent or wrecked for reap to destroy.
func (a *arena) collide(*sim.Tick) error {
	for _, row := range a.shots.All() {
		shotPosition, shot := row.Get()
		for target, row := range a.targets.All() {
			targetPosition, hull := row.Get()
			if hull.Health <= 0 || !within(shotPosition, targetPosition, hull.Radius) {
				continue
			}
			if ship := a.ship.Get(target); ship != nil && ship.Player == shot.Player {
				continue
			}
			hull.Health--
			if hull.Health == 0 {
				a.match.Score[shot.Player]++
			}
			shot.TicksLeft = 0
			break
		}
	}
	for _, row := range a.ships.All() {
		shipPosition, _, shipHull, _ := row.Get()
		for _, row := range a.rocks.All() {
			rockPosition, rockHull, _ := row.Get()
			if rockHull.Health > 0 && within(shipPosition, rockPosition, rockHull.Radius.Add(shipHull.Radius)) {
				rockHull.Health = 0
				shipHull.Health--
			}
		}
	}
	return nil
}

// reap ages the shots, and destroys spent shots and wrecked hulls.
func (a *arena) reap(*sim.Tick) error {
	for e, shot := range a.shot.All() {
		if shot.TicksLeft == 0 {
			a.world.DestroyLater(e)
		} else {
			shot.TicksLeft--
		}
	}
	for e, hull := range a.hull.All() {
		if hull.Health > 0 {
			continue
		}
		a.world.DestroyLater(e)
		if ship := a.ship.Get(e); ship != nil {
			a.match.Respawn[ship.Player] = respawnTicks
		}
	}
	return nil
}

func direction(angle fpx.Scalar) fpx.Vec2 { return fpx.Vec2{X: angle.Cos(), Y: angle.Sin()} }

// within reports whether p and q are less than reach apart. It does not look
// across the field's edges.
func within(p, q *Position, reach fpx.Scalar) bool {
	gap := fpx.Vec2(*p).Sub(fpx.Vec2(*q))
	return gap.X.Abs().Less(reach) && gap.Dot(gap).Less(reach.Mul(reach))
}

func wrap(x fpx.Scalar) fpx.Scalar { return wrapInto(x, fpx.FromInt(fieldSize)) }

// wrapInto brings x, which is less than a period away, into [0, period).
func wrapInto(x, period fpx.Scalar) fpx.Scalar {
	switch {
	case x.Less(fpx.Scalar{}):
		return x.Add(period)
	case x.Less(period):
		return x
	}
	return x.Sub(period)
}
