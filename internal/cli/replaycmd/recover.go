package replaycmd

import (
	"cmp"
	"io"

	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/safefile"
	"github.com/laige-go/laige/internal/spool"
	"github.com/laige-go/laige/replay"
)

var (
	recoverFlag = cli.Selector("recover")
	outFlag     = cli.Path("out")
)

// Recovering needs no game, so it works on the log of any.
var recoverMode = cli.Mode{
	Name:     "--recover",
	Chosen:   recoverFlag.Given,
	Flags:    []cli.Flag{recoverFlag, outFlag, play.MaxBytes, cli.JSON},
	Operands: 1,
	Help:     "  --recover FILE --out LOG           save the whole frames of a cut-off log\n",
	Run:      recoverLog,
}

type recoverJSON struct {
	Mode     string `json:"mode"`
	Frames   uint64 `json:"frames"`
	Verified bool   `json:"verified"`
}

func recoverLog(t *cli.Tool) error {
	if len(t.Operands) == 0 || !outFlag.Given(t) {
		return t.UsageError("--recover needs a file and --out LOG")
	}
	path, out := t.Operands[0], outFlag.Get(t)
	if err := t.Protect(outFlag, path); err != nil {
		return err
	}
	maxBytes := cmp.Or(play.MaxBytes.Get(t), replay.DefaultMaxBytes)
	source, err := spool.Open(path, maxBytes)
	if err != nil {
		return cli.InStage("log", err)
	}
	defer source.Close()
	if source.Size() > maxBytes {
		return cli.InStage("log", fault.At(path, spool.OverCap(maxBytes)))
	}
	var kept replay.Recovery
	err = safefile.Replace(out, func(w io.Writer) (err error) {
		kept, err = replay.Recover(w, source.Reader())
		if fault.CodeOf(err) == fault.Malformed {
			return cli.InStage("log", fault.At(path, err))
		}
		return err
	})
	if err != nil {
		return cli.InStage("out", err)
	}
	if cli.JSON.Get(t) {
		cli.PrintJSON(t, recoverJSON{Mode: "recover", Frames: kept.Frames, Verified: kept.Verified})
	} else {
		t.Printf("replay_recover frames=%d verified=%t\n", kept.Frames, kept.Verified)
	}
	if kept.Verified {
		t.Say("%s was whole; copied its %d frames to %s", path, kept.Frames, out)
	} else {
		t.Say("kept %d frames in %s; no checksum vouches for them", kept.Frames, out)
	}
	if kept.ZeroTail {
		t.Say("the file ended in zeros, which may have overwritten the end of the last frame")
	}
	return nil
}
