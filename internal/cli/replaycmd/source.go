package replaycmd

import (
	"path/filepath"

	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/filekind"
	"github.com/laige-go/laige/internal/safefile"
	"github.com/laige-go/laige/internal/tool/boxcheck"
)

// kindOf says what a file is that may be a log, a save or a box. If its start is
// damaged, its name decides which reader gets to say so.
func kindOf(path string) filekind.Kind {
	if kind := safefile.KindAt(path); kind != filekind.Other {
		return kind
	}
	switch filepath.Ext(path) {
	case ".lgsave":
		return filekind.Save
	case ".lgbox":
		return filekind.Box
	}
	return filekind.Log
}

func openBox(t *cli.Tool, path string) (*boxcheck.Box, error) {
	box, err := boxcheck.Open(path, play.PipeCap(t))
	return box, cli.InStage("box", err)
}
