package drive

import (
	"github.com/laige-go/laige/internal/compare/step"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
)

// Stream asks a process for all its states. The source ends with an error at the limit.
func (p *Process) Stream(limit *Limit) (source.Source, error) {
	if err := p.Send(step.Stream); err != nil {
		return nil, err
	}
	states, err := step.ReadStream(p.lines)
	if err != nil {
		return nil, err
	}
	return &bounded{Source: states, limit: limit, lines: 1}, nil
}

type bounded struct {
	source.Source
	limit *Limit
	lines uint64
}

func (b *bounded) Next() (*journal.Tick, error) {
	tick, err := b.Source.Next()
	if err != nil {
		return tick, err
	}
	b.lines++
	return tick, b.limit.Check(b.lines)
}
