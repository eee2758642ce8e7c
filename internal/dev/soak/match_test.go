package soak

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
)

const peers = 3

type faultKind int

// testdata/peer.c knows these numbers.
const (
	noFault faultKind = iota
	wrongStep
	strayWrite
	wrongInput
)

// A script is all that is to happen in a match. Time goes in frames, and the players' keys for one tick come in each.
type script struct {
	frames, window int

	// These are the intervals, in ticks, at which peers send a checksum and at which all set the level.
	checksumEvery, levelEvery uint64

	fault     faultKind
	guilty    int
	faultTick uint64

	// The last peer joins at joinAt, if that is not 0.
	joinAt int

	// At resyncAt, one peer takes the state of another. The guilty one may also do so at its alarm.
	resyncAt, resyncer int
	resyncsAtAlarm     bool

	// At rewindAt, all go back to an earlier tick, and play on with other keys. They may do that without a save.
	rewindAt        int
	rewindsInMemory bool

	// The link from one peer to another is down for some frames.
	stallAt, stallFrames, stallFrom, stallTo int
}

func newScript(r *rand.Rand) script {
	s := script{window: []int{16, 64, 256}[r.IntN(3)], checksumEvery: []uint64{1, 1, 4}[r.IntN(3)], levelEvery: 7 + r.Uint64N(6)}
	const calmFrames = 45
	if r.IntN(3) == 0 {
		s.joinAt = 20 + r.IntN(30)
	}
	calm := s.joinAt + calmFrames
	s.frames = calm + 40 + r.IntN(300)
	// sometime returns a frame after the calm ones, or half of the time 0.
	sometime := func() int { return r.IntN(2) * (calm + r.IntN(s.frames-calm)) }
	s.fault, s.guilty, s.faultTick = faultKind(r.IntN(4)), r.IntN(peers), uint64(calm+r.IntN(s.frames-calm))
	s.resyncAt, s.resyncer, s.resyncsAtAlarm = sometime(), r.IntN(peers), r.IntN(2) == 0
	s.rewindAt, s.rewindsInMemory = sometime(), r.IntN(2) == 0
	s.stallAt, s.stallFrames = sometime(), 10+r.IntN(190)
	s.stallFrom = r.IntN(peers)
	s.stallTo = (s.stallFrom + 1 + r.IntN(peers-1)) % peers
	return s
}

// A message has a player's keys for a tick, or else its checksum of one.
type message struct {
	from, arrival, epoch int
	tick, sum            uint64
}

// A peer is a player with its rollback code.
type peer struct {
	player
	id, epoch int
	hasJoined bool
	inbox     []message

	// It has run the ticks after start, up to latest. known[i] is the latest tick of which it has player i's key.
	start, latest, confirmed uint64
	known                    [peers]uint64
	inputs                   map[uint64][]byte

	// hadFaultTick is set once it has confirmed that tick, before any rewind.
	hadFaultTick bool
	alarms       [peers]int
}

// A savedBox is a file, with what was true when it was saved.
type savedBox struct {
	path string
	peer int

	// mayShowFault is set if the fault had struck on that peer. hasFaultTick is set if the
	// box has the confirmed tick of the fault, and so must show any that struck.
	mayShowFault, hasFaultTick bool
}

type match struct {
	script
	rand  *rand.Rand
	dir   string
	peers [peers]*peer
	frame int

	// The present timeline is the epoch'th. It went on from the tick base, and has keys up to the tick keyed.
	epoch       int
	base, keyed uint64
	baseSave    []byte
	lastArrival [peers][peers]int

	// carriesEpoch is set if the game's own messages say which timeline they are of, as they must in C.
	carriesEpoch bool

	hasStruck, isMended bool

	boxes       []savedBox
	falseAlarms []string
}

func (m *match) play() {
	for m.frame = 1; m.frame <= m.frames; m.frame++ {
		m.direct()
		for _, p := range m.peers {
			m.advance(p)
		}
	}
	for _, p := range m.peers {
		m.saveBox(p)
	}
}

