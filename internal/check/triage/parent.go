package triage

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/base/safefile"
)

// A Job says which boxes to replay, and how.
type Job struct {
	// Worker is the command that leads to a call of [Work].
	Worker []string

	Dir           string
	Shard, Shards uint64

	// Timeout is how long one tick may take. A whole box may take wholeBox times that.
	Timeout time.Duration

	Progress func(done, total uint64)
}

const wholeBox = 60

// Run adds the boxes of the job's shard to a report, using every core.
func (j Job) Run(ctx context.Context, report *Report) error {
	files, err := List(j.Dir, j.Shard, j.Shards)
	if err != nil {
		return err
	}
	report.Shards = []string{fmt.Sprintf("%d/%d", j.Shard, j.Shards)}
	return report.AddAll(ctx, files, j.replay, j.Progress)
}

// AddAll adds the outcome that judge gives for each file, using every core. An error of judge ends it.
func (r *Report) AddAll(ctx context.Context, files []string, judge func(context.Context, string) (Outcome, error), progress func(done, total uint64)) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	queue := make(chan string)
	var lock sync.Mutex
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for file := range queue {
				outcome, err := judge(ctx, file)
				if err != nil {
					stop(err)
				}
				lock.Lock()
				r.Add(file, outcome)
				progress(uint64(r.Boxes), uint64(len(files)))
				lock.Unlock()
			}
		})
	}
	for _, file := range files {
		queue <- file
	}
	close(queue)
	workers.Wait()
	return context.Cause(ctx)
}

// List returns the boxes of one shard of a folder. A file counts if it is named like a box, or starts like one.
func List(dir string, shard, shards uint64) (files []string, err error) {
	var count uint64
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fault.At(dir, fault.IO.Wrap(err))
		}
		path := filepath.Join(dir, name)
		if entry.IsDir() || (filepath.Ext(path) != ".lgbox" && safefile.KindAt(path) != safefile.Box) {
			return nil
		}
		if count%shards == shard {
			files = append(files, path)
		}
		count++
		return nil
	})
	if err == nil && count == 0 {
		err = fault.Invalid.Errorf("%s has no black box; give the folder with the .lgbox files", dir)
	}
	return files, err
}

// replay runs a worker on one file. Its error ends the whole triage.
func (j Job) replay(ctx context.Context, file string) (Outcome, error) {
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
	limited, cancel := context.WithTimeout(ctx, wholeBox*j.Timeout)
	defer cancel()
	worker, err := proc.Start(limited, proc.Command{Argv: j.Worker, Env: append(os.Environ(), boxVariable+"="+file), Silence: j.Timeout, Heartbeat: true})
	if err != nil {
		return Outcome{}, err
	}
	defer worker.Close()
	lines := bufio.NewScanner(worker)
	lines.Buffer(nil, 4<<20)
	for lines.Scan() {
		if lines.Text() == beatLine {
			worker.Beat()
		} else if encoded, ok := bytes.CutPrefix(lines.Bytes(), []byte(outcomeLine)); ok {
			var outcome Outcome
			err := json.Unmarshal(encoded, &outcome)
			return outcome, err
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, proc.ErrSilent):
		return Outcome{Reason: Hung, Why: fmt.Sprintf("a tick took over %v; --timeout raises that", j.Timeout)}, nil
	case limited.Err() != nil:
		return Outcome{Reason: Hung, Why: fmt.Sprintf("the replay took over %v; --timeout raises that", wholeBox*j.Timeout)}, ctx.Err()
	default:
		return Outcome{Reason: Crashed, Why: fmt.Sprintf("the replay %v", cmp.Or(err, errors.New("exited without a verdict")))}, nil
	}
}
