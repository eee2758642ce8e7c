package replaycmd

import (
	"path/filepath"

	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/history/boxfile"
)

// kindOf says what a file is that may be a log, a save or a box. If its start is
// damaged, its name decides which reader gets to say so.
func kindOf(path string) safefile.Kind {
	if kind := safefile.KindAt(path); kind != safefile.Other {
		return kind
	}
	switch filepath.Ext(path) {
	case ".lgsave":
		return safefile.Save
	case ".lgbox":
		return safefile.Box
	}
	return safefile.Log
}

func openBox(t *cli.Tool, path string) (*boxfile.File, error) {
	box, err := boxfile.Open(path, play.PipeCap(t))
	return box, cli.InStage("box", err)
}
