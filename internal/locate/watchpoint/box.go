package watchpoint

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/logfile"
)

// playBox makes side a play the match of the box, by way of a log in a directory.
func (s *search) playBox(dir string) error {
	parts := s.Box.Match.Parts
	if len(parts) != 1 || parts[0].Start.Origin != boxfile.Setup || parts[0].Last < s.Report.Tick {
		return errors.New("the box does not have the match from its start, which a run under gdb would have to play")
	}
	var log bytes.Buffer
	if err := logfile.WriteMatch(&log, logfile.CellsIdentity(s.Box), nil, parts[0], s.Box.Schema); err != nil {
		return err
	}
	path := filepath.Join(dir, "match.lgrp")
	s.Sides[0].Args = append(slices.Clip(s.Sides[0].Args), "--log="+path)
	return os.WriteFile(path, log.Bytes(), 0o600)
}
