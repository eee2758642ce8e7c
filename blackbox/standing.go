package blackbox

import "slices"

// A Standing says how a game's checksum stands among all the players' checksums.
type Standing int

// The standings.
const (
	// Undecided means that too few checksums have come.
	Undecided Standing = iota

	// InSync means that all the players agree.
	InSync

	// Majority means that some differ, and that this side's group is the largest.
	Majority

	// Odd means that a larger group differs from this side, which should reload from one of them.
	Odd

	// Tie means that no group is larger than this side's, and another is as large.
	Tie
)

// votingTicks is how many of each peer's checksums a box remembers. It is prime,
// so that the checksums of every 8th or 60th tick do not share a few places.
const votingTicks = 251

// Standing tells which side should reload, given the number of players in the match, this one
// included. It goes by the latest tick for which [Box.Disagrees] has judged enough
// checksums. Two players who differ are always a [Tie].
func (b *Box) Standing(players int) Standing {
	if !b.isAttached() {
		return Undecided
	}
	b.forgetIfRestored()
	var ticks []uint64
	for _, p := range b.checksums.peers {
		for _, theirs := range p.judged {
			if theirs.sum != 0 && b.checksums.lookUp(theirs.tick) != 0 {
				ticks = append(ticks, theirs.tick)
			}
		}
	}
	slices.Sort(ticks)
	anyDiffers := false
	for _, tick := range slices.Backward(slices.Compact(ticks)) {
		standing, differs := b.checksums.vote(tick, players)
		anyDiffers = anyDiffers || differs
		if standing == InSync && anyDiffers {
			// That agreement has since ended.
			break
		}
		if standing != Undecided {
			return standing
		}
	}
	return Undecided
}

// vote returns the standing at a tick, if the checksums that are missing cannot change it.
func (l *checksumLog) vote(tick uint64, players int) (s Standing, differs bool) {
	own := l.lookUp(tick)
	votes := map[uint64]int{own: 1}
	missing, largestOther := players-1, 0
	for _, p := range l.peers {
		if theirs := p.judged[tick%votingTicks]; theirs.tick == tick && theirs.sum != 0 {
			missing--
			if votes[theirs.sum]++; theirs.sum != own {
				largestOther = max(largestOther, votes[theirs.sum])
			}
		}
	}
	missing, differs = max(missing, 0), largestOther > 0
	switch {
	case !differs && missing == 0:
		s = InSync
	case differs && votes[own] > largestOther+missing:
		s = Majority
	case largestOther > votes[own]+missing:
		s = Odd
	case differs && missing == 0:
		s = Tie
	}
	return s, differs
}
