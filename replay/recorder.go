package replay

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/sim"
)

// RecordOptions configure a [Recorder]. The zero value suits a real-time game.
type RecordOptions struct {
	// Hashes is a path for the run's hash stream, which is what two desynced
	// peers have to compare. That file goes wherever the log goes, so the two
	// stay a pair. With [Create], see [Recorder.AppendHash].
	Hashes string

	// Start is the state that the log of [Create] starts from, for a player who
	// resumes or joins late. It is nil for the state that Setup leaves. [Record]
	// ignores it, and looks at the world itself.
	Start *sim.Snapshot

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
//	Finish                             renames it to PATH
//	Close, a failed tick, or the cap   makes it a valid log at PATH.crash
//	Abort                              deletes it
//	a kill, or a failing disk          leaves it for Recover
//
// Its first error sticks.
type Recorder struct {
	// mu guards everything below, for flushOften and for a Close from another goroutine.
	mu sync.Mutex

	file     *safefile.File
	buffer   *bufio.Writer
	buffered bool
	log      *Writer
	// first is the world's tick before the first frame.
	first    uint64
	maxBytes int64
	logger   *slog.Logger

	// hashes is nil unless the options ask for them. Each line is formatted in
	// hashLine, so that a tick allocates nothing.
	hashes    *hashstream.File
	hashLines uint64
	hashLine  [hashstream.MaxLine]byte

	checksums checksumTaker

	// err says why the recorder is no longer active. Setting it closes stopped.
	err     error
	stopped chan struct{}

	// engine is the one that the recorder is attached to, if any. inTick is set
	// while that runs a tick, and finishedInTick if Finish was called meanwhile.
	engine                 *sim.Engine
	inTick, finishedInTick bool
}

// Create starts a log that the caller fills with [Recorder.Append]. A rollback
// game uses it for its confirmed frames; other games use [Record].
//
// Files that an earlier run left at PATH.tmp and PATH.crash move to numbered
// names. Create fails if another recorder has the path, if a file of another kind
// is there, such as a save, and in a build with the laige_norecord tag.
func Create(path string, id Identity, opts RecordOptions) (*Recorder, error) {
	return create(safefile.OS, path, id, opts, NewWriterFrom)
}

// A writerMaker is one of the functions that start a [Writer].
type writerMaker func(io.Writer, Identity, *sim.Snapshot) (*Writer, error)

func create(disk safefile.Disk, path string, id Identity, opts RecordOptions, newLog writerMaker) (*Recorder, error) {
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
	if err := r.open(disk, path, id, opts, newLog); err != nil {
		r.logger.Error("replay/record_start_failed", "path", path, "code", string(fault.CodeOf(err)))
		return nil, err
	}
	if r.buffered {
		go r.flushOften()
	}
	r.logger.Debug("replay/record_started", "path", path, "max_bytes", r.maxBytes)
	return r, nil
}

func (r *Recorder) open(disk safefile.Disk, path string, id Identity, opts RecordOptions, newLog writerMaker) error {
	if r.maxBytes < headerSize+trailerSize {
		return fault.Invalid.Errorf("a cap of %d bytes is too small; an empty log takes %d", r.maxBytes, headerSize+trailerSize)
	}
	file, err := disk.Claim(path, safefile.Log)
	if err != nil {
		return err
	}
	r.file = file
	for _, moved := range file.Moved {
		r.logger.Warn("replay/record_leftover_kept", "path", moved)
	}
	err = r.writeHeader(id, opts.Start, newLog)
	if err == nil && opts.Hashes != "" {
		r.hashes, err = hashstream.ClaimFile(disk, opts.Hashes)
	}
	if err != nil {
		file.Discard()
	}
	return err
}

func (r *Recorder) writeHeader(id Identity, start *sim.Snapshot, newLog writerMaker) error {
	r.buffer = bufio.NewWriterSize(r.file, 64<<10)
	log, err := newLog(r.buffer, id, start)
	if err != nil {
		return err
	}
	r.log = log
	if start != nil {
		r.first = start.Tick()
	}
	if log.size+trailerSize > r.maxBytes {
		return fault.Budget.Errorf("the starting state alone passes the log's cap of %d bytes; %w", r.maxBytes, fault.RaiseRecordCap)
	}
	// A full disk should show now, before the match.
	return r.buffer.Flush()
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
				// An error sticks, for the next call to report.
				r.buffer.Flush()
				if r.hashes != nil {
					r.hashes.Flush()
				}
			}
			r.mu.Unlock()
		}
	}
}

// Append writes a tick's input. Ticks count from 1, or from the one after
// [RecordOptions.Start], without gaps.
func (r *Recorder) Append(tick uint64, input []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.append(tick, input)
}

func (r *Recorder) append(tick uint64, input []byte) error {
	if r.err != nil {
		return r.err
	}
	if next := r.first + r.log.frames + 1; tick != next {
		return r.salvage(fault.Invalid.Errorf("tick %d is out of sequence; the next frame is tick %d", tick, next))
	}
	if err := checkInput(tick, input); err != nil {
		return r.salvage(err)
	}
	if err := r.makeRoom(frameHeadSize + len(input)); err != nil {
		return err
	}
	err := r.log.Append(input)
	if err == nil && !r.buffered {
		err = r.buffer.Flush()
	}
	if err != nil {
		r.file.Leave()
		return r.fail(err)
	}
	return nil
}

// Finish completes the log and moves it to its path.
//
// A baseline that lacks the hash of some tick would read as a desync, so it is
// not published. The log still is, the hashes go to their path plus ".crash",
// and Finish returns [sim.ErrInvalidArgument].
func (r *Recorder) Finish() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	// The hash of a running tick is yet to come, so the recorder stays for it.
	hashPending := r.err == nil && r.inTick && r.hashes != nil
	if !hashPending && !r.finishedInTick {
		r.detach()
	}
	if r.err != nil {
		return r.err
	}
	if err := r.makeRoom(trailerSize); err != nil {
		return err
	}
	if r.hashes != nil {
		if err := r.hashes.MakeWay(); err != nil {
			return r.salvage(err)
		}
	}
	if err := r.complete(r.file.Publish); err != nil {
		return err
	}
	r.logger.Debug("replay/record_finished", "path", r.file.Path(), "frames", r.log.frames, "bytes", r.log.size)
	r.deactivate(errFinished)
	if hashPending {
		r.finishedInTick = true
		return nil
	}
	return r.publishHashes()
}

// Close saves an unfinished recording as a valid log at PATH.crash, and
// returns an error if it cannot. After Finish it does nothing, so defer it.
func (r *Recorder) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finishedInTick {
		return nil
	}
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
	return r.file.Path()
}
