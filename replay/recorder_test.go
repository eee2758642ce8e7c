//go:build !laige_norecord

package replay

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"log/slog"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/sim"
)

func start(path string, maxBytes int64) (*Recorder, error) {
	return Create(path, identity, RecordOptions{MaxBytes: maxBytes, Logger: quiet})
}

func wantContent(t *testing.T, path string, want []byte) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s holds %x (%v), want %x", path, got, err, want)
	}
}

func TestRecorderFinishes(t *testing.T) {
	path := tempPath(t)
	r := must(start(path, 0))
	ok(r.Append(1, sample[0]))
	wantFiles(t, path, "log.tmp")
	wantContent(t, path+".tmp", encode(identity, sample[0])[:55]) // written through
	if !r.Active() || r.Size() != 55 {
		t.Errorf("active %t with %d bytes", r.Active(), r.Size())
	}
	ok(r.Finish())
	wantError(t, r.Finish(), sim.ErrInvalidArgument, "already finished")
	wantError(t, r.Append(2, nil), sim.ErrInvalidArgument, "already finished")
	ok(r.Close())
	r.Abort()
	wantFiles(t, path, "log")
	wantContent(t, path, encode(identity, sample[0]))
	if r.Active() || r.Size() != 71 || r.Path() != path {
		t.Errorf("active %t with %d bytes at %s", r.Active(), r.Size(), r.Path())
	}
}

func TestRecorderCaps(t *testing.T) {
	path := tempPath(t)
	_, err := start(path, 55)
	wantError(t, err, sim.ErrInvalidArgument, "too small")
	_, err = start("", 0)
	wantError(t, err, sim.ErrInvalidArgument, "empty")

	r := must(start(path, 56))
	ok(r.Append(1, nil))
	wantError(t, r.Append(2, nil), sim.ErrBudgetExhausted, "cap of 56")
	wantError(t, r.Finish(), sim.ErrBudgetExhausted, "cap of 56")
	r = must(start(path, 67))
	ok(r.Append(1, nil))
	wantError(t, r.Finish(), sim.ErrBudgetExhausted, "cap of 67")
	ok(r.Close())
	wantFiles(t, path, "log.crash", "log.crash.1")
	wantContent(t, path+".crash", encode(identity, nil))
	// The trailer has gone past the cap, and the log must still open under it.
	must(Open(path+".crash", 67)).Close()

	r = must(start(path, 68))
	ok(cmp.Or(r.Append(1, nil), r.Finish()))
}

func TestUnfinishedRecordingsAreKept(t *testing.T) {
	for text, end := range map[string]func(r *Recorder){
		"out of sequence": func(r *Recorder) { r.Append(3, nil) },
		"holds at most":   func(r *Recorder) { r.Append(2, make([]byte, MaxInput+1)) },
		"was closed":      func(r *Recorder) { ok(r.Close()) },
	} {
		path := tempPath(t)
		r := must(start(path, 0))
		ok(r.Append(1, sample[0]))
		end(r)
		wantError(t, r.Append(2, nil), sim.ErrInvalidArgument, text)
		wantError(t, r.Finish(), sim.ErrInvalidArgument, text)
		wantFiles(t, path, "log.crash")
		wantContent(t, path+".crash", encode(identity, sample[0]))
	}

	path := tempPath(t)
	r := must(start(path, 0))
	r.Abort()
	wantError(t, r.Finish(), sim.ErrInvalidArgument, "aborted")
	wantFiles(t, path)
}

func TestLeftoversMoveAside(t *testing.T) {
	path := tempPath(t)
	for _, suffix := range []string{".tmp", ".tmp.1", ".crash"} {
		ok(os.WriteFile(path+suffix, []byte(suffix), 0o666))
	}
	ok(must(start(path, 0)).Close())
	wantFiles(t, path, "log.crash", "log.crash.1", "log.tmp.1", "log.tmp.2")
	for suffix, want := range map[string]string{".tmp.1": ".tmp.1", ".tmp.2": ".tmp", ".crash.1": ".crash"} {
		wantContent(t, path+suffix, []byte(want))
	}
}

