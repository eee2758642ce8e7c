//go:build unix

// Package release_test builds the released commit, and holds today's tools and
// library to it. Run it with make release.
package release_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/laige-go/laige/internal/dev/scripttest"
)

// released is the commit whose programs and files must keep working.
const released = "988646f"

var build = flag.Bool("build", false, "build the released commit, and run the scripts")

func TestMain(m *testing.M) { scripttest.Main(m, map[string]func(){}) }

// The scripts find the released programs in $OLD, and in $NEW the released
// examples, compiled against today's library.
func TestRelease(t *testing.T) {
	if !*build {
		t.Skip("run make release")
	}
	if exec.Command("git", "cat-file", "-e", released+"^{commit}").Run() != nil {
		t.Skipf("SKIPPED: this checkout lacks commit %s; fetch the whole history", released)
	}
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	work := t.TempDir()
	cmd := exec.Command("sh", "-ec", `
		mkdir old user
		git -C "$ROOT" archive "$COMMIT" | tar -x -C old
		go build -C old -o ../old-bin/ ./cmd/... ./examples/...
		cp -R old/examples/hello old/examples/hello-fp32 old/examples/desync "$ROOT/go.sum" user
		cd user
		rm */*_test.go
		go mod init user
		go mod edit -require github.com/laige-go/laige@v0.0.0 -replace "github.com/laige-go/laige=$ROOT"
		go build -mod=mod -o ../new-bin/ ./...`)
	cmd.Dir = work
	cmd.Env = append(os.Environ(), "ROOT="+root, "COMMIT="+released, "GOFLAGS=-trimpath -buildvcs=false", "GOSUMDB=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	scripttest.Run(t, "testdata", "OLD="+filepath.Join(work, "old-bin"), "NEW="+filepath.Join(work, "new-bin"))
}
