package triage

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/history/boxfile"
)

// boxVariable names the file of a worker.
const boxVariable = "LAIGE_TRIAGE_BOX"

// A worker prints these lines. It shares its stdout with whatever the game printed before.
const (
	beatLine    = "laige-triage beat"
	outcomeLine = "laige-triage outcome "
)

// maxMemory is the most that a worker may have in use.
const maxMemory = 2 << 30

// IsWorker reports whether this process was started to replay one box.
func IsWorker() bool { return os.Getenv(boxVariable) != "" }

// Work checks the worker's box, and tells the parent. The function replaysOf refuses a box of another game.
func Work(out io.Writer, replaysOf func(*boxfile.File) (boxcheck.Runner, error)) error {
	var lastBeat time.Time
	beat := func(_, _ uint64) {
		if time.Since(lastBeat) > 20*time.Millisecond {
			lastBeat = time.Now()
			fmt.Fprintf(out, "\n%s\n", beatLine)
		}
	}
	go func() {
		waitForTooMuchMemory()
		// The parent then ends this process.
		tell(out, Outcome{Reason: Crashed, Why: "the replay took over 2 GiB of memory"})
	}()
	return tell(out, judge(os.Getenv(boxVariable), replaysOf, beat))
}

func tell(out io.Writer, outcome Outcome) error {
	encoded, err := json.Marshal(outcome)
	if err == nil {
		_, err = fmt.Fprintf(out, "\n%s%s\n", outcomeLine, encoded)
	}
	return err
}

func waitForTooMuchMemory() {
	debug.SetMemoryLimit(maxMemory / 2)
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(20 * time.Millisecond) {
		if metrics.Read(sample); sample[0].Value.Uint64() > maxMemory {
			return
		}
	}
}

func judge(path string, replaysOf func(*boxfile.File) (boxcheck.Runner, error), beat func(done, total uint64)) Outcome {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return Outcome{Reason: Damaged, Why: "it is no regular file"}
	}
	box, err := boxfile.Open(path, 0)
	if err != nil {
		return Outcome{Reason: Damaged, Why: fault.Detail(err)}
	}
	defer box.Close()
	beat(0, 0)
	replays, err := replaysOf(box)
	if err != nil {
		return Outcome{Reason: OtherGame, Why: fault.Detail(err)}
	}
	result, err := boxcheck.Check(box, replays, boxcheck.Options{Limit: 1, Progress: beat})
	// Another version may well play otherwise, and that is no desync.
	for _, d := range platform.Compare(platform.Here(), box.Build) {
		isOtherVersion := (d.Name == platform.Version || d.Name == platform.Revision) && d.A != "" && d.B != ""
		if isOtherVersion && (err != nil || result.Report != nil) {
			return Outcome{Reason: OtherGame, Why: fmt.Sprintf("its %s is %s, and this game's is %s", d.Name, d.B, d.A)}
		}
	}
	return outcomeOf(box, result, err)
}

// outcomeOf takes what the check of a box has returned.
func outcomeOf(box *boxfile.File, result boxcheck.Result, err error) Outcome {
	switch {
	case err != nil:
		return Outcome{Reason: NoVerdict, Why: fault.Detail(err)}
	case result.Report == nil:
		return Outcome{}
	case result.Report.Unavailable == explain.Failed:
		return Outcome{Reason: Crashed, Why: result.Report.Advice}
	}
	facts := map[string]string{}
	for _, fact := range box.Build {
		facts["build."+fact.Name] = fact.Value
	}
	for _, fact := range box.Notes {
		facts["note."+fact.Name] = fact.Value
	}
	if result.Restores.Rollbacks > 0 {
		facts["before_the_fault.rolled_back"] = "true"
	}
	if result.Restores.Loads > 0 {
		facts["before_the_fault.loaded_a_save"] = "true"
	}
	key := &Key{Step: result.Report.Step, Cause: string(result.Report.Cause), Field: cmp.Or(result.Kinds...)}
	if lines := result.Source.Lines; len(lines) > 0 {
		key.Draw = fmt.Sprintf("%s:%d", lines[0].File, lines[0].Line)
	}
	return Outcome{Key: key, Facts: facts}
}
