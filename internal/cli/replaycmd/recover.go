package replaycmd

import (
	"cmp"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/history/logfile"
	"github.com/laige-go/laige/replay"
)

var (
	recoverFlag = cli.Selector("recover")
	outFlag     = cli.Path("out")
	hashesFlag  = cli.Path("hashes")
)

// Recovering needs no game, so it works on the log of any.
var recoverMode = cli.Mode{
	Name:     "--recover",
	Chosen:   recoverFlag.Given,
	Flags:    []cli.Flag{recoverFlag, outFlag, hashesFlag, play.MaxBytes, cli.JSON},
	Operands: 1,
	Help: `  --recover FILE --out LOG           save the whole frames of a cut-off log,
    [--hashes FILE]                  and its baseline from the cut-off hashes
`,
	Run: recoverLog,
}

type recoverJSON struct {
	Mode     string `json:"mode"`
	Frames   uint64 `json:"frames"`
	Verified bool   `json:"verified"`
	Baseline string `json:"baseline,omitempty"`
}

func recoverLog(t *cli.Tool) error {
	if len(t.Operands) == 0 || !outFlag.Given(t) {
		return t.UsageError("--recover needs a file and --out LOG")
	}
	path, out := t.Operands[0], outFlag.Get(t)
	hashes := cmp.Or(hashesFlag.Get(t), logfile.HashesBeside(path))
	if err := t.Protect(outFlag, path, hashes); err != nil {
		return err
	}
	maxBytes := cmp.Or(play.MaxBytes.Get(t), replay.DefaultMaxBytes)
	source, err := safefile.Spool(path, maxBytes)
	if err != nil {
		return cli.InStage("log", err)
	}
	defer source.Close()
	if source.Size() > maxBytes {
		return cli.InStage("log", fault.At(path, safefile.OverCap(maxBytes)))
	}
	job, err := logfile.Read(source.Reader())
	if err != nil {
		return cli.InStage("log", fault.At(path, err))
	}
	defer job.Close()
	if hashes != "" {
		if err := job.ReadHashes(hashes); err != nil {
			return cli.InStage("hashes", err)
		}
	}
	saved, err := job.Save(out)
	for _, moved := range saved.Moved {
		t.Say("the file that was in the way is now %s", moved)
	}
	if err != nil {
		return cli.InStage("out", err)
	}

	if cli.JSON.Get(t) {
		cli.PrintJSON(t, recoverJSON{Mode: "recover", Frames: saved.Frames, Verified: job.Verified, Baseline: saved.Baseline})
	} else {
		t.Printf("replay_recover frames=%d verified=%t\n", saved.Frames, job.Verified)
	}
	if job.Verified {
		t.Say("%s was whole; copied its %d frames to %s", path, saved.Frames, out)
	} else {
		t.Say("kept %d frames in %s; no checksum vouches for them", saved.Frames, out)
	}
	if job.ZeroTail {
		t.Say("the file ended in zeros, which may have overwritten the end of the last frame")
	}
	if saved.Baseline != "" {
		t.Say("their baseline, from %s, is in %s", hashes, saved.Baseline)
	} else if hashes != "" {
		t.Say("%s has no whole line, so there is no baseline", hashes)
	}
	if saved.AllFrames != "" {
		t.Say("the last %d frames have no hash, and may be what ended the run; all %d are in %s", job.Frames-saved.Frames, job.Frames, saved.AllFrames)
	}
	return nil
}
