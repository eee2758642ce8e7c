package blackbox

import (
	"log/slog"
	"slices"

	"github.com/laige-go/laige/internal/journal"
)

const (
	// ownChecksums is how many of its own checksums a box remembers. They are
	// small, so a peer's can be judged long after the tick has left the window.
	ownChecksums = journal.MaxTicks

	// mostEarly bounds the checksums that wait for one peer, whatever it sends.
	mostEarly = 4096
)

// The books hold the game's own checksums against those of its peers.
type books struct {
	// own is a ring, indexed by tick.
	own    []ownChecksum
	latest uint64

	// No rollback will go behind the tick confirmed.
	confirmed uint64

	// settleAfter is the age at which a tick counts as confirmed unasked. A game
	// that never calls Checksum must not miss every disagreement.
	settleAfter uint64

	peers []*peer

	// alarm is the earliest disagreement, or nil.
	alarm *journal.Alarm

	logger *slog.Logger
	warned bool
}

// A checksum is one of a tick. A sum of 0 stands for none.
type checksum struct{ tick, sum uint64 }

// An ownChecksum also says which run of the tick it is of.
type ownChecksum struct {
	checksum
	run journal.RunID
}

type peer struct {
	id int

	// early holds the checksums of ticks that are not confirmed yet.
	early []checksum

	differs, reported bool
}

func newBooks(windowTicks int, logger *slog.Logger) books {
	// Half the default window is far longer than any rollback, and leaves time to save.
	return books{own: make([]ownChecksum, ownChecksums), settleAfter: uint64(max(windowTicks, defaultTicks) / 2), logger: logger}
}

// enter notes the game's own checksum of the tick that it has come to.
func (b *books) enter(tick uint64, run journal.RunID, sum uint64) {
	b.own[tick%ownChecksums] = ownChecksum{checksum{tick, sum}, run}
	b.rewind(tick)
	if tick > b.settleAfter {
		b.settle(tick - b.settleAfter)
	}
}

// rewind makes a tick the latest.
func (b *books) rewind(tick uint64) {
	b.latest = tick
	b.confirmed = min(b.confirmed, tick)
}

// restored follows a restore to a run of a tick. Unless that is the run in the books,
// the state has a past of its own, and the checksums so far are not those of it.
func (b *books) restored(tick uint64, run journal.RunID) {
	if b.lookUp(tick) == 0 || b.own[tick%ownChecksums].run != run {
		b.forget()
	}
	b.rewind(tick)
}

// forget drops the game's own checksums.
func (b *books) forget() { clear(b.own) }

// lookUp returns the game's own checksum of a tick, or 0.
func (b *books) lookUp(tick uint64) uint64 {
	if own := b.own[tick%ownChecksums]; own.tick == tick && tick <= b.latest {
		return own.sum
	}
	return 0
}

// confirm is lookUp for a tick that the game says is final.
func (b *books) confirm(tick uint64) uint64 {
	sum := b.lookUp(tick)
	if sum != 0 {
		b.settle(tick)
	}
	return sum
}

// settle judges the checksums that have waited for the ticks up to this one.
func (b *books) settle(tick uint64) {
	if tick <= b.confirmed {
		return
	}
	b.confirmed = tick
	for _, p := range b.peers {
		p.early = slices.DeleteFunc(p.early, func(theirs checksum) bool {
			if theirs.tick <= tick {
				b.judge(p, theirs)
			}
			return theirs.tick <= tick
		})
	}
}

// hear takes a peer's checksum, and reports a disagreement that is news.
func (b *books) hear(id int, tick, sum uint64) bool {
	p, theirs := b.peer(id), checksum{tick, sum}
	switch {
	case sum == 0:
		b.warnUnchecked(id, tick, "it is 0, so the peer's box does not know that tick")
	case tick <= b.confirmed:
		b.judge(p, theirs)
	case len(p.early) < mostEarly:
		p.early = append(p.early, theirs)
	default:
		b.warnUnchecked(id, tick, "it is of a tick far from any that this engine has run")
	}
	return b.hasNews(p)
}

// hasNews reports whether a peer differs, but only the first time that it does.
func (b *books) hasNews(p *peer) bool {
	news := p.differs && !p.reported
	p.reported = p.differs
	return news
}

func (b *books) peer(id int) *peer {
	for _, p := range b.peers {
		if p.id == id {
			return p
		}
	}
	p := &peer{id: id, early: make([]checksum, 0, defaultTicks)}
	b.peers = append(b.peers, p)
	return p
}

func (b *books) judge(p *peer, theirs checksum) {
	own := b.lookUp(theirs.tick)
	if own == 0 {
		b.warnUnchecked(p.id, theirs.tick, "this box has no checksum of that tick, as for one before a loaded save")
		return
	}
	if own == theirs.sum {
		return
	}
	p.differs = true
	if b.alarm == nil || theirs.tick < b.alarm.Tick {
		b.alarm = &journal.Alarm{Peer: int64(p.id), Tick: theirs.tick}
	}
}

// warnUnchecked says once that a checksum was let pass.
func (b *books) warnUnchecked(peer int, tick uint64, why string) {
	if !b.warned {
		b.warned = true
		b.logger.Warn("blackbox/checksum_not_checked", "peer", peer, "tick", tick, "why", why)
	}
}
