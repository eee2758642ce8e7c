package replay

import (
	"bufio"
	"cmp"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/hashfile"
	"github.com/laige-go/laige/internal/hashstream"
	"github.com/laige-go/laige/internal/safefile"
	"github.com/laige-go/laige/sim"
)

// RecordOptions configure a [Recorder]. The zero value suits a real-time game.
type RecordOptions struct {
	// Hashes is a path for the run's hash stream, which is what two desynced
	// peers have to compare. That file goes wherever the log goes, so the two
	// stay a pair. With [Create], see [Recorder.AppendHash].
	Hashes string

	// MaxBytes caps the whole log. 0 means [DefaultMaxBytes]; the least is 56.
	MaxBytes int64

	// Buffered saves a system call for each frame, for runs at full speed. A
	// killed process then loses up to a quarter of a second.
	Buffered bool

	// Logger receives the recorder's events. The default is the engine's
	// logger, or without an engine [slog.Default].
	Logger *slog.Logger
}

const flushEvery = 250 * time.Millisecond

// A Recorder writes a log to a file, so that only a finished run appears at
// the path and no frame is lost. It writes PATH.tmp, and then:
//
//	Finish                         renames it to PATH
//	Close, or a failed tick        makes it a valid log at PATH.crash
//	Abort, or the size cap         deletes it
//	a kill, or a failing disk      leaves it for Recover
//
// Its first error sticks.
type Recorder struct {
	// mu guards everything below, for flushOften and for a Close from another goroutine.
	mu sync.Mutex

	file     *safefile.File
	buffer   *bufio.Writer
	buffered bool
	log      *Writer
	maxBytes int64
	logger   *slog.Logger

	// hashes is nil unless the options ask for them. Each line is formatted in
	// hashLine, so that a tick allocates nothing.
	hashes    *hashfile.File
	hashLines uint64
	hashLine  [hashstream.MaxLine]byte

	// err says why the recorder is no longer active. Setting it closes stopped.
	err     error
	stopped chan struct{}

	// engine is the one that the recorder is attached to, if any.
	engine *sim.Engine
}

// Create starts a log that the caller fills with [Recorder.Append]. A rollback
// game uses it for its confirmed frames; other games use [Record].
//
// Files that an earlier run left at PATH.tmp and PATH.crash move to numbered
// names. Create fails if another recorder has the path, and in a build with
// the laige_norecord tag.
func Create(path string, id Identity, opts RecordOptions) (*Recorder, error) {
	return create(safefile.OS, path, id, opts)
}

func create(disk safefile.Disk, path string, id Identity, opts RecordOptions) (*Recorder, error) {
	r := &Recorder{
		buffered: opts.Buffered,
		maxBytes: cmp.Or(opts.MaxBytes, DefaultMaxBytes),
		logger:   cmp.Or(opts.Logger, slog.Default()),
		stopped:  make(chan struct{}),
	}
	if !canRecord {
		r.logger.Warn("replay/record_disabled", "path", path)
		return nil, fault.Invalid.Errorf("this build cannot record; build it without the laige_norecord tag")
	}
	if err := r.open(disk, path, opts.Hashes, id); err != nil {
		r.logger.Error("replay/record_start_failed", "path", path, "code", string(fault.CodeOf(err)))
		return nil, err
	}
	if r.buffered {
		go r.flushOften()
	}
	r.logger.Debug("replay/record_started", "path", path, "max_bytes", r.maxBytes)
	return r, nil
}

func (r *Recorder) open(disk safefile.Disk, path, hashPath string, id Identity) (err error) {
	if r.maxBytes < headerSize+trailerSize {
		return fault.Invalid.Errorf("a cap of %d bytes is too small; an empty log takes %d", r.maxBytes, headerSize+trailerSize)
	}
	if r.file, err = disk.Claim(path); err != nil {
		return err
	}
	for _, moved := range r.file.Moved {
		r.logger.Warn("replay/record_leftover_kept", "path", moved)
	}
	r.buffer = bufio.NewWriterSize(r.file, 64<<10)
	if r.log, err = NewWriter(r.buffer, id); err == nil {
		err = r.buffer.Flush() // so that a full disk shows now
	}
	if err == nil && hashPath != "" {
		r.hashes, err = hashfile.Claim(disk, hashPath)
	}
	if err != nil {
		r.file.Discard()
	}
	return err
}

// flushOften bounds what a kill can lose, even while the game hangs.
func (r *Recorder) flushOften() {
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	for {
		select {
		case <-r.stopped:
			return
		case <-ticker.C:
			r.mu.Lock()
			if r.err == nil {
				r.buffer.Flush() // its error sticks, for the next call to report
			}
			r.mu.Unlock()
		}
	}
}

// Append writes a tick's input. Ticks count from 1, without gaps.
func (r *Recorder) Append(tick uint64, input []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err != nil {
		return r.err
	}
	err := checkInput(tick, input)
	if tick != r.log.frames+1 {
		err = fault.Invalid.Errorf("tick %d is out of sequence; the next frame is tick %d", tick, r.log.frames+1)
	}
	if err != nil {
		return r.salvage(err)
	}
	if err = r.makeRoom(frameHeadSize + len(input)); err != nil {
		return err
	}
	if err = r.log.Append(input); err == nil && !r.buffered {
		err = r.buffer.Flush()
	}
	if err != nil {
		r.file.Leave()
		return r.fail(err)
	}
	return nil
}

// Finish completes the log and moves it to its path.
func (r *Recorder) Finish() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.detach()
	if r.err != nil {
		return r.err
	}
	if err := r.complete(r.file.Publish); err != nil {
		return err
	}
	r.logger.Debug("replay/record_finished", "path", r.file.Path, "frames", r.log.frames, "bytes", r.log.size)
	return r.stop(errFinished)
}

// Close saves an unfinished recording as a valid log at PATH.crash, and
// returns an error if it cannot. After Finish it does nothing, so defer it.
func (r *Recorder) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.detach()
	if r.err != nil {
		return nil
	}
	if err := r.salvage(errClosed); !errors.Is(err, errClosed) {
		return err
	}
	return nil
}

// Abort deletes an unfinished recording.
func (r *Recorder) Abort() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.detach()
	if r.err == nil {
		r.file.Discard()
		r.stop(errAborted)
		r.logger.Warn("replay/record_aborted", "frames", r.log.frames)
	}
}

var (
	errClosed  = fault.Invalid.Errorf("the recording was closed before it was finished")
	errAborted = fault.Invalid.Errorf("the recording was aborted")
)

// Active reports whether the recorder takes frames.
func (r *Recorder) Active() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err == nil
}

// Size returns the number of bytes written so far.
func (r *Recorder) Size() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.size
}

// Path returns where the frames are now, or "" if they were deleted.
func (r *Recorder) Path() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.file.Path
}
