package golang

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/locate"
)

// This file finds the edits that make two versions differ. It builds version b with some of them taken back, and sees whether it then agrees with version a.

// An edit is some lines of a file of version b, and what version a has in their place.
type edit struct {
	path string

	// The lines are those from start to end, counted from 0.
	start, end int
	old        []string
}

func (s *search) revertEdits() error {
	s.Status("comparing the versions")
	var sources [2]*codebase
	var files [2]map[string][]string
	for side := range sources {
		var err error
		if sources[side], err = s.listSource(s.Sides[side]); err == nil {
			files[side], err = sources[side].ownFiles()
		}
		if err != nil {
			return err
		}
	}
	goal, err := s.hashOf(0, s.Sides[0].Scenario.Path)
	if err != nil {
		return err
	}
	builds := 0
	agrees := func(reverted []edit) (bool, error) {
		builds++
		s.Status(fmt.Sprintf("taking edits back (build %d, with %d)", builds, len(reverted)))
		flag, err := sources[1].revert(files[1], reverted)
		if err != nil {
			return false, err
		}
		// Some edits do not compile or run without others, and that is their answer.
		hash, err := s.rebuiltHash(1, sources[1].Build, flag)
		return err == nil && hash == goal, s.ctx.Err()
	}
	edits := editsBetween(files[0], files[1])
	if ok, err := agrees(edits); !ok || len(edits) == 0 {
		return cmp.Or(err, errors.New("the versions differ even with the same Go files, so look at their dependencies, data and settings"))
	}
	needed, err := locate.Minimize(edits, agrees)
	s.blameEdits(sources[1], needed)
	return err
}

// ownFiles returns the lines of the Go files in the main module, by their paths within it.
func (src *codebase) ownFiles() (map[string][]string, error) {
	files := map[string][]string{}
	for _, pkg := range src.packages {
		for _, path := range pkg.GoFiles {
			name, err := filepath.Rel(src.main.Dir, path)
			if err != nil || !filepath.IsLocal(name) {
				continue
			}
			// The versions may be two folders of one module.
			if pkg == src.packages[len(src.packages)-1] {
				name = filepath.Join(mainFolder, filepath.Base(path))
			}
			text, err := src.read(path)
			if err != nil {
				return nil, err
			}
			files[name] = strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"), "\n")
		}
	}
	return files, nil
}

// mainFolder stands for that of the main package, in the names of ownFiles.
const mainFolder = "*"

func (src *codebase) pathOf(name string) string {
	if filepath.Dir(name) == mainFolder {
		return filepath.Join(src.packages[len(src.packages)-1].Dir, filepath.Base(name))
	}
	return filepath.Join(src.main.Dir, name)
}

func editsBetween(a, b map[string][]string) (edits []edit) {
	both := maps.Clone(a)
	maps.Copy(both, b)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if a[name] == nil || b[name] == nil {
			edits = append(edits, edit{name, 0, len(b[name]), a[name]})
		} else {
			edits = append(edits, editsOfFile(name, a[name], b[name])...)
		}
	}
	return edits
}

// editsOfFile reads a unified diff, in which each run of changed lines is an edit.
func editsOfFile(name string, a, b []string) (edits []edit) {
	line, isOpen := -1, false
	for text := range strings.Lines(string(diff.Diff("a", []byte(strings.Join(a, "\n")+"\n"), "b", []byte(strings.Join(b, "\n")+"\n")))) {
		var unused int
		if _, err := fmt.Sscanf(text, "@@ -%d,%d +%d,", &unused, &unused, &line); err == nil {
			line, isOpen = max(line-1, 0), false
			continue
		}
		if line < 0 {
			continue
		}
		if text[0] != ' ' && !isOpen {
			edits = append(edits, edit{path: name, start: line, end: line})
		}
		isOpen = text[0] != ' '
		if text[0] == '-' {
			edits[len(edits)-1].old = append(edits[len(edits)-1].old, strings.TrimSuffix(text[1:], "\n"))
			continue
		}
		if line++; isOpen {
			edits[len(edits)-1].end = line
		}
	}
	return edits
}

// revert returns the flag with which the go command sees some edits taken back.
func (src *codebase) revert(files map[string][]string, edits []edit) (flag string, err error) {
	overlay, err := src.newOverlay()
	if err != nil {
		return "", err
	}
	changed := map[string][]string{}
	for _, e := range slices.Backward(edits) {
		if _, ok := changed[e.path]; !ok {
			changed[e.path] = slices.Clone(files[e.path])
		}
		changed[e.path] = slices.Replace(changed[e.path], e.start, e.end, e.old...)
	}
	for name, lines := range changed {
		if len(lines) == 0 {
			// No build takes this file.
			lines = []string{"//go:build ignore", "", "package gone"}
		}
		if err := overlay.Set(src.pathOf(name), []byte(strings.Join(lines, "\n")+"\n")); err != nil {
			return "", err
		}
	}
	return overlay.Flag()
}

func (s *search) blameEdits(src *codebase, edits []edit) {
	for _, e := range edits {
		l := proof.Line{Kind: proof.Value, File: src.pathOf(e.path), Line: e.start + 1, Meaning: "this edit causes the desync"}
		switch {
		case len(edits) > 1:
			l.Meaning = fmt.Sprintf("this is one of %d edits that cause the desync together, or do not compile apart", len(edits))
		case e.end-e.start > 1:
			l.Meaning = fmt.Sprintf("the edit from here to line %d causes the desync", e.end)
		}
		if len(e.old) > 0 {
			l.Meaning += "; version a has: " + text.Shorten(strings.TrimSpace(e.old[0]), 80)
		}
		s.Add(l)
	}
	s.Proof = proof.Experiment
	s.Cause = "The versions play differently because of the first line below. If that is meant, they cannot share a match or a log."
}
