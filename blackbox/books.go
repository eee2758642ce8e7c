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
	own    []checksum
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

// A checksum is one of a tick. The zero value is none.
type checksum struct {
	tick, sum uint64
	known     bool
}

type peer struct {
	id int

	// early holds the checksums of ticks that are not confirmed yet.
	early []checksum

	differs, reported bool
}

func newBooks(windowTicks int, logger *slog.Logger) books {
	// Half the default window is far longer than any rollback, and leaves time to save.
	return books{own: make([]checksum, ownChecksums), settleAfter: uint64(max(windowTicks, defaultTicks) / 2), logger: logger}
}

// enter notes the game's own checksum of the tick that it has come to.
func (b *books) enter(tick, sum uint64) {
	b.own[tick%ownChecksums] = checksum{tick: tick, sum: sum, known: true}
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

func (b *books) lookUp(tick uint64) (sum uint64, ok bool) {
	own := b.own[tick%ownChecksums]
	return own.sum, own.known && own.tick == tick && tick <= b.latest
}

// confirm returns the checksum of a tick that the game says is final.
func (b *books) confirm(tick uint64) (sum uint64, ok bool) {
	sum, ok = b.lookUp(tick)
	if ok {
		b.settle(tick)
	}
	return sum, ok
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
	p, theirs := b.peer(id), checksum{tick: tick, sum: sum, known: true}
	switch {
	case tick <= b.confirmed:
		b.judge(p, theirs)
	case len(p.early) < mostEarly:
		p.early = append(p.early, theirs)
	default:
		b.warnUnchecked(p, tick)
	}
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
	own, ok := b.lookUp(theirs.tick)
	if !ok {
		b.warnUnchecked(p, theirs.tick)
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
func (b *books) warnUnchecked(p *peer, tick uint64) {
	if !b.warned {
		b.warned = true
		b.logger.Warn("blackbox/checksum_not_checked", "peer", p.id, "tick", tick, "why", "it is of a tick far from any that this engine has run")
	}
}
