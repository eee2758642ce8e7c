package protocol

import (
	"errors"
	"math"
)

// A Pair is a stepped run of each side. Both have given their first hash.
type Pair [2]*Process

// Close ends those that have been started.
func (p Pair) Close() {
	for _, side := range p {
		if side != nil {
			side.Close()
		}
	}
}

// A SideError says which side of a pair has failed. It is io.EOF for one whose run has ended.
type SideError struct {
	Side int
	Line uint64
	Err  error
}

func (e *SideError) Error() string { return e.Err.Error() }
func (e *SideError) Unwrap() error { return e.Err }

var errSkippedTooFar = errors.New("the sides differ where the skip ends")

// StepApart steps the sides until their hashes differ or they come to the line last, and returns
// the line. It does not look at those before skipTo, if the programs can skip.
func (p Pair) StepApart(skipTo, last uint64) (line uint64, err error) {
	canSkip := p[0].Version == 3 && p[1].Version == 3
	for p[0].hash == p[1].hash && line < last {
		// Line 1 shows whether a program takes commands at all.
		skips := canSkip && line == 1 && skipTo > 2
		if line++; skips {
			line = skipTo
		}
		for side, process := range p {
			if err := process.GoTo(line); err != nil {
				return line, &SideError{side, line, err}
			}
		}
		for side, process := range p {
			if _, err := process.NextHash(); err != nil {
				return line, &SideError{side, line, err}
			}
		}
		if skips && line < last && p[0].hash != p[1].hash {
			return line, errSkippedTooFar
		}
	}
	return line, nil
}

// Catch starts a pair, and steps it to the line at which it parts. It skips most of the way to a line
// at which an earlier pair parted, and starts again if that was too far. Close the pair that it returns.
func Catch(earlier uint64, start func(skipTo uint64) (Pair, error)) (Pair, uint64, error) {
	for skipTo := Before(earlier); ; skipTo = Before(skipTo / 2) {
		p, err := start(skipTo)
		var line uint64
		if err == nil {
			line, err = p.StepApart(skipTo, math.MaxUint64)
		}
		if err == nil {
			return p, line, nil
		}
		p.Close()
		if err != errSkippedTooFar {
			return Pair{}, line, err
		}
	}
}
