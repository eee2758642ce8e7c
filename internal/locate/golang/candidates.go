package golang

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/locate/candidates"
)

// listCandidates reads the source for the lines that could have made a player's write between ticks, which no replay runs.
func (s *search) listCandidates() error {
	var fields []candidates.Field
	differing := s.Report.Fields
	if len(differing) == 0 {
		differing = s.Box.Result.Later
	}
	for i, kind := range s.Box.Result.Kinds[:min(len(s.Box.Result.Kinds), len(differing))] {
		fields = append(fields, candidates.Field{Name: differing[i].Name, Kind: kind})
	}
	if len(fields) == 0 {
		return errors.New("the box has no fields for that tick")
	}
	loaded, err := s.loadModule()
	if err != nil {
		return err
	}
	found := candidates.Find(loaded, fields)
	name := fields[0].Name
	switch {
	case len(found) == 0 && s.Report.Step == explain.StepAfterRestore:
		return fmt.Errorf("a rollback has lost %s, so look for it in Hooks.Save and Hooks.Load; --sync-test --locate finds the line", name)
	case len(found) == 0:
		return fmt.Errorf("reading the source found no line outside a tick that writes %s", name)
	}
	for i, c := range found {
		write := proof.Line{Kind: proof.Write, File: c.Write.Filename, Line: c.Write.Line, Meaning: "code outside a tick could write " + c.Field + " here"}
		call := proof.Line{Kind: proof.Call, File: c.Call.Filename, Line: c.Call.Line, Meaning: "code outside a tick could come to the write by this call"}
		switch {
		case c.IsShared && c.Call.IsValid():
			s.Add(call, write)
		case c.Call.IsValid() && len(found)-i < proof.MaxLines-len(s.Lines):
			s.Add(write, call)
		default:
			s.Add(write)
		}
	}
	if len(found) > proof.MaxLines {
		s.Note("these are the first of %d lines that could write it", len(found))
	}
	s.Cause = fmt.Sprintf("Code outside the simulation wrote %s. Let it send a command as input, or give it a copy. If no rule reads the field, leave it out with sim.Skip.", name)
	if s.Box.Result.Restores.Any() {
		s.Cause = fmt.Sprintf("%s changed between ticks, after the player had rolled back or loaded. So first run the sync test, which shows whether a restore loses it. "+
			"If none does, code outside the simulation wrote it: let that send a command as input, or give it a copy.", name)
	}
	return nil
}

// loadModule returns the user's own packages with their types. The client may be another program of the module than the one that was named.
func (s *search) loadModule() ([]*packages.Package, error) {
	s.Status("reading the source")
	src, err := s.listSource(s.Sides[0])
	if err != nil {
		return nil, err
	}
	var patterns []string
	for _, pkg := range src.packages {
		patterns = append(patterns, pkg.PkgPath)
	}
	if slices.Contains(patterns, filesPackage) {
		patterns = []string{src.Builder.Package}
	} else if src.main.Path != ourModule {
		patterns = append(patterns, src.main.Path+"/...")
	}
	config := src.config(packages.LoadSyntax)
	config.Overlay = map[string][]byte{}
	for path := range src.userOverlay {
		config.Overlay[path], _ = src.read(path) // The build has read it.
	}
	loaded, err := packages.Load(config, patterns...)
	return slices.DeleteFunc(loaded, func(pkg *packages.Package) bool { return pkg.IllTyped }), err
}
