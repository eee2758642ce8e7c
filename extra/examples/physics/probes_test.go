//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/dev/probetest"
)

// Box2D's own test holds a long simulation to the output of the C++ library.
func TestBox2DPassesItsTestsWithProbes(t *testing.T) {
	const module = "github.com/ByteArena/box2d"
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		t.Fatal(err)
	}
	// The go command overlays no file in the module cache.
	dir := filepath.Join(t.TempDir(), "box2d")
	if err := os.CopyFS(dir, os.DirFS(strings.TrimSpace(string(out)))); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"mod init " + module, "mod tidy"} {
		cmd := exec.Command("go", strings.Fields(command)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", command, err, out)
		}
	}
	probetest.Run(t, dir, filepath.Join(dir, "probe"), module+"/probe", ".")
}
