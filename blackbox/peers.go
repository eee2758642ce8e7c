package blackbox

// Checksum returns the checksum of a tick, for the game to send to its peers.
// It is what [sim.World.Checksum] gave at the end of the tick's last run.
//
// Call it once the tick is confirmed: every player's true input has been run.
// That also tells the box that this tick and all before it are final, so that
// [Box.Disagrees] may judge them.
//
// It returns 0 for a tick that the box does not know: one from before Attach or a
// loaded save, one that failed, one that was rolled back and has not run again,
// one that Options.Budget passed over,
// one after the box has stopped, or one that ran over 16,384 ticks ago.
func (b *Box) Checksum(tick uint64) uint64 {
	if !b.isAttached() {
		return 0
	}
	b.forgetIfRestored()
	return b.checksums.confirm(tick)
}

// Disagrees takes a peer's checksum of a tick, and reports whether that peer has
// come to differ. It does so once for each desync, so that a game which goes on does not
// save over the box that shows the cause. After a load, or once the peer has agreed
// again, the next desync is reported too.
//
// Checksums may come in any order, early or late. One that is early waits until
// [Box.Checksum] has confirmed its tick, so the answer may come with the peer's next
// one, or from [Box.Disagreement]. In a game that never calls Checksum, it waits until
// its tick is half of Options.Ticks old and at least 128, or 1,024 if the game takes snapshots.
//
// After a load, a peer's checksums from before it may still be on their way. So one that differs is
// not judged if it is of a tick near the one at which the game was, unless the peer is known to have the loaded state.
//
// The tick and the sum may be anything. A sum of 0, or a tick that this box does
// not know, is not checked. The first such one logs blackbox/checksum_not_checked.
func (b *Box) Disagrees(peer int, tick, sum uint64) bool {
	if !b.isAttached() {
		return false
	}
	b.forgetIfRestored()
	p := b.checksums.peer(peer)
	if b.stopped && tick > b.checksums.latest {
		b.checksums.warnUnchecked(peer, tick, "this box has stopped")
	} else {
		b.checksums.hear(p, checksum{tick, sum})
	}
	return p.takeNews()
}

// forgetIfRestored drops the checksums of a box that has stopped, once the world has
// been restored without it. They may come from guessed input.
func (b *Box) forgetIfRestored() {
	if b.stopped && b.restores != b.engine.Feed().Restores {
		b.restores = b.engine.Feed().Restores
		b.checksums.forget()
	}
}

// Disagreement returns the earliest tick at which a peer is known to differ, since the
// latest load. Ask it at the end of a match, when no more checksums will come.
func (b *Box) Disagreement() (peer int, tick uint64, ok bool) {
	if b == nil || b.checksums.alarm == nil {
		return 0, 0, false
	}
	return int(b.checksums.alarm.Peer), b.checksums.alarm.Tick, true
}
