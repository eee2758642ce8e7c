package probe

import (
	"os"
	"strconv"
	"strings"
	"sync"
)

// A trace covers one step. To find where a difference began, a run can also log each
// execution of some sites, from the start of the process on.

// WatchVariable lists those sites, with commas between them. WatchFromVariable is the first tick to log.
const (
	WatchVariable     = "LAIGE_TRACE_WATCH"
	WatchFromVariable = "LAIGE_TRACE_WATCH_FROM"
)

// WritesSuffix is added to the name of the trace's file, for that of the log.
const WritesSuffix = ".writes"

var (
	watched   = parseSites(os.Getenv(WatchVariable))
	watchFrom = numberIn(WatchFromVariable, 0)
)

func parseSites(list string) (marks []bool) {
	for _, word := range strings.Split(list, ",") {
		if site, err := strconv.Atoi(word); err == nil && site >= 0 {
			marks = append(marks, make([]bool, max(site+1-len(marks), 0))...)
			marks[site] = true
		}
	}
	return marks
}

var writes = struct {
	sync.Mutex
	recorder

	// The engine runs on the goroutine main. It is in this step, of which the log may not know yet.
	main, tick uint64
	step       string
	isLogged   bool
}{recorder: recorder{named: map[uint64]bool{}, hidesAddresses: true}, isLogged: true}

// beginStep is told of each step. Its name is empty between steps.
func beginStep(tick uint64, step string) {
	if watched == nil {
		return
	}
	writes.Lock()
	defer writes.Unlock()
	if writes.main == 0 {
		writes.main = goroutine()
	}
	writes.tick, writes.step, writes.isLogged = tick, step, false
}

// Watches reports whether a site's executions are logged.
func Watches(site int) bool { return site < len(watched) && watched[site] }

// Wrote logs one. In place of a frame it has 1 on another goroutine than the engine's, and otherwise 0.
func Wrote(site int, values Values) {
	writes.Lock()
	defer writes.Unlock()
	if writes.tick < watchFrom {
		return
	}
	if !writes.isLogged {
		writes.isLogged = true
		writes.record(Step, Values{writes.step}, writes.tick, 0)
	}
	var isOther uint64
	if concurrent.Load() && writes.main != 0 && goroutine() != writes.main {
		isOther = 1
	}
	writes.record(After, values, isOther, uint64(site))
}

func loggedWrites() []byte {
	writes.Lock()
	defer writes.Unlock()
	return writes.data
}
