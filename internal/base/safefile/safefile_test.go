package safefile

import (
	"errors"
	"io"
	"maps"
	"os"
	"strings"
	"testing"
)

// wantFolder fails unless the current directory has just these files.
func wantFolder(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	entries, _ := os.ReadDir(".")
	for _, entry := range entries {
		content, _ := os.ReadFile(entry.Name())
		got[entry.Name()] = string(content)
	}
	if !maps.Equal(got, want) {
		t.Errorf("the folder has %v, want %v", got, want)
	}
}

func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

var errFull = errors.New("the disk is full")

func TestNoEndingLosesAFile(t *testing.T) {
	failingSync, failingRename := OS, OS
	failingSync.Sync = func(*os.File) error { return errFull }
	failingRename.Rename = func(_, _ string) error { return errFull }
	for name, c := range map[string]struct {
		disk Disk
		end  func(*File) error
		want map[string]string
		err  error
	}{
		"published":       {OS, (*File).Publish, map[string]string{"a": "new"}, nil},
		"salvaged":        {OS, (*File).Salvage, map[string]string{"a": "old", "a.crash": "new"}, nil},
		"a failed sync":   {failingSync, (*File).Publish, map[string]string{"a": "old", "a.tmp": "new"}, errFull},
		"a failed rename": {failingRename, (*File).Publish, map[string]string{"a": "old", "a.tmp": "new"}, errFull},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"a": "old"})
			f, err := c.disk.Claim("a", Log)
			if err != nil {
				t.Fatal(err)
			}
			f.Write([]byte("new"))
			if err := c.end(f); !errors.Is(err, c.err) {
				t.Errorf("got %v", err)
			}
			wantFolder(t, c.want)
		})
	}
}

func TestLeftoversMoveAside(t *testing.T) {
	inFolder(t, map[string]string{"a.tmp": "killed", "a.crash": "second", "a.crash.1": "first"})
	f, err := OS.Claim("a", Log)
	if err != nil {
		t.Fatal(err)
	}
	f.Discard()
	wantFolder(t, map[string]string{"a.tmp.1": "killed", "a.crash.1": "first", "a.crash.2": "second"})
}

func TestARefusalChangesNothing(t *testing.T) {
	files := map[string]string{"save": "LGSV", "log": "LGRP"}
	inFolder(t, files)
	for path, want := range map[string]string{
		"": "the path is empty", ".": "is a directory", "missing/a": "does not exist",
		"save": "is a save, which a replay log must not replace", "log": errFull.Error(),
	} {
		err := Replace(path, Log, func(w io.Writer) error {
			w.Write(make([]byte, 1<<16))
			return errFull
		})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", path, err, want)
		}
	}
	wantFolder(t, files)
}
