package cli

import (
	"cmp"
	"io"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/safefile"
	"github.com/laige-go/laige/internal/spool"
	"github.com/laige-go/laige/internal/tool/inputfile"
	"github.com/laige-go/laige/replay"
)

// The modes here need no game, so they work on the log of any.

// inspect is laige-replay --inspect.
func (t *tool) inspect(f *replayFlags) error {
	if len(f.operands) == 0 {
		return t.usageError("--inspect needs a log path")
	}
	if f.frames && f.json {
		return t.usageError("--json does not go with --frames")
	}
	log, err := replay.Open(f.operands[0], f.maxBytes)
	if err != nil {
		return at("log", err)
	}
	defer log.Close()
	switch {
	case f.frames:
		return t.printInputs(log)
	case f.json:
		printJSON(t, inspectJSON{"inspect", 1, log.Frames(), log.Size(), log.InputSize(), identityToJSON(log.Identity())})
	default:
		t.print("replay_log version=1\nframes=%d\nbytes=%d\ninput_bytes=%d\n", log.Frames(), log.Size(), log.InputSize())
		for _, row := range identityRows(log.Identity()) {
			t.print("%s=%s\n", row[0], row[1])
		}
	}
	return nil
}

func (t *tool) printInputs(log *replay.Log) error {
	var tick uint64
	for input, err := range log.Inputs() {
		if err != nil {
			return at("log", err)
		}
		if tick++; len(input) > 0 {
			t.stdout.Write(inputfile.AppendLine(t.stdout.AvailableBuffer(), tick, input))
		}
	}
	return nil
}

// recoverLog is laige-replay --recover.
func (t *tool) recoverLog(f *replayFlags) error {
	if len(f.operands) == 0 || f.out == "" {
		return t.usageError("--recover needs a file and --out LOG")
	}
	path, maxBytes := f.operands[0], cmp.Or(f.maxBytes, replay.DefaultMaxBytes)
	if err := t.protect("--out", f.out, path); err != nil {
		return err
	}
	source, err := spool.Open(path, maxBytes)
	if err != nil {
		return at("log", err)
	}
	defer source.Close()
	if source.Size() > maxBytes {
		return at("log", fault.At(path, spool.OverCap(maxBytes)))
	}
	var kept replay.Recovery
	err = safefile.Replace(f.out, func(w io.Writer) (err error) {
		if kept, err = replay.Recover(w, source.Reader()); fault.CodeOf(err) == fault.Malformed {
			return at("log", fault.At(path, err))
		}
		return err
	})
	if err != nil {
		return at("out", err)
	}
	if f.json {
		printJSON(t, recoverJSON{"recover", kept.Frames, kept.Verified})
	} else {
		t.print("replay_recover frames=%d verified=%t\n", kept.Frames, kept.Verified)
	}
	if kept.Verified {
		t.say("%s was whole; copied its %d frames to %s", path, kept.Frames, f.out)
	} else {
		t.say("kept %d frames in %s; no checksum vouches for them", kept.Frames, f.out)
	}
	if kept.ZeroTail {
		t.say("the file ended in zeros, which may have overwritten the end of the last frame")
	}
	return nil
}