// direct does what the script has for this frame.
func (m *match) direct() {
	// Each peer gets some frames to load the save, before keys come again.
	const loadingFrames = 4
	isLoading := m.epoch > 0 && m.frame < m.rewindAt+loadingFrames
	host := m.healthyPeer(-1)
	if earliest := max(host.start, uint64(m.joinAt)+2*m.levelEvery); m.frame == m.rewindAt && host.confirmed > earliest {
		m.epoch, m.base = 1, host.confirmed-m.rand.Uint64N(host.confirmed-earliest)
		m.keyed, m.baseSave, isLoading = m.base, host.save(m.base), true
	}
	for _, p := range m.peers {
		if p.epoch < m.epoch && (m.rand.IntN(2) == 0 || m.frame == m.rewindAt+loadingFrames-1) {
			m.rewind(p)
		}
	}
	if isLoading {
		return
	}
	if m.frame == m.joinAt {
		m.resync(m.peers[peers-1])
	}
	if m.frame == m.resyncAt {
		m.resync(m.peers[m.resyncer])
	}
	m.keyed++
	for _, p := range m.peers {
		p.known[p.id] = m.keyed
		m.send(p, message{tick: m.keyed})
	}
}

func (m *match) healthyPeer(except int) *peer {
	at := slices.IndexFunc(m.peers[:], func(p *peer) bool { return p.id != m.guilty && p.id != except && p.hasJoined })
	if at < 0 {
		// Only the guilty one is there, and no fault strikes so early.
		return m.peers[m.guilty]
	}
	return m.peers[at]
}

func (m *match) rewind(p *peer) {
	// A restore that goes behind no confirmed tick is a rollback, for all that a box can know.
	hasState := p.start <= m.base && m.base+m.checksumEvery < p.confirmed && (p.id != m.guilty || m.base < m.faultTick)
	if m.rewindsInMemory && hasState {
		p.rollBack(m.base)
		// A box may take a short way back for a rollback, and drop the later ticks.
		p.hadFaultTick = p.hadFaultTick && m.faultTick <= m.base
	} else {
		p.load(m.base, m.baseSave)
		p.start = m.base
	}
	p.epoch, p.latest, p.confirmed = m.epoch, m.base, m.base
	p.known = [peers]uint64{m.base, m.base, m.base}
	m.isMended = true
}

func (m *match) resync(p *peer) {
	host := m.healthyPeer(p.id)
	if host.epoch != m.epoch || p.epoch != m.epoch {
		return
	}
	p.load(host.confirmed, host.save(host.confirmed))
	p.hasJoined, p.start, p.latest, p.confirmed = true, host.confirmed, host.confirmed, host.confirmed
	for i := range p.known {
		p.known[i] = max(p.known[i], host.confirmed)
	}
	m.isMended = m.isMended || (p.id == m.guilty && m.hasStruck)
}

// send keeps the keys of a link in order. A checksum may fall a few frames behind them.
func (m *match) send(from *peer, msg message) {
	msg.from, msg.epoch = from.id, from.epoch
	for _, to := range m.peers {
		last := &m.lastArrival[from.id][to.id]
		*last = max(*last, m.frame+1+m.rand.IntN(5))
		if m.stallAt != 0 && from.id == m.stallFrom && to.id == m.stallTo && m.frame >= m.stallAt {
			*last = max(*last, m.stallAt+m.stallFrames)
		}
		msg.arrival = *last
		if msg.sum != 0 {
			msg.arrival += m.rand.IntN(4)
		}
		if to != from {
			to.inbox = append(to.inbox, msg)
		}
	}
}

// key changes every few ticks, so that a guess is often right.
func key(epoch, player int, tick uint64) byte {
	return byte(rand.NewPCG(uint64(epoch*peers+player), tick/uint64(3+player)).Uint64())
}

func (m *match) faultAt(p *peer, tick uint64) faultKind {
	if p.id != m.guilty || tick != m.faultTick || m.isMended {
		return noFault
	}
	return m.fault
}

