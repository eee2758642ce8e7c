package matrix

import (
	"bytes"
	"context"
	_ "embed"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/text"
)

//go:embed heap/falling.c
var fallingHeap []byte

// withFallingHeap returns the native program, on a heap that hands out falling addresses.
func (c *Compilers) withFallingHeap(ctx context.Context) (program, error) {
	if runtime.GOOS != "linux" {
		return program{}, skip("needs Linux")
	}
	library := filepath.Join(c.Dir, "falling.so")
	compile := exec.CommandContext(ctx, "cc", "-O2", "-shared", "-fPIC", "-o", library, "-x", "c", "-")
	compile.Stdin = bytes.NewReader(fallingHeap)
	if output, err := compile.CombinedOutput(); err != nil {
		return program{}, skip("cc cannot build the heap: %v: %s", err, text.LastLine(string(output)))
	}
	p := c.native
	p.Scenario.Launcher = []string{"env", "LD_PRELOAD=" + library}
	p.facts = c.factsOf(ctx, p.Scenario)
	if p.facts != nil && p.facts.Get(platform.HeapFalls) != "true" {
		return p, skip("this program's malloc cannot be replaced; link it dynamically, and without an allocator of its own")
	}
	return p, nil
}
