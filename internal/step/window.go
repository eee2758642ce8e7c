package step

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/laige-go/laige/internal/journal"
	"github.com/laige-go/laige/internal/platform"
)

// A window keeps the latest ticks of a stepped run, for a page that shows them.
type window struct {
	journal *journal.Journal
	path    string
	ticks   []*journal.Tick
	size    int
}

// These bound a window.
const (
	windowTicks = 200
	windowBytes = 32 << 20
)

// keepWindow keeps nothing if dir is empty.
func keepWindow(j *journal.Journal, dir string) *window {
	w := &window{journal: j}
	if dir != "" {
		w.path = filepath.Join(dir, os.Getenv(Side))
		j.OnTick = w.add
	}
	return w
}

func (w *window) add(t *journal.Tick) {
	w.ticks = append(w.ticks, t.Clone())
	w.size += t.RecordSize()
	for len(w.ticks) > windowTicks || len(w.ticks) > 1 && w.size > windowBytes {
		w.size -= w.ticks[0].RecordSize()
		w.ticks = slices.Delete(w.ticks, 0, 1)
	}
}

func (w *window) save() {
	if w.path == "" {
		return
	}
	first := w.journal.State().Clone()
	records := make([][]byte, len(w.ticks))
	for i, t := range slices.Backward(w.ticks) {
		t.Undo(first)
		records[i] = t.AppendRecord(nil)
	}
	// Without the file, the page still has the answer.
	_ = os.WriteFile(w.path, journal.Pack(journal.Header{Build: platform.Here()}, first, records), 0o600)
}