func TestSecondRecorderIsRefused(t *testing.T) {
	if runtime.GOOS == "js" {
		t.Skip("no file locks")
	}
	path := tempPath(t)
	first := must(start(path, 0))
	ok(first.Append(1, sample[0]))
	_, err := start(path, 0)
	wantError(t, err, sim.ErrIO, "Options.Serial")
	ok(first.Finish())
	wantFiles(t, path, "log")
	wantContent(t, path, encode(identity, sample[0]))
}

var errInjected = errors.New("injected")

// failingDisk fails its nth call, and lists the calls. A failed write is torn.
func failingDisk(n int, calls *[]string) safefile.Disk {
	fails := func(call string) bool { *calls = append(*calls, call); return len(*calls) == n }
	return safefile.Disk{
		Write: func(f *os.File, b []byte) (int, error) {
			if fails("write") {
				return must(f.Write(b[:len(b)/2])), errInjected
			}
			return f.Write(b)
		},
		Sync: func(f *os.File) error {
			if fails("sync") {
				return errInjected
			}
			return f.Sync()
		},
		Rename: func(from, to string) error {
			if fails("rename") {
				return errInjected
			}
			return os.Rename(from, to)
		},
	}
}

func TestFailureOfEachDiskCall(t *testing.T) {
	const whole = "write write write write write sync rename sync"
	old := []byte("an older log")
	for ending, end := range map[string]func(*Recorder) error{"": (*Recorder).Finish, ".crash": (*Recorder).Close} {
		for n := 1; n <= 9; n++ {
			var calls []string
			path := tempPath(t)
			ok(os.WriteFile(path, old, 0o666))
			r, err := create(failingDisk(n, &calls), path, identity, RecordOptions{Logger: quiet}, NewWriterFrom)
			for i := 0; err == nil && i < len(sample); i++ {
				err = r.Append(uint64(i+1), sample[i])
			}
			if err == nil {
				err = end(r)
			}
			if n >= 8 { // the log is whole and in place even if its directory cannot be synced
				if got := strings.Join(calls, " "); err != nil || (got != whole && (runtime.GOOS != "windows" || got+" sync" != whole)) {
					t.Errorf("calls: %s (%v), want %s", got, err, whole)
				}
				wantContent(t, path+ending, encode(identity, sample...))
				continue
			}
			wantError(t, err, sim.ErrIO, "injected")
			wantContent(t, path, old)
			if n == 1 {
				wantFiles(t, path, "log")
				continue
			}
			wantError(t, r.Finish(), sim.ErrIO, "injected")
			wantFiles(t, path, "log", "log.tmp")
			var recovered bytes.Buffer
			must(Recover(&recovered, bytes.NewReader(must(os.ReadFile(r.Path())))))
			if !bytes.Equal(recovered.Bytes(), encode(identity, sample[:min(n-2, 3)]...)) {
				t.Errorf("after a failure of call %d, the frames before it are lost", n)
			}
		}
	}
}

