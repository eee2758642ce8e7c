package drive

import (
	"fmt"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/compare/step"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
)

// Stream asks a process for all its states. The source ends with an error after so many ticks.
func (p *Process) Stream(maxTicks uint64) (source.Source, error) {
	if err := p.Send(step.Stream); err != nil {
		return nil, err
	}
	states, err := step.ReadStream(p.lines)
	if err != nil {
		return nil, err
	}
	return &bounded{Source: states, maxTicks: maxTicks, ticks: 1}, nil
}

type bounded struct {
	source.Source
	maxTicks, ticks uint64
}

func (b *bounded) Next() (*journal.Tick, error) {
	tick, err := b.Source.Next()
	if b.ticks++; err == nil && b.ticks > b.maxTicks {
		err = errUnbounded(b.maxTicks)
	}
	return tick, err
}

func errUnbounded(maxTicks uint64) error {
	return fmt.Errorf("unbounded stream, over %d ticks; bound the scenario or %w", maxTicks, fault.RaiseMaxTicks)
}
