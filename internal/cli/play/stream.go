package play

import (
	"fmt"
	"io"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/history/checksums"
	"github.com/laige-go/laige/sim"
)

// HashOutput returns stdout for the hash stream of a game, which also gives a
// checker the checksums if it has asked for them. The function world returns
// the world that is being played. Close the result.
func HashOutput(t *cli.Tool, game sim.Game, world func() *sim.World) io.WriteCloser {
	out := &startTeller{Writer: t.Stdout.Stream(), world: world}
	// In edition 2 the hashes are the checksums. Without determinism the
	// generators must not count, and the checksum covers them.
	if game.Edition != 0 || game.Config.Nondeterministic {
		return nopCloser{out}
	}
	return checksums.NewWriter(out, func() uint64 { return world().Checksum() })
}

// A startTeller tells the checker which tick the first line is of.
type startTeller struct {
	io.Writer
	world func() *sim.World
}

func (s *startTeller) Write(line []byte) (int, error) {
	if s.world != nil {
		checksums.WriteStart(s.world().Tick())
		s.world = nil
	}
	return s.Writer.Write(line)
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

// SayEnd writes the line with which the C++ engine's samples end, and which its
// tests look for. Under our own checker a run that went well says nothing.
func SayEnd(t *cli.Tool, mode string, ticks uint64, status string) {
	if status != "ok" || !checksums.Requested() {
		fmt.Fprintf(t.Stderr, "%s %s ticks=%d status=%s\n", text.Printable(t.Name), mode, ticks, status)
	}
}
