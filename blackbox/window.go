package blackbox

import "github.com/laige-go/laige/internal/journal"

// A window holds the records of the latest ticks, in memory that it takes once.
type window struct {
	// first is the tick before the oldest record, and firstRun the run of it.
	first    uint64
	firstRun journal.RunID

	// entries is a ring of count entries, which starts at index oldest.
	entries       []entry
	oldest, count int

	// arena holds the records in order. One that does not fit at its end goes to its start.
	arena []byte
}

// An entry says where one tick's record is. The change of its hints follows that, from middle on.
type entry struct {
	start, middle, end int
	run                journal.RunID
}

func newWindow(ticks, maxBytes int) window {
	return window{entries: make([]entry, ticks), arena: make([]byte, maxBytes)}
}

func (w *window) reset(tick uint64, run journal.RunID) {
	w.first, w.firstRun = tick, run
	w.count = 0
}

// entry returns the ith entry from the oldest.
func (w *window) entry(i int) *entry { return &w.entries[(w.oldest+i)%len(w.entries)] }

// last returns the latest tick.
func (w *window) last() uint64 { return w.first + uint64(w.count) }

// has reports whether the window goes through a certain run of a tick.
func (w *window) has(tick uint64, run journal.RunID) bool {
	switch {
	case tick < w.first || tick > w.last():
		return false
	case tick == w.first:
		return run == w.firstRun
	}
	return run == w.entry(int(tick-w.first)-1).run
}

// fits reports whether a reader would accept the record of a tick.
func fits(tick *journal.Tick) bool { return tick.RecordSize() <= journal.StrangerLimits.Record }

// push adds the next tick. It returns false if ticks had to go for lack of memory.
func (w *window) push(tick *journal.Tick, run journal.RunID) bool {
	size := tick.RecordSize() + len(tick.HintsChange)
	if size > len(w.arena) || !fits(tick) {
		w.reset(tick.Number, run)
		return false
	}
	if w.count == len(w.entries) {
		w.dropOldest()
	}
	before := w.count
	start := w.makeRoom(size)
	keptAll := w.count == before
	middle := start + len(tick.AppendRecord(w.arena[start:start]))
	end := middle + copy(w.arena[middle:], tick.HintsChange)
	*w.entry(w.count) = entry{start: start, middle: middle, end: end, run: run}
	w.count++
	return keptAll
}

// makeRoom drops the oldest records until so many bytes are free in one piece,
// and returns where those start.
func (w *window) makeRoom(size int) int {
	for ; w.count > 0; w.dropOldest() {
		head, tail := w.entry(0).start, w.entry(w.count-1).end
		wrapped := tail <= head
		switch {
		case wrapped && size <= head-tail, !wrapped && size <= len(w.arena)-tail:
			return tail
		case !wrapped && size <= head:
			return 0
		}
	}
	return 0
}

func (w *window) dropOldest() {
	w.first++
	w.firstRun = w.entry(0).run
	w.oldest = (w.oldest + 1) % len(w.entries)
	w.count--
}

// pop removes the latest tick. It is valid until the next push.
func (w *window) pop() journal.Tick {
	w.count--
	return w.tick(w.count)
}

// tick returns the ith tick from the oldest.
func (w *window) tick(i int) journal.Tick {
	e := w.entry(i)
	tick, _ := journal.ParseRecord(w.first+uint64(i)+1, w.arena[e.start:e.middle])
	tick.HintsChange = w.arena[e.middle:e.end]
	return tick
}

// ticks returns all the ticks, from the oldest.
func (w *window) ticks() []journal.Tick {
	all := make([]journal.Tick, w.count)
	for i := range all {
		all[i] = w.tick(i)
	}
	return all
}
