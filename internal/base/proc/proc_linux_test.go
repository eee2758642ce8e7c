package proc

import (
	"io"
	"runtime"
	"testing"
	"time"
)

// Go ends the thread of a goroutine that exits while it is locked.
func TestAChildOutlivesTheThreadThatAskedForIt(t *testing.T) {
	started := make(chan *Process)
	for range 8 {
		go func() {
			runtime.LockOSThread()
			p, _ := Start(t.Context(), Command{Argv: []string{"sh", "-c", "sleep 0.2; echo alive"}, Silence: time.Minute})
			started <- p
		}()
	}
	for range 8 {
		p := <-started
		defer p.Close()
		if out, err := io.ReadAll(p); string(out) != "alive\n" || err != nil {
			t.Errorf("got %q and %v", out, err)
		}
	}
}
