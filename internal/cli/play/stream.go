package play

import (
	"fmt"
	"io"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/sim"
)

// HashOutput returns stdout for the hash stream of a game, which also gives a
// checker the checksums if it has asked for them. The function world returns
// the world that is being played. Close the result.
func HashOutput(t *cli.Tool, world func() *sim.World) io.WriteCloser {
	return &hashOutput{Writer: t.Stdout.Stream(), world: world}
}

// A hashOutput waits for the first line to look at the world, because a log or a save decides its tick and its edition.
type hashOutput struct {
	io.Writer
	world    func() *sim.World
	hasBegun bool

	// checksums is nil unless the hashes need them.
	checksums *hashstream.ChecksumWriter
}

func (o *hashOutput) Write(line []byte) (int, error) {
	if !o.hasBegun {
		o.begin(o.world())
	}
	return o.Writer.Write(line)
}

func (o *hashOutput) begin(w *sim.World) {
	o.hasBegun = true
	hashstream.WriteStart(w.Tick())
	// In edition 2 the hashes are the checksums. Without determinism the
	// generators must not count, and the checksum covers them.
	if engine.Of(w).Schema().Edition() == ecs.Original && !w.Config().Nondeterministic {
		o.checksums = hashstream.NewChecksumWriter(o.Writer, w.Checksum)
		o.Writer = o.checksums
	}
}

func (o *hashOutput) Close() error {
	if o.checksums == nil {
		return nil
	}
	return o.checksums.Close()
}

// SayEnd writes the line with which the C++ engine's samples end, and which its
// tests look for. Under our own checker a run that went well says nothing.
func SayEnd(t *cli.Tool, mode string, ticks uint64, status string) {
	if status != "ok" || !hashstream.AreChecksumsWanted() {
		fmt.Fprintf(t.Stderr, "%s %s ticks=%d status=%s\n", text.Printable(t.Name), mode, ticks, status)
	}
}
