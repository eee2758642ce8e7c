package boxcheck

import (
	"bytes"
	"slices"

	"github.com/laige-go/laige/explain"
)

// When the players go back to a saved game, the ticks after it are played again with other input.
// Two boxes that are saved at different times then differ, and neither player is at fault.

// isOfTwoTimelines reports whether a finding shows only that. It takes all the stretches of each box.
func (p pair) isOfTwoTimelines(r explain.Report, stretches [2][]*stretch) bool {
	isOtherPlay := r.Cause == explain.Input || r.Step == explain.StepSetup
	isOtherStart := r.Step == explain.StepLoad || r.Unavailable == explain.BeforeWindow
	tick := r.Tick
	switch {
	case IsWrite(r.Step):
		tick++
	case !isOtherPlay && !isOtherStart:
		// Equal states and equal input gave different results, which is a fault on any timeline.
		return false
	case p.sides[0].isVouchedFor(tick) && p.sides[1].isVouchedFor(tick):
		return true
	}
	wentOneWay := p.beganTogether && p.sides[0].Redone == p.sides[1].Redone
	for side, s := range p.sides {
		other := p.sides[1-side]
		// A tick that had only been guessed is played again after any load, so that excuses no odd player.
		isReplayed := !wentOneWay && s.isReplayed(stretches[side], tick, other.isAlone(tick))
		switch {
		case s.isAlone(tick):
		case isReplayed && !IsWrite(r.Step):
			return true
		case isOtherPlay && s.isBeforeJoining():
			return true
		case !p.beganTogether && !other.isAlone(tick) && s.hasBetterStandIn(stretches[side], other, tick):
			return true
		}
	}
	return false
}

// isVouchedFor reports whether peers have agreed with a tick, and none has differed by then.
func (s *stretch) isVouchedFor(tick uint64) bool {
	return s.Agreed >= max(tick, 1) && (!s.IsDisputed || s.Disputed > s.Agreed)
}

// isAlone reports whether the first checksums to cover a tick differed, and no peer has agreed since.
func (s *stretch) isAlone(tick uint64) bool {
	return s.IsDisputed && s.Agreed < tick && tick <= s.Disputed
}

// isReplayed reports whether the player had played a tick before, and then gone back. It may have to have confirmed it.
func (s *stretch) isReplayed(all []*stretch, tick uint64, mustBeConfirmed bool) bool {
	isRedone := func(s *stretch) bool { return s.Redone != 0 && s.Redone <= tick }
	return isRedone(s) || slices.ContainsFunc(all[:s.index], func(earlier *stretch) bool {
		reached := earlier.Last
		if mustBeConfirmed {
			reached = min(reached, earlier.lastFinalTick(false))
		}
		isSame := s.isOnlyWindow && earlier.index == s.index-1
		return !isSame && (reached >= max(tick, s.Start.Tick+1) || isRedone(earlier))
	})
}

// isBeforeJoining reports whether the stretch is one that a player had to itself, before it loaded the match.
func (s *stretch) isBeforeJoining() bool {
	hadPeers := s.IsDisputed || s.Agreed > 0 || (s.box.Confirms && s.Confirmed > s.Start.Tick)
	return s.index == 0 && len(s.box.Match.Parts) > 1 && !hadPeers
}

// hasBetterStandIn reports whether another stretch of the same box agrees with the peer's, at a tick where this one does not.
func (s *stretch) hasBetterStandIn(all []*stretch, peer *stretch, tick uint64) bool {
	return slices.ContainsFunc(all, func(other *stretch) bool {
		at := tick
		if other.index > s.index {
			if other.Start.Tick > peer.Start.Tick {
				return false
			}
			// The peer may have joined this later one, which need not have come so far yet.
			at = min(at, other.Last)
		}
		own, hasOwn := other.entryAt(at)
		theirs, hasTheirs := peer.entryAt(at)
		if other == s || !hasOwn || !hasTheirs {
			return false
		}
		if own.Checksum == 0 || theirs.Checksum == 0 {
			return bytes.Equal(own.Input, theirs.Input)
		}
		return own.Checksum == theirs.Checksum
	})
}
