package triage

import (
	"context"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/protocol"
)

// Drive checks one box against a program, or by itself if that is nil. Several calls may run at once.
func Drive(ctx context.Context, program *protocol.Program, path string) Outcome {
	box, err := boxfile.Open(path, 0)
	if err != nil {
		return Outcome{Reason: Damaged, Why: fault.Detail(err)}
	}
	defer box.Close()
	opts := boxcheck.Options{Limit: 1, Progress: func(_, _ uint64) {}}
	if program == nil {
		result, err := boxcheck.Alone(box, opts)
		return outcomeOf(box, result, err)
	}
	quiet := program.ForBox(box)
	quiet.Stderr = nil
	result, err := boxcheck.Check(box, quiet.Repeatedly(ctx), opts)
	return outcomeOf(box, result, err)
}
