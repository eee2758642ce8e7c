package blackbox

import (
	"cmp"
	"slices"

	"github.com/laige-go/laige/internal/history/boxfile"
)

// This file judges the checksums of peers. A checksum says nothing of its timeline, and after
// a load some from before it are still on their way. Those must raise no alarm.

const (
	// maxWaiting bounds the checksums that wait for one peer, whatever it sends.
	maxWaiting = 4096

	// slack is the most ticks by which checksums overtake each other, and by which a peer has confirmed more than this game has run.
	slack = 32

	// overtaking is a closer bound on the first, for where slack would hold back the next alarm too long.
	overtaking = 8
)

type peer struct {
	id int

	// waiting holds the checksums of ticks that are not final yet, in the order of those ticks.
	waiting []checksum

	// judged is a ring, by tick, of the checksums that were held against the game's own.
	judged [votingTicks]checksum

	// agreed is the latest tick with an equal checksum, or 0. differed is the latest with another, if differs is set.
	agreed, differed uint64
	differs          bool

	// overtaken is the latest tick of which a checksum from before the peer's reload may still come.
	overtaken uint64

	// hasNews is set from the time that the peer comes to differ until the game has been told.
	hasNews bool

	// newest is the latest tick of which it has sent a checksum.
	newest uint64

	doubt doubt
}

// A doubt is the ticks of which a checksum from before a load may still come. One that differs is not judged.
type doubt struct {
	after, until uint64

	// endsAtAgreement is set unless the load went back, so that both timelines may start alike.
	endsAtAgreement bool
}

func (d doubt) has(tick uint64) bool { return d.after < tick && tick <= d.until }

// leaveTimeline begins the alarms afresh. The game was at the tick latest, and goes on from start.
func (l *checksumLog) leaveTimeline(latest uint64, start checksum) {
	l.alarm = nil
	l.rerunUntil, l.rerunFrom = 0, 0
	wentBack := start.tick < latest
	for _, p := range l.peers {
		d := doubt{after: p.newest - min(p.newest, slack), until: latest + slack, endsAtAgreement: !wentBack}
		if p.doubt.until > start.tick {
			d = doubt{after: min(d.after, p.doubt.after), until: max(d.until, p.doubt.until)}
		}
		// A game that joins had no timeline before. One that takes a peer's own state shares the peer's.
		if latest == 0 || (!wentBack && p.hasSent(start)) {
			*p = peer{id: p.id, waiting: p.waiting, newest: p.newest}
		} else {
			*p = peer{id: p.id, waiting: p.waiting[:0], doubt: d}
		}
	}
}

func (p *peer) hasSent(c checksum) bool {
	return c.sum != 0 && (p.judged[c.tick%votingTicks] == c || slices.Contains(p.waiting, c))
}

// hear takes a peer's checksum.
func (l *checksumLog) hear(p *peer, theirs checksum) {
	if theirs.sum == 0 {
		l.warnUnchecked(p.id, theirs.tick, "it is 0, so the peer's box does not know that tick")
		return
	}
	switch {
	case theirs.tick <= l.latest+slack:
		p.newest = max(p.newest, theirs.tick)
	case theirs.tick <= p.doubt.until:
		// Nobody can have come so far since the load.
		return
	}
	at, isWaiting := slices.BinarySearchFunc(p.waiting, theirs.tick, func(c checksum, tick uint64) int { return cmp.Compare(c.tick, tick) })
	earlier := p.judged[theirs.tick%votingTicks]
	if isWaiting {
		earlier = p.waiting[at]
	}
	switch {
	case earlier.tick != theirs.tick || earlier.sum == 0:
	case earlier.sum != theirs.sum:
		// The peer has loaded a save, so its checksums from this tick on are of a timeline that it has left.
		p.waiting = p.waiting[:at]
	case isWaiting:
		return
	}
	switch {
	case theirs.tick <= l.stretch.Confirmed:
		l.judge(p, theirs)
	case len(p.waiting) < maxWaiting:
		p.waiting = slices.Insert(p.waiting, at, theirs)
	default:
		l.warnUnchecked(p.id, theirs.tick, "it is of a tick far from any that this game has confirmed with Box.Checksum")
	}
}

// judgeWaiting judges the checksums whose ticks have become final.
func (l *checksumLog) judgeWaiting(p *peer) {
	count := 0
	for ; count < len(p.waiting) && p.waiting[count].tick <= l.stretch.Confirmed; count++ {
		l.judge(p, p.waiting[count])
	}
	p.waiting = slices.Delete(p.waiting, 0, count)
}

func (l *checksumLog) judge(p *peer, theirs checksum) {
	switch own := l.lookUp(theirs.tick); {
	case own == 0:
		l.warnUnchecked(p.id, theirs.tick, "this box has no checksum of that tick, as for one before a loaded save")
		return
	case own == theirs.sum:
		l.noteAgreement(p, theirs.tick)
	case p.doubt.has(theirs.tick) || p.isOutdated(theirs.tick):
		return
	default:
		l.noteDisagreement(p, theirs.tick)
	}
	p.judged[theirs.tick%votingTicks] = theirs
}

// isOutdated reports whether a checksum that differs is of another timeline than the peer's latest agreement.
func (p *peer) isOutdated(tick uint64) bool {
	hasReloaded := p.differed != 0 && tick <= max(p.agreed, p.overtaken)
	hasGoneBack := tick < p.agreed && (p.judged[tick%votingTicks].tick == tick || tick+votingTicks <= p.agreed)
	return hasReloaded || hasGoneBack
}

func (l *checksumLog) noteAgreement(p *peer, tick uint64) {
	l.stretch.Agreed = max(l.stretch.Agreed, tick)
	p.agreed = max(p.agreed, tick)
	if p.doubt.endsAtAgreement {
		p.doubt = doubt{}
	}
	// A peer that has come back into sync can leave it again, and that is news. But this
	// checksum may have overtaken some from before its reload.
	if p.differs && tick > p.differed {
		p.differs = false
		p.overtaken = tick + overtaking
	}
}

func (l *checksumLog) noteDisagreement(p *peer, tick uint64) {
	p.hasNews = p.hasNews || !p.differs
	p.differs, p.differed = true, max(p.differed, tick)
	if s := &l.stretch; !s.IsDisputed || tick < s.Disputed {
		s.Disputed, s.IsDisputed = tick, true
	}
	if l.alarm == nil || tick < l.alarm.Tick {
		isFirst := l.firstAlarm == l.alarm
		l.alarm = &boxfile.Alarm{Peer: int64(p.id), Tick: tick}
		if isFirst {
			l.firstAlarm = l.alarm
		}
	}
}

// takeNews reports whether the peer has come to differ since the last call.
func (p *peer) takeNews() (hasNews bool) {
	hasNews, p.hasNews = p.hasNews, false
	return hasNews
}

func (l *checksumLog) peer(id int) *peer {
	for _, p := range l.peers {
		if p.id == id {
			return p
		}
	}
	p := &peer{id: id, waiting: make([]checksum, 0, defaultTicks)}
	l.peers = append(l.peers, p)
	return p
}

// warnUnchecked says once that a checksum was let pass.
func (l *checksumLog) warnUnchecked(peer int, tick uint64, why string) {
	if !l.warned {
		l.warned = true
		l.logger.Warn("blackbox/checksum_not_checked", "peer", peer, "tick", tick, "why", why)
	}
}
