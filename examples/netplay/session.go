package main

import (
	"errors"
	"math/rand/v2"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

const (
	// inputDelay is how many ticks pass between a key press and its effect. A
	// message that takes less than that causes no rollback.
	inputDelay = 2

	// maxAhead is how many ticks may run on a guess of the peer's order.
	maxAhead = 8
)

// A session is one player's side of a match with rollback.
type session struct {
	engine   *sim.Engine
	box      *blackbox.Box
	recorder *replay.Recorder
	link     *link
	me, peer int

	// orders holds each player's order for each tick after first, as far as it is known.
	first  uint64
	orders [players][]byte

	// The ticks up to confirmed have run on true orders. For each later one, the
	// rings hold the state before it and the guess that it ran on.
	confirmed uint64
	before    [maxAhead]sim.Snapshot
	guessed   [maxAhead]byte

	// draw stands for the renderer and the UI.
	draw func()

	rollbacks int
}

var errPeerLeft = errors.New("the peer has left")

// play runs the match up to a tick, or until the box has found a desync.
func (s *session) play(last uint64) error {
	w := s.engine.World()
	s.first, s.confirmed = w.Tick(), w.Tick()
	for player := range s.orders {
		s.orders[player] = make([]byte, inputDelay)
	}
	for s.confirmed < last {
		mustWait := w.Tick() == last || w.Tick() == s.confirmed+maxAhead
		connected := s.receive(mustWait)
		if err := s.reconcile(); err != nil {
			return err
		}
		if _, _, desynced := s.box.Disagreement(); desynced {
			return nil
		}
		if !connected && s.confirmed < last && s.confirmed == s.known() {
			return errPeerLeft
		}
		if w.Tick() < last && w.Tick() < s.confirmed+maxAhead {
			if err := s.advance(); err != nil {
				return err
			}
			s.draw()
		}
	}
	return nil
}

// known returns the last tick for which the peer's order has come.
func (s *session) known() uint64 { return s.first + uint64(len(s.orders[s.peer])) }

// receive handles the messages that have come. It returns false if the peer has gone.
func (s *session) receive(wait bool) bool {
	// If the order that is needed is here, no other may ever come.
	wait = wait && s.known() <= s.confirmed
	for wait || len(s.link.inbox) > 0 {
		m, ok := <-s.link.inbox
		if !ok {
			return false
		}
		s.handle(m)
		wait = false
	}
	return true
}

func (s *session) handle(m message) {
	switch m.Kind {
	case orderMessage:
		s.orders[s.peer] = append(s.orders[s.peer], m.Order)
	case checksumMessage:
		// A game could save its box here. This one looks once a frame, and so
		// also sees a checksum that came before its own.
		s.box.Disagrees(s.peer, m.Tick, m.Checksum)
	}
}

// advance reads the keys, and runs the next tick.
func (s *session) advance() error {
	own := s.orders[s.me]
	order := own[len(own)-1]
	if rand.N(12) == 0 {
		order = byte(rand.N(len(directions)))
	}
	s.orders[s.me] = append(own, order)
	s.link.send(message{Kind: orderMessage, Order: order})
	return s.step()
}

// step runs the next tick on the best input there is.
func (s *session) step() error {
	tick := s.engine.World().Tick() + 1
	s.engine.Snapshot(&s.before[tick%maxAhead])
	s.guessed[tick%maxAhead] = s.order(s.peer, tick)
	return s.engine.Step(s.frame(tick))
}

// order returns a player's order for a tick. Until it has come, the guess is
// that the player goes on as before.
func (s *session) order(player int, tick uint64) byte {
	orders := s.orders[player]
	return orders[min(int(tick-s.first), len(orders))-1]
}

func (s *session) frame(tick uint64) []byte {
	return sim.PackInputs(nil, []byte{s.order(0, tick)}, []byte{s.order(1, tick)})
}

// reconcile confirms the ticks whose orders have come, and runs again those that were guessed wrongly.
func (s *session) reconcile() error {
	latest := s.engine.World().Tick()
	for s.confirmed < min(latest, s.known()) {
		tick := s.confirmed + 1
		if s.guessed[tick%maxAhead] != s.order(s.peer, tick) {
			if err := s.rollBack(tick, latest); err != nil {
				return err
			}
		}
		s.confirmed = tick
		if err := s.recorder.Append(tick, s.frame(tick)); err != nil {
			return err
		}
		s.link.send(message{Kind: checksumMessage, Tick: tick, Checksum: s.box.Checksum(tick)})
	}
	return nil
}

// rollBack runs the ticks from first to last again.
func (s *session) rollBack(first, last uint64) error {
	s.rollbacks++
	if err := s.engine.Restore(&s.before[first%maxAhead]); err != nil {
		return err
	}
	for range last - first + 1 {
		if err := s.step(); err != nil {
			return err
		}
	}
	return nil
}
