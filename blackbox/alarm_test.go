package blackbox_test

import (
	"testing"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/sim"
)

// A ledger adds up its input.
type ledger struct{ Sum, Level, Gold int }

func (l *ledger) add(t *sim.Tick) { l.Sum += 1 + len(t.Input) + l.Level }

var healthyLedger = tracking(func() *ledger { return new(ledger) }, (*ledger).add)

// A seat is one player of a ledger.
type seat struct {
	*sim.Engine
	*blackbox.Box
	*ledger

	// slipsAt is a tick that comes out wrong on this machine.
	slipsAt uint64
	alarms  int
}

func newSeat(opts blackbox.Options) *seat {
	s := &seat{ledger: new(ledger)}
	s.Engine, s.Box = start(tracking(func() *ledger { return s.ledger }, func(l *ledger, t *sim.Tick) {
		l.add(t)
		if t.Number == s.slipsAt {
			l.Sum++
		}
	}), opts)
	return s
}

func (s *seat) hear(tick, sum uint64) {
	if s.Disagrees(0, tick, sum) {
		s.alarms++
	}
}

// playTogether runs some ticks in lockstep, and exchanges each checksum.
func playTogether(a, b *seat, ticks int, input string) {
	for range ticks {
		check(a.Step([]byte(input)))
		check(b.Step([]byte(input)))
		tick := a.World().Tick()
		sumA, sumB := a.Checksum(tick), b.Checksum(tick)
		a.hear(tick, sumB)
		b.hear(tick, sumA)
	}
}

func TestEachDesyncRaisesOneAlarmOnBothSides(t *testing.T) {
	host, guest := newSeat(blackbox.Options{}), newSeat(blackbox.Options{})
	for round := 1; round <= 3; round++ {
		playTogether(host, guest, 10, "")
		guest.Gold++
		playTogether(host, guest, 10, "")
		if _, tick, _ := guest.Disagreement(); host.alarms != round || guest.alarms != round || tick != uint64(20*round-9) {
			t.Errorf("desync %d gives %d and %d alarms, at tick %d", round, host.alarms, guest.alarms, tick)
		}
		load(guest.Engine, host.Engine)
		if _, _, ok := guest.Disagreement(); ok {
			t.Error("the alarm has outlived the reload")
		}
	}
}

func TestChecksumsFromBeforeALoadRaiseNoAlarm(t *testing.T) {
	for _, distance := range []int{3, 400} {
		for _, isInMemory := range []bool{false, true} {
			host, guest := newSeat(blackbox.Options{}), newSeat(blackbox.Options{})
			playTogether(host, guest, 100, "")
			var checkpoints [2]sim.Snapshot
			host.Snapshot(&checkpoints[0])
			guest.Snapshot(&checkpoints[1])
			playTogether(host, guest, distance, "")
			// The host is ahead. One checksum waits in the guest's box, and one is still on its way.
			run(t, host.Engine, 2)
			last := host.World().Tick()
			guest.hear(last-1, host.Checksum(last-1))
			late := host.Checksum(last)
			for i, s := range []*seat{host, guest} {
				if !isInMemory {
					check(checkpoints[i].UnmarshalBinary(must(checkpoints[i].MarshalBinary())))
				}
				check(s.Restore(&checkpoints[i]))
			}
			guest.hear(last, late)
			playTogether(host, guest, 500, "other")
			if host.alarms+guest.alarms != 0 {
				t.Errorf("going back %d ticks, in memory %v, raises an alarm", distance, isInMemory)
			}
			guest.Gold++
			playTogether(host, guest, 1, "")
			if host.alarms != 1 || guest.alarms != 1 {
				t.Errorf("after going back %d ticks, a desync gives %d and %d alarms", distance, host.alarms, guest.alarms)
			}
		}
	}
}

func TestATickIsJudgedUnaskedOnlyInAGameThatNeverConfirms(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(*seat)
		want    uint64
	}{
		"lockstep":      {func(*seat) {}, 1 + 128},
		"snapshots":     {func(s *seat) { s.Snapshot(new(sim.Snapshot)) }, 1 + 1024},
		"confirmations": {func(s *seat) { s.Checksum(0) }, 0},
	} {
		s := newSeat(blackbox.Options{})
		c.prepare(s)
		s.hear(1, 99)
		var alarmAt uint64
		for alarmAt == 0 && s.World().Tick() < 1500 {
			run(t, s.Engine, 1)
			if _, _, ok := s.Disagreement(); ok {
				alarmAt = s.World().Tick()
			}
		}
		if alarmAt != c.want {
			t.Errorf("with %s, the alarm comes at tick %d, want %d", name, alarmAt, c.want)
		}
	}
}
