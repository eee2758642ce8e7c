package protocol

import (
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
)

// Stream asks a process for all its states. The source ends with an error at the program's bound.
func (p *Process) Stream() (source.Source, error) {
	if err := p.Send(Stream); err != nil {
		return nil, err
	}
	states, err := ReadStream(p.lines)
	if err != nil {
		return nil, err
	}
	return &bounded{states, p}, nil
}

type bounded struct {
	source.Source
	process *Process
}

func (b *bounded) Next() (*journal.Tick, error) {
	if progress := b.process.program.Progress; progress != nil {
		progress(b.process.line)
	}
	tick, err := b.Source.Next()
	return tick, b.process.count(err)
}
