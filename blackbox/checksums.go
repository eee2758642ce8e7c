package blackbox

import (
	"log/slog"
	"slices"

	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/journal"
)

const (
	// ownChecksums is how many of its own checksums a box remembers. They are
	// small, so a peer's can be judged long after the tick has left the window.
	ownChecksums = boxfile.MaxTicks

	// maxEarly bounds the checksums that wait for one peer, whatever it sends.
	maxEarly = 4096
)

// A checksumLog holds the game's own checksums against those of its peers.
type checksumLog struct {
	// own is a ring, indexed by tick.
	own    []ownChecksum
	latest uint64

	// No rollback will go behind the tick confirmed.
	confirmed     uint64
	hasRolledBack bool

	// settleAfter is the age at which a tick counts as confirmed unasked. A game
	// that never calls Checksum must not miss every disagreement.
	settleAfter uint64

	peers []*peer

	// alarm is the earliest disagreement, or nil.
	alarm *boxfile.Alarm

	logger *slog.Logger
	warned bool
}

// A checksum is one of a tick. A sum of 0 stands for none.
type checksum struct{ tick, sum uint64 }

// An ownChecksum also says which execution of the tick it is of.
type ownChecksum struct {
	checksum
	tickID journal.TickID
}

type peer struct {
	id int

	// early holds the checksums of ticks that are not confirmed yet.
	early []checksum

	// judged is a ring, by tick, of the checksums that were held against the game's own.
	judged [votingTicks]checksum

	differs, reported bool
}

func newChecksumLog(windowTicks int, logger *slog.Logger) checksumLog {
	// Half the default window is far longer than any rollback, and leaves time to save.
	return checksumLog{own: make([]ownChecksum, ownChecksums), settleAfter: uint64(max(windowTicks, defaultTicks) / 2), logger: logger}
}

// enter notes the game's own checksum of the tick that it has come to.
func (l *checksumLog) enter(tick uint64, tickID journal.TickID, sum uint64) {
	l.own[tick%ownChecksums] = ownChecksum{checksum{tick, sum}, tickID}
	l.rewind(tick)
	if tick > l.settleAfter {
		l.settle(tick - l.settleAfter)
	}
}

// rewind makes a tick the latest.
func (l *checksumLog) rewind(tick uint64) {
	l.latest = tick
	l.confirmed = min(l.confirmed, tick)
}

// restored follows a restore to an execution of a tick. Unless that is the one in the log,
// the state has a past of its own, and the checksums so far are not those of it.
func (l *checksumLog) restored(tick uint64, tickID journal.TickID) {
	if own := l.own[tick%ownChecksums]; own.tick != tick || tick > l.latest || own.tickID != tickID {
		l.forget()
	} else if tick < l.latest {
		l.hasRolledBack = true
	}
	l.rewind(tick)
}

// forget drops the game's own checksums.
func (l *checksumLog) forget() { clear(l.own) }

// lookUp returns the game's own checksum of a tick, or 0.
func (l *checksumLog) lookUp(tick uint64) uint64 {
	if own := l.own[tick%ownChecksums]; own.tick == tick && tick <= l.latest {
		return own.sum
	}
	return 0
}

// confirm is lookUp for a tick that the game says is final.
func (l *checksumLog) confirm(tick uint64) uint64 {
	sum := l.lookUp(tick)
	if own := l.own[tick%ownChecksums]; own.tick == tick && tick <= l.latest && own.tickID != (journal.TickID{}) {
		l.settle(tick)
	}
	return sum
}

// settle judges the checksums that have waited for the ticks up to this one.
func (l *checksumLog) settle(tick uint64) {
	if tick <= l.confirmed {
		return
	}
	l.confirmed = tick
	for _, p := range l.peers {
		p.early = slices.DeleteFunc(p.early, func(theirs checksum) bool {
			if theirs.tick <= tick {
				l.judge(p, theirs)
			}
			return theirs.tick <= tick
		})
	}
}

// hear takes a peer's checksum, and reports a disagreement that is news.
func (l *checksumLog) hear(id int, tick, sum uint64) bool {
	p, theirs := l.peer(id), checksum{tick, sum}
	switch {
	case sum == 0:
		l.warnUnchecked(id, tick, "it is 0, so the peer's box does not know that tick")
	case tick <= l.confirmed:
		l.judge(p, theirs)
	case len(p.early) < maxEarly:
		p.early = append(p.early, theirs)
	default:
		l.warnUnchecked(id, tick, "it is of a tick far from any that this engine has run")
	}
	return l.hasNews(p)
}

// hasNews reports whether a peer differs, but only the first time that it does.
func (l *checksumLog) hasNews(p *peer) bool {
	news := p.differs && !p.reported
	p.reported = p.differs
	return news
}

func (l *checksumLog) peer(id int) *peer {
	for _, p := range l.peers {
		if p.id == id {
			return p
		}
	}
	p := &peer{id: id, early: make([]checksum, 0, defaultTicks)}
	l.peers = append(l.peers, p)
	return p
}

func (l *checksumLog) judge(p *peer, theirs checksum) {
	own := l.lookUp(theirs.tick)
	if own == 0 {
		l.warnUnchecked(p.id, theirs.tick, "this box has no checksum of that tick, as for one before a loaded save")
		return
	}
	p.judged[theirs.tick%votingTicks] = theirs
	if own == theirs.sum {
		return
	}
	p.differs = true
	if l.alarm == nil || theirs.tick < l.alarm.Tick {
		l.alarm = &boxfile.Alarm{Peer: int64(p.id), Tick: theirs.tick}
	}
}

// warnUnchecked says once that a checksum was let pass.
func (l *checksumLog) warnUnchecked(peer int, tick uint64, why string) {
	if !l.warned {
		l.warned = true
		l.logger.Warn("blackbox/checksum_not_checked", "peer", peer, "tick", tick, "why", why)
	}
}
