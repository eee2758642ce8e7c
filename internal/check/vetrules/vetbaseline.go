package vetrules

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/base/text"
)

// This file reads and writes the file of findings that laige-vet passes over.
//
// After the header, each line is one finding: its rule, its file in quotes and relative
// to the baseline, and the text of its source line. It has no line number, so that it
// outlasts edits elsewhere in the file. Blank lines and those that start with # are skipped.
//
//	laige-vet baseline 1
//	maporder "rules/loot.go" for name, item := range drops {

const header = "laige-vet baseline 1"

// A Finding is one line of source that a rule reports.
type Finding struct {
	Rule, File string
	Line       int
}

// A Baseline is a set of findings, in which one may stand several times. The zero value is empty.
type Baseline struct {
	dir     string
	entries map[entry]int

	// sources has the lines of the files that were looked at.
	sources map[string][]string
}

type entry struct{ rule, file, source string }

func newBaseline(path string) (*Baseline, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	return &Baseline{dir: dir, entries: map[entry]int{}, sources: map[string][]string{}}, err
}

var entryPattern = regexp.MustCompile(`^([a-z]+)\s+("(?:[^"\\]|\\.)*")(.*)$`)

// ReadBaseline reads a baseline.
func ReadBaseline(path string) (*Baseline, error) {
	content, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("%w; make a baseline with -write-baseline", err)
	}
	b, err := newBaseline(path)
	if err != nil {
		return nil, err
	}
	hasHeader := false
	for i, line := range strings.Split(content, "\n") {
		line = strings.TrimSpace(line)
		switch parts := entryPattern.FindStringSubmatch(line); {
		case line == "" || line[0] == '#':
		case !hasHeader && line != header:
			return nil, fmt.Errorf("%s:%d: a baseline starts with %q; make one with -write-baseline", path, i+1, header)
		case !hasHeader:
			hasHeader = true
		case parts == nil:
			return nil, fmt.Errorf("%s:%d: expected a rule, a file in quotes and a line of source; mend or remove the line", path, i+1)
		default:
			file, _ := strconv.Unquote(parts[2]) // A bad name matches no finding.
			b.entries[entry{parts[1], file, squeeze(parts[3])}]++
		}
	}
	return b, nil
}

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, err = io.ReadAll(text.NewReader(bytes.NewReader(data)))
	}
	return string(data), err
}

// Take reports whether the baseline has a finding, and uses it up. So a second line with the same text is new.
func (b *Baseline) Take(f Finding) bool {
	if len(b.entries) == 0 {
		return false
	}
	e := b.entryOf(f)
	b.entries[e]--
	return b.entries[e] >= 0
}

func (b *Baseline) entryOf(f Finding) entry {
	lines, ok := b.sources[f.File]
	if !ok {
		source, _ := os.ReadFile(f.File) // A //line comment may name a file that does not exist.
		lines = strings.Split(string(source), "\n")
		b.sources[f.File] = lines
	}
	e := entry{rule: f.Rule, file: f.File}
	if relative, err := filepath.Rel(b.dir, f.File); err == nil {
		e.file = filepath.ToSlash(relative)
	}
	if f.Line >= 1 && f.Line <= len(lines) {
		e.source = squeeze(lines[f.Line-1])
	}
	return e
}

// squeeze removes the differences that formatting makes.
func squeeze(source string) string { return strings.Join(strings.Fields(source), " ") }

// WriteBaseline writes a baseline. It replaces no file but another baseline.
func WriteBaseline(path string, findings []Finding) error {
	if old, err := readText(path); err == nil && old != "" && !strings.Contains(old, header) {
		return fmt.Errorf("%s is no baseline, and stays as it is; name another file", path)
	}
	b, err := newBaseline(path)
	if err != nil {
		return err
	}
	var lines []string
	for _, f := range findings {
		e := b.entryOf(f)
		lines = append(lines, fmt.Sprintf("%s %q %s\n", e.rule, e.file, e.source))
	}
	slices.Sort(lines)
	return safefile.WriteFile(path, safefile.Other, []byte(header+"\n"+strings.Join(lines, "")))
}