// inputOf repeats the latest key of a player whose true one has not come.
func (m *match) inputOf(p *peer, tick uint64) []byte {
	input := make([]byte, peers)
	for i := range input {
		input[i] = key(p.epoch, i, min(tick, p.known[i]))
	}
	if m.faultAt(p, tick) == wrongInput {
		input[(p.id+1)%peers]++
	}
	return input
}

func (m *match) advance(p *peer) {
	checksums := m.receive(p)
	if !p.hasJoined {
		return
	}
	for tick := p.confirmed + 1; tick <= p.latest; tick++ {
		if !bytes.Equal(p.inputs[tick], m.inputOf(p, tick)) {
			p.latest = tick - 1
			p.rollBack(p.latest)
		}
	}
	for p.latest < p.known[p.id] {
		p.latest++
		var level uint32
		if p.latest%m.levelEvery == 0 {
			level = uint32(p.latest)
		}
		p.inputs[p.latest] = m.inputOf(p, p.latest)
		m.hasStruck = m.hasStruck || m.faultAt(p, p.latest) != noFault
		p.step(p.inputs[p.latest], level, m.faultAt(p, p.latest))
	}
	for p.confirmed < slices.Min(p.known[:]) {
		p.confirmed++
		isWrongHere := p.id != m.guilty || m.faultAt(p, p.confirmed) != noFault
		if p.confirmed%m.checksumEvery == 0 {
			m.send(p, message{tick: p.confirmed, sum: p.confirm(p.confirmed)})
			isDue := p.start < m.faultTick && m.faultTick <= p.confirmed && p.confirmed < m.faultTick+m.checksumEvery
			isWrongHere = isWrongHere || (m.hasStruck && !m.isMended)
			p.hadFaultTick = p.hadFaultTick || (isDue && p.epoch == 0 && isWrongHere)
		}
	}
	for _, msg := range checksums {
		for _, other := range p.hear(msg.from, msg.tick, msg.sum) {
			m.alarm(p, other)
		}
	}
}

// receive takes the keys that have come, and returns the checksums.
func (m *match) receive(p *peer) (checksums []message) {
	p.inbox = slices.DeleteFunc(p.inbox, func(msg message) bool {
		switch {
		case msg.arrival > m.frame:
			return false
		case msg.sum == 0 && msg.epoch == p.epoch:
			p.known[msg.from] = max(p.known[msg.from], msg.tick)
		case msg.sum != 0 && (msg.epoch == p.epoch || !m.carriesEpoch):
			checksums = append(checksums, msg)
		}
		return true
	})
	return checksums
}

func (m *match) alarm(p *peer, other int) {
	p.alarms[other]++
	isTrue := m.hasStruck && (p.id == m.guilty || other == m.guilty)
	// Alarms begin afresh for a healthy peer that reloads, and the guilty one may still differ from it.
	most := 1
	if m.resyncAt != 0 && m.resyncer == p.id && p.id != m.guilty {
		most = 2
	}
	if !isTrue || p.alarms[other] > most {
		m.falseAlarms = append(m.falseAlarms, fmt.Sprintf("in frame %d, peer %d raised alarm %d about peer %d", m.frame, p.id, p.alarms[other], other))
	}
	if p.alarms[other] == 1 {
		m.saveBox(p)
	}
	if p.id == m.guilty && m.resyncsAtAlarm && !m.isMended {
		m.resync(p)
	}
}

func (m *match) saveBox(p *peer) {
	path := filepath.Join(m.dir, fmt.Sprintf("%d-of-peer-%d.lgbox", len(m.boxes), p.id))
	p.saveBox(path)
	m.boxes = append(m.boxes, savedBox{path, p.id, p.id == m.guilty && m.hasStruck, p.hadFaultTick})
}

// hasMissedAlarm reports whether a desync has lasted long, and a healthy peer with a sound link has not heard of it.
func (m *match) hasMissedAlarm() bool {
	const patience = 60
	host := m.healthyPeer(-1)
	isLasting := m.hasStruck && !m.isMended && m.stallAt == 0 && host.start+patience < host.confirmed && m.faultTick+patience < host.confirmed
	return isLasting && host.alarms[m.guilty] == 0
}
