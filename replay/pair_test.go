//go:build !laige_norecord

package replay

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/sim"
)

// A kill can come after any rename, and any rename can fail.
func TestNoMomentShowsALogBesideAnotherRunsBaseline(t *testing.T) {
	for failing := range 4 {
		path := tempPath(t)
		recordAfter(path, playThree)
		look := func() {
			if _, err := os.Stat(path + ".hashes"); err == nil {
				wantBaseline(t, path)
			}
		}
		renames, disk := 0, safefile.OS
		disk.Rename = func(from, to string) error {
			defer look()
			renames++
			if renames == failing {
				return errInjected
			}
			return os.Rename(from, to)
		}
		e := must(sim.NewEngine(chaining))
		r := must(create(disk, path, IdentityOf(e.World()), RecordOptions{Hashes: path + ".hashes", Logger: quiet}, NewWriterFrom))
		ok(r.AppendHash(e.World()))
		if err := r.Finish(); (err == nil) != (failing == 0) {
			t.Errorf("with rename %d failing, Finish gives %v", failing, err)
		}
		wantFiles(t, path, [][]string{
			{"log", "log.hashes"},
			{"log", "log.crash", "log.hashes", "log.hashes.crash"},
			{"log", "log.hashes", "log.hashes.tmp", "log.tmp"},
			{"log", "log.hashes.old", "log.hashes.tmp"},
		}[failing]...)
	}
}

func TestABaselineWithTicksMissingIsNotPublished(t *testing.T) {
	e, path := must(sim.NewEngine(chaining)), tempPath(t)
	recordAfter(path, playThree)
	r := must(Create(path, IdentityOf(e.World()), RecordOptions{Hashes: path + ".hashes", Logger: quiet}))
	ok(r.AppendHash(e.World()))
	ok(r.Append(1, nil))
	wantError(t, r.Finish(), sim.ErrInvalidArgument, "1 hashes where 2 belong")
	wantFiles(t, path, "log", "log.hashes.crash", "log.hashes.old")
}

func TestASystemMayFinishTheRecording(t *testing.T) {
	var r *Recorder
	game := chaining
	game.Setup = func(w *sim.World) error {
		ok(chaining.Setup(w))
		w.SetHooks(sim.Hooks{Check: func() error {
			if w.Tick() == 2 {
				defer r.Close()
				return r.Finish()
			}
			return nil
		}})
		return nil
	}
	e, path := must(sim.NewEngine(game)), tempPath(t)
	r = must(Record(e, path, RecordOptions{Hashes: path + ".hashes"}))
	playThree(e)
	wantFiles(t, path, "log", "log.hashes")
	wantBaseline(t, path)
}

func TestARecordingSurvivesAChangeOfDirectory(t *testing.T) {
	path := tempPath(t)
	t.Chdir(filepath.Dir(path))
	e := must(sim.NewEngine(chaining))
	r := must(Record(e, "a.lgrp", RecordOptions{Hashes: "a.lgrp.hashes"}))
	t.Chdir(t.TempDir())
	playThree(e)
	ok(r.Finish())
	wantBaseline(t, path)
	wantBaseline(t, r.Path())
}

// On Windows an open file can keep a rename from happening.
func TestAReaderDoesNotStopARecording(t *testing.T) {
	if runtime.GOOS == "js" {
		t.Skip("there is one thread")
	}
	path := tempPath(t)
	recordAfter(path, playThree)
	r := must(Record(must(sim.NewEngine(chaining)), path, RecordOptions{}))
	ours := must(safefile.Open(path + safefile.TempSuffix))
	defer ours.Close()
	scanner := must(os.Open(path))
	time.AfterFunc(50*time.Millisecond, func() { scanner.Close() })
	ok(r.Finish())
	if log := must(Parse(must(os.ReadFile(path)))); log.Frames() != 0 {
		t.Error("the old log is still there")
	}
	scanner.Close()
}
