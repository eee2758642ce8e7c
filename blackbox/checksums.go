package blackbox

import (
	"cmp"
	"log/slog"
	"slices"

	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/journal"
)

const (
	// ownChecksums is how many of its own checksums a box remembers. They are
	// small, so a peer's can be judged long after the tick has left the window.
	ownChecksums = boxfile.MaxTicks

	// longestPrediction is the most ticks that a game is thought to run on guesses, if it never confirms any.
	longestPrediction = 1024

	// longestRerun is the most confirmed ticks that a rollback is thought to run again, as it
	// does in a game that takes a snapshot only now and then. To go back further is a load.
	longestRerun = 128
)

// A checksumLog has the game's own checksums, and knows which of them are final.
// Only those are held against the checksums of peers.
type checksumLog struct {
	// own is a ring, indexed by tick.
	own    []ownChecksum
	latest uint64

	// confirms is set once the game has said of a tick that it is final. Until then,
	// a tick counts as final at the age settleAfter.
	confirms    bool
	settleAfter uint64

	// stretch is the present one, and earlier has the latest before it.
	stretch    boxfile.Stretch
	earlier    []boxfile.Stretch
	hasStarted bool

	// rerunUntil is the latest tick that was final before a rollback went behind it, and
	// rerunFrom the latest that had run then.
	rerunUntil, rerunFrom uint64

	// ownLoads counts the saves of its own recent past that the game has loaded.
	ownLoads      int
	hasRolledBack bool

	peers []*peer

	// alarm is the earliest disagreement since the latest load, and firstAlarm the earliest in the whole match.
	alarm, firstAlarm *boxfile.Alarm

	logger *slog.Logger
	warned bool
}

// A checksum is one of a tick. A sum of 0 stands for none.
type checksum struct{ tick, sum uint64 }

// An ownChecksum also says which execution of the tick it is of, and has a hash of its input.
type ownChecksum struct {
	checksum
	tickID journal.TickID
	input  uint64
}

func newChecksumLog(windowTicks int, logger *slog.Logger) checksumLog {
	// Half the window leaves time to save.
	settleAfter := uint64(max(windowTicks, defaultTicks) / 2)
	return checksumLog{own: make([]ownChecksum, ownChecksums), settleAfter: settleAfter, logger: logger}
}

// enter notes the game's own checksum of the tick that has just run.
func (l *checksumLog) enter(own ownChecksum, mayRollBack bool) {
	slot := &l.own[own.tick%ownChecksums]
	isRerun := own.tick <= l.rerunUntil && slot.tick == own.tick
	if isRerun && (slot.input != own.input || (l.alarm != nil && slot.sum != own.sum)) {
		// A final tick has other input now, or a desync has been mended. So the rollback was a load.
		l.stretch.Agreed = min(l.stretch.Agreed, own.tick-1)
		l.stretch.Redone = min(cmp.Or(l.stretch.Redone, own.tick), own.tick)
		l.leaveTimeline(l.rerunFrom, checksum{tick: own.tick - 1})
	}
	*slot, l.latest = own, own.tick
	age := l.settleAfter
	if mayRollBack {
		age = max(age, longestPrediction)
	}
	if !l.confirms && own.tick > age {
		l.settle(own.tick - age)
	}
}

// hasRun reports whether an execution of a tick has led to the latest.
func (l *checksumLog) hasRun(tick uint64, tickID journal.TickID) bool {
	own := l.own[tick%ownChecksums]
	return own.tick == tick && tick <= l.latest && own.tickID == tickID
}

// isWithinReach reports whether a restore to one of the game's own ticks can be a rollback.
func (l *checksumLog) isWithinReach(tick uint64) bool {
	return tick+longestRerun >= l.stretch.Confirmed
}

// undoesAlarm reports whether a rollback to a tick would drop the ticks that show a desync.
func (l *checksumLog) undoesAlarm(tick uint64) bool { return l.alarm != nil && tick < l.alarm.Tick }

// rollBack makes one of the game's own ticks the latest.
func (l *checksumLog) rollBack(tick uint64) {
	s := &l.stretch
	if tick < l.latest {
		if s.Rollbacks == 0 || tick < s.FirstRollback {
			s.FirstRollback = tick
		}
		s.Rollbacks++
		l.hasRolledBack = true
	}
	l.goBack(tick)
}

func (l *checksumLog) goBack(tick uint64) {
	s := &l.stretch
	if tick < s.Confirmed {
		l.rerunUntil, l.rerunFrom = max(l.rerunUntil, s.Confirmed), max(l.rerunFrom, l.latest)
		s.Confirmed = tick
	}
	l.latest = tick
}

// isRollbackByLoad reports whether a state that starts a stretch is one to which the game has only rolled back.
func (l *checksumLog) isRollbackByLoad(own ownChecksum) bool {
	switch {
	case own.tick >= l.latest || !l.isWithinReach(own.tick):
		return false
	case l.hasRun(own.tick, own.tickID):
		return true
	case l.lookUp(own.tick) != own.sum:
		return false
	}
	// Some games keep their snapshots as saves. Those load their own past all the time, and restore it in no other way.
	const habit = 3
	l.ownLoads++
	return l.ownLoads >= habit && !l.hasRolledBack
}

// startStretch follows a load, or the start of the box. After a rollback, the checksums of the peers stay valid.
func (l *checksumLog) startStretch(own ownChecksum, isLoaded bool) {
	latest, isRollback := l.latest, l.isRollbackByLoad(own)
	if len(l.earlier) == boxfile.MaxStretches-1 {
		l.earlier = slices.Delete(l.earlier, 0, 1)
	}
	if l.hasStarted {
		l.earlier = append(l.earlier, l.stretch)
	}
	l.hasStarted = true
	l.stretch = boxfile.Stretch{Start: own.tick, IsLoaded: isLoaded, Confirmed: l.stretch.Confirmed}
	if isRollback {
		l.goBack(own.tick)
		l.own[own.tick%ownChecksums].tickID = own.tickID
		return
	}
	// A state of its own past is no more final than it was.
	if l.lookUp(own.tick) != own.sum || own.tick < l.stretch.Confirmed {
		l.stretch.Confirmed = own.tick
	}
	l.forget()
	l.own[own.tick%ownChecksums], l.latest = own, own.tick
	l.leaveTimeline(latest, own.checksum)
	for _, p := range l.peers {
		l.judgeWaiting(p)
	}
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
	if own := l.own[tick%ownChecksums]; own.tick == tick && tick <= l.latest && own.tickID != (journal.TickID{}) {
		l.confirms = true
		l.settle(tick)
	}
	return l.lookUp(tick)
}

// settle judges the checksums that have waited for the ticks up to this one.
func (l *checksumLog) settle(tick uint64) {
	if tick <= l.stretch.Confirmed {
		return
	}
	l.stretch.Confirmed = tick
	for _, p := range l.peers {
		l.judgeWaiting(p)
	}
}
