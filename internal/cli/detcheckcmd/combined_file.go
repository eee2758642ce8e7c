package detcheckcmd

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/history/hashstream"
)

// This file reads what the first phase of a two-phase check has saved.
//
// The C++ laige-detcheck prints both hash streams between markers, and compares
// them in a second phase. Ours compares at once and prints its report. So that a
// job written for the two phases passes and fails unchanged, this package takes
// either.

// maxLine bounds the lines that are looked at. Longer ones are someone else's.
const maxLine = 64 << 10

// judgeCombined returns the verdict on a saved file, or on standard input for "-".
func judgeCombined(path string) (detcheck.Result, error) {
	in, err := safefile.Spool(path, 0)
	if err != nil {
		return detcheck.Result{}, err
	}
	defer in.Close()
	lines := func() *text.Lines { return text.NewLines(text.NewReader(in.Reader()), maxLine) }

	var tapes [2]hashstream.Tape
	for side, letter := range []string{"A", "B"} {
		defer tapes[side].Close()
		err := readRun(lines(), letter, &tapes[side])
		if err == errNoBegin && side == 0 {
			if result, ok := readReport(lines()); ok {
				return result, nil
			}
		}
		if err == errNoBegin || err == errNoEnd {
			return detcheck.Result{}, fmt.Errorf("combined stream is missing the run-%s markers; give it the saved stdout of --run-a and --run-b", letter)
		}
		if err != nil {
			return detcheck.Result{}, &detcheck.ScenarioError{Side: "run-" + strings.ToLower(letter), Err: err}
		}
	}
	tick, differs, err := hashstream.FirstDifference(&tapes[0], &tapes[1])
	result := detcheck.Result{Diverged: differs, Tick: tick, Runs: 1}
	result.A.Ticks, result.B.Ticks = tapes[0].Len(), tapes[1].Len()
	if err == nil && differs && !result.LengthDiffers() {
		// FirstDifference has just read both.
		result.A.Hash, _ = tapes[0].At(tick)
		result.B.Hash, _ = tapes[1].At(tick)
	}
	return result, err
}

var (
	errNoBegin = errors.New("no marker begins the run")
	errNoEnd   = errors.New("no marker ends the run")
)

// nextLine returns the next line without outer spaces, or the start of a long one.
func nextLine(lines *text.Lines) (string, error) {
	line, err := lines.Next()
	if errors.Is(err, text.ErrLongLine) {
		err = nil
	}
	return strings.TrimSpace(string(line)), err
}

// readRun reads the stream between one side's markers.
func readRun(lines *text.Lines, letter string, tape *hashstream.Tape) error {
	marker := "@@DETCHK-RUN-" + letter
	for line := ""; line != marker+"-BEGIN@@"; {
		var err error
		line, err = nextLine(lines)
		if err == io.EOF {
			return errNoBegin
		}
		if err != nil {
			return fault.IO.Wrap(err)
		}
	}
	var stream safefile.SpoolBuffer
	defer stream.Close()
	for {
		line, err := nextLine(lines)
		if err == io.EOF {
			return errNoEnd
		}
		if err != nil {
			return fault.IO.Wrap(err)
		}
		// The marker shares the last line if that had no newline.
		before, code, ended := strings.Cut(line, marker+"-END ")
		if _, err := io.WriteString(&stream, before+"\n"); err != nil {
			return err
		}
		if ended && code != "0@@" {
			return fmt.Errorf("scenario process exited with code %s", text.Word(strings.TrimSuffix(code, "@@")))
		}
		if ended {
			return tape.ReadSaved(io.NewSectionReader(&stream, 0, stream.Size()))
		}
	}
}

// readReport finds our own report. If the file has several, a divergence outranks a match.
func readReport(lines *text.Lines) (result detcheck.Result, found bool) {
	verdict := regexp.MustCompile(`^detcheck scenario=.* result=(?:OK ticks=(\d+)|DIVERGED first_diff_tick=(\d+))$`)
	for {
		line, err := nextLine(lines)
		if err != nil {
			return result, found
		}
		match := verdict.FindStringSubmatch(line)
		switch {
		case match == nil:
		case match[1] != "":
			ticks, _ := strconv.ParseUint(match[1], 10, 64)
			result = detcheck.Result{A: detcheck.Side{Ticks: ticks}, B: detcheck.Side{Ticks: ticks}, Runs: 1}
			found = true
		default:
			tick, _ := strconv.ParseUint(match[2], 10, 64)
			a, okA := readSide(lines, "a", tick)
			b, okB := readSide(lines, "b", tick)
			return detcheck.Result{Diverged: true, Tick: tick, A: a, B: b, Runs: 1}, okA && okB
		}
	}
}

// readSide reads a side's line of a divergence. The scenarios' stderr may lie between the lines.
func readSide(lines *text.Lines, letter string, tick uint64) (detcheck.Side, bool) {
	pattern := regexp.MustCompile(`^run-` + letter + `: (?:\d+ ([0-9a-f]{16})|stream ends: (\d+) ticks)$`)
	for {
		line, err := nextLine(lines)
		if err != nil {
			return detcheck.Side{}, false
		}
		match := pattern.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		if match[1] == "" {
			ticks, _ := strconv.ParseUint(match[2], 10, 64)
			return detcheck.Side{Ticks: ticks}, true
		}
		// The report does not say how far the stream went on.
		hash, _ := strconv.ParseUint(match[1], 16, 64)
		return detcheck.Side{Ticks: tick + 1, Hash: hash}, true
	}
}
