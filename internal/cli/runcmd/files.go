package runcmd

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/replay"
)

// The flags that name a live run's files. As in the C++ tools, --replay records.
var (
	Record     = cli.Path("replay")
	hashesFlag = cli.Path("hashes")
)

// files are what a live run writes as it goes. Either may be nil.
type files struct {
	recorder *replay.Recorder

	// hashes is the file of --hashes, unless the recorder writes that. It does
	// if both are ordinary files, which it keeps a pair.
	hashes *hashstream.File

	// unsavedState is why the black box or the save could not be written.
	unsavedState error
}

// protectFiles refuses outputs that would replace an input or each other.
func protectFiles(t *cli.Tool) error {
	log, hashes := Record.Get(t), hashesFlag.Get(t)
	// A run may save over the file that it was loaded from, as games do.
	inputs := []string{play.ConfigPath(t), inputFlag.Get(t), play.Expect.Get(t)}
	return cmp.Or(
		t.Protect(Record, slices.Concat(inputs, stagesOf(hashes)[1:], []string{loadFlag.Get(t)})...),
		t.ProtectInputs(hashesFlag, slices.Concat(inputs, stagesOf(log), []string{loadFlag.Get(t)})...),
		t.ProtectOutput(play.Save, safefile.Save, slices.Concat(inputs, stagesOf(log), stagesOf(hashes), []string{blackboxFlag.Get(t)})...),
		t.ProtectOutput(blackboxFlag, safefile.Box, slices.Concat(inputs, stagesOf(log), stagesOf(hashes))...),
	)
}

// stagesOf returns a path, and then the names that its file has while it is written or after a failure.
func stagesOf(path string) []string {
	if path == "" {
		return []string{""}
	}
	return []string{path, path + safefile.TempSuffix, path + safefile.CrashSuffix}
}

// openHashes opens the target of --hashes, unless that is the recorder's job.
func (l *Live) openHashes() error {
	path := hashesFlag.Get(l.tool)
	if path == "" {
		return nil
	}
	if stream := l.tool.StreamAt(path); stream != nil {
		l.files.hashes = hashstream.OnStream(stream)
		return nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return cli.InStage("hashes", fault.IO.Wrap(err))
		}
		l.files.hashes = hashstream.OnStream(device)
		return nil
	}
	if Record.Given(l.tool) {
		return nil
	}
	file, err := hashstream.ClaimFile(safefile.OS, path)
	l.files.hashes = file
	return inFileStage(err)
}

func (l *Live) startRecording() error {
	if !Record.Given(l.tool) {
		return nil
	}
	opts := replay.RecordOptions{MaxBytes: play.MaxBytes.Get(l.tool), Buffered: !l.paced}
	if l.files.hashes == nil {
		opts.Hashes = hashesFlag.Get(l.tool)
	}
	recorder, err := replay.Record(l.Engine, Record.Get(l.tool), opts)
	l.files.recorder = recorder
	return inFileStage(err)
}

// inFileStage names the stage of an error from one of the files.
func inFileStage(err error) error {
	if _, ok := errors.AsType[*hashstream.FileError](err); ok {
		return cli.InStage("hashes", err)
	}
	return cli.InStage("replay", err)
}

// spareOldLog keeps a run that differs from its baseline from replacing a log.
// Most likely --replay was meant to play that log.
func (l *Live) spareOldLog() {
	path := Record.Get(l.tool)
	if _, err := os.Stat(path); err != nil {
		return
	}
	l.files.recorder.Close()
	l.tool.Say("%s is untouched, and this run is in %s; to play a log, use --log, not --replay", path, l.files.recorder.Path())
	l.files.recorder = nil
}

// settle publishes the files of a run that ended without an error, and keeps
// the files of any other aside. It returns why the run failed after all, and why
// its frames could not be kept.
func (f *files) settle(err error) (failure, unsaved error) {
	if err == nil && f.hashes != nil {
		err = inFileStage(f.hashes.Flush())
	}
	if f.recorder != nil {
		if err == nil {
			err = inFileStage(f.recorder.Finish())
		} else if !f.recorder.Active() && !play.IsTickError(err) {
			err = inFileStage(err)
		}
		unsaved = inFileStage(f.recorder.Close())
	}
	switch {
	case f.hashes == nil:
	case err == nil:
		err = inFileStage(f.hashes.Publish())
	default:
		f.hashes.Salvage()
	}
	return err, unsaved
}
