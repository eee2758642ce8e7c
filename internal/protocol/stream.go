package protocol

import (
	"bytes"
	"io"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
)

// stream answers [Stream].
func (s *server) stream() error {
	s.journal.WholeTicks = true
	writeJournal(s.out, journal.At(s.journal.State()))
	var record []byte
	for {
		if err := s.out.Flush(); err != nil {
			return err
		}
		err := s.advance()
		if err == io.EOF {
			s.out.WriteString(End + "\n")
			return s.out.Flush()
		}
		if err != nil {
			return err
		}
		record = s.journal.Latest().AppendRecord(record[:0])
		WriteBase64(s.out, record)
	}
}

// ReadStream returns the answer to [Stream] as a source. Its ticks are whole ones.
func ReadStream(lines *text.Lines) (source.Source, error) {
	first, _, err := ReadJournal(lines)
	if err != nil {
		return nil, err
	}
	var record bytes.Buffer
	return source.OfTicks(first.State, func(number uint64) (*journal.Tick, error) {
		record.Reset()
		switch err := readBase64(&record, lines); {
		case err == ErrNoDump && record.Len() == 0:
			// The game has called exit with code 0, which also ends a plain run.
			return nil, io.EOF
		case err != nil:
			return nil, err
		}
		tick, ok := journal.ParseRecord(number, record.Bytes())
		if !ok || !tick.Ran || !tick.IsWellFormed(first.State.Schema) {
			return nil, fault.Malformed.Errorf("line %d: the record of tick %d is damaged", lines.Count, number)
		}
		return &tick, nil
	}), nil
}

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