func TestRecordAnEngine(t *testing.T) {
	var events bytes.Buffer
	game := gameOf(func(w *sim.World) { addSystem(w, "index", func(t *sim.Tick) { _ = t.Input[0] }) })
	game.Logger = slog.New(slog.NewTextHandler(&events, &slog.HandlerOptions{Level: slog.LevelDebug}))
	begin := func(maxBytes int64) (*sim.Engine, *Recorder, string) {
		e, path := must(sim.NewEngine(game)), tempPath(t)
		return e, must(Record(e, path, RecordOptions{MaxBytes: maxBytes})), path
	}
	wantEvents := func(want string) {
		t.Helper()
		got := strings.Join(regexp.MustCompile(`record_\w+`).FindAllString(events.String(), -1), " ")
		if events.Reset(); got != want {
			t.Errorf("events: %s, want %s", got, want)
		}
	}

	e, r, path := begin(0)
	var s sim.Snapshot
	e.Snapshot(&s)
	_, err := Record(e, path+"2", RecordOptions{})
	wantError(t, err, sim.ErrInvalidArgument, "already has a recorder")
	wantError(t, e.Restore(&s), sim.ErrInvalidArgument, "while a recorder is attached")
	func() {
		defer func() { recover() }()
		e.World().Create()
		t.Error("a recorded world changed between ticks")
	}()
	ok(cmp.Or(e.Step(sample[0]), r.Finish(), e.Step(sample[2])))
	must(e.World().Create())
	wantContent(t, path, encode(IdentityOf(e.World()), sample[0]))
	_, err = Record(e, path+"/none", RecordOptions{})
	wantError(t, err, sim.ErrIO, "cannot write")
	ok(e.Restore(&s))
	wantEvents("record_started record_already_started record_finished record_start_failed")

	// The fatal frame is saved, without waiting for Close.
	e, _, path = begin(0)
	ok(e.Step(sample[0]))
	failure := e.Step(nil)
	wantFiles(t, path, "log.crash")
	if err := Play(game, must(Parse(must(os.ReadFile(path+".crash")))), PlayOptions{}); err == nil || err.Error() != failure.Error() {
		t.Errorf("the crash log gives %v, want %v", err, failure)
	}
	wantEvents("record_started record_failed")

	// A recording failure stops the run, until the game lets go of the recorder.
	e, r, _ = begin(56)
	wantError(t, e.Step(make([]byte, 5)), sim.ErrBudgetExhausted, "cap")
	wantError(t, e.Step(sample[0]), sim.ErrBudgetExhausted, "cap")
	if ok(cmp.Or(r.Close(), e.Step(sample[0]))); e.World().Tick() != 1 {
		t.Errorf("at tick %d, want 1", e.World().Tick())
	}
	wantEvents("record_started record_failed")

	// A renderer panics.
	e, r, path = begin(0)
	func() {
		defer func() { recover() }()
		defer r.Close()
		ok(e.Step(sample[0]))
		panic(io.ErrClosedPipe)
	}()
	wantContent(t, path+".crash", encode(IdentityOf(e.World()), sample[0]))
	wantEvents("record_started record_aborted")
}

func TestHashesGoWhereTheLogGoes(t *testing.T) {
	for want, end := range map[string]func(*Recorder){
		"log log.h":             func(r *Recorder) { ok(r.Finish()) },
		"log.crash log.h.crash": func(r *Recorder) { ok(r.Close()) },
		"":                      (*Recorder).Abort,
	} {
		for _, buffered := range []bool{false, true} {
			e, path := must(sim.NewEngine(tick37)), tempPath(t)
			r := must(Record(e, path, RecordOptions{Hashes: path + ".h", Buffered: buffered}))
			must(e.Run(t.Context(), sim.RunOptions{Ticks: 500}))
			end(r)
			if wantFiles(t, path, strings.Fields(want)...); want != "" {
				var stream bytes.Buffer
				ok(Play(tick37, must(Parse(must(os.ReadFile(r.Path())))), PlayOptions{Hashes: &stream}))
				wantContent(t, strings.Replace(r.Path(), ".lgrp", ".lgrp.h", 1), stream.Bytes())
			}
		}
	}

	w, path := must(sim.NewEngine(tick37)).World(), tempPath(t)
	_, err := Create(path, identity, RecordOptions{Hashes: path + "/none/h", Logger: quiet})
	wantError(t, err, sim.ErrIO, "does not exist")
	wantFiles(t, path)
	r := must(Create(path, identity, RecordOptions{Hashes: path + ".h", Logger: quiet}))
	ok(r.AppendHash(w))
	wantError(t, r.AppendHash(w), sim.ErrInvalidArgument, "out of sequence")
}
