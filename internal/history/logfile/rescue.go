// Package logfile makes logs out of other files: what a killed recording has left, a black box, or input as text.
//
// A rescue makes a log and a baseline that agree out of what a killed
// recording has left. A frame is written before its tick and a hash after it, so
// the two files never end at the same tick.
package logfile

import (
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/replay"
)

// HashesBeside returns NAME.hashes.tmp for NAME.lgrp.tmp, if there is such a file.
func HashesBeside(log string) string {
	name := regexp.MustCompile(`^(.*?)(?:\.lgrp)?(\.tmp(?:\.\d+)?)$`).FindStringSubmatch(log)
	if name == nil {
		return ""
	}
	hashes := name[1] + ".hashes" + name[2]
	if _, err := os.Stat(hashes); err != nil {
		return ""
	}
	return hashes
}

// A Job holds what could be recovered. Close it.
type Job struct {
	replay.Recovery
	log    safefile.SpoolBuffer
	hashes hashstream.Tape
}

// Read recovers the whole frames of a log.
func Read(source io.Reader) (*Job, error) {
	j := new(Job)
	recovery, err := replay.Recover(&j.log, source)
	if err != nil {
		j.Close()
		return nil, err
	}
	j.Recovery = recovery
	return j, nil
}

// Close frees the job.
func (j *Job) Close() {
	j.log.Close()
	j.hashes.Close()
}

// ReadHashes takes the lines of a cut-off hash stream, up to the first that is not whole.
func (j *Job) ReadHashes(path string) error {
	in, err := safefile.Spool(path, 0)
	if err != nil {
		return err
	}
	defer in.Close()
	if kind := safefile.KindOf(in.Reader()); kind != safefile.Baseline && kind != safefile.Other {
		return fault.Malformed.Errorf("%s is %s, not a hash stream", path, kind)
	}
	if err := j.hashes.ReadSaved(in.Reader()); fault.CodeOf(err) != fault.Malformed {
		return err
	}
	return nil
}

// Saved says what [Job.Save] wrote.
type Saved struct {
	Frames uint64

	// Baseline is the path of the baseline, if there were hashes.
	Baseline string

	// AllFrames is the path of a second log, if the hashes end before the frames do.
	AllFrames string

	// Moved holds the new names of the different files that were in the way.
	Moved []string
}

// Save writes the log to a path, and any baseline beside it.
func (j *Job) Save(path string) (saved Saved, err error) {
	saved.Frames = j.Frames
	if j.hashes.Len() > 0 {
		saved.Frames = min(j.Frames, j.hashes.Len()-1)
		saved.Baseline = strings.TrimSuffix(path, ".lgrp") + ".hashes"
	}
	if saved.Frames < j.Frames {
		saved.AllFrames = path + safefile.CrashSuffix
	}
	// All the files are written before any is moved, so a refusal changes nothing.
	var files []*safefile.File
	defer func() {
		for _, f := range files {
			saved.Moved = append(saved.Moved, f.Moved...)
			if err != nil && strings.HasSuffix(f.Path(), safefile.TempSuffix) {
				f.Discard()
			}
		}
	}()
	for _, output := range []struct {
		path string
		kind safefile.Kind
		fill func(io.Writer) error
	}{
		{path, safefile.Log, func(w io.Writer) error { return j.writeLog(w, saved.Frames) }},
		{saved.Baseline, safefile.Baseline, func(w io.Writer) error { return j.writeBaseline(w, saved.Frames) }},
		{saved.AllFrames, safefile.Log, func(w io.Writer) error { return j.writeLog(w, j.Frames) }},
	} {
		if output.path == "" {
			continue
		}
		f, err := safefile.Prepare(output.path, output.kind, output.fill)
		if err != nil {
			return saved, err
		}
		files = append(files, f)
	}
	return saved, publish(files)
}

// publish clears every path before it fills one, so that no moment shows a new
// log beside an old baseline.
func publish(files []*safefile.File) error {
	for _, f := range files {
		if err := f.KeepEarlier(); err != nil {
			return err
		}
	}
	for _, f := range files {
		if err := f.Publish(); err != nil {
			return err
		}
	}
	return nil
}

func (j *Job) writeLog(out io.Writer, frames uint64) error {
	whole := io.NewSectionReader(&j.log, 0, j.log.Size())
	if frames == j.Frames {
		_, err := io.Copy(out, whole)
		return err
	}
	// A shorter log goes with a baseline, so it can do without checksums.
	r, err := replay.NewReader(whole)
	if err != nil {
		return err
	}
	w, err := replay.NewWriterFrom(out, r.Identity(), r.Start())
	if err != nil {
		return err
	}
	for range frames {
		input, err := r.Next()
		if err != nil {
			return err
		}
		w.Append(input) // An error sticks.
	}
	return w.Finish()
}

func (j *Job) writeBaseline(out io.Writer, frames uint64) error {
	for tick := range frames + 1 {
		hash, err := j.hashes.At(tick)
		if err != nil {
			return err
		}
		if _, err := out.Write(hashstream.AppendLine(nil, tick, hash)); err != nil {
			return err
		}
	}
	return nil
}
