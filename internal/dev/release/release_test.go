//go:build unix

// Package release_test builds each released commit, and holds today's tools and
// library to it. Run it with make release.
package release_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/dev/scripttest"
)

// releases are the commits whose programs and files must keep working, oldest first.
var releases = []struct {
	commit string

	// programs are compiled against the release and against today's library.
	// Each is a folder of the release, or one of testdata.
	programs []string
}{
	{"988646f", []string{"old/examples/hello", "old/examples/hello-fp32", "old/examples/desync"}},
	{"e947f71", []string{"old/examples/hello", "old/examples/hello-fp32", "old/examples/desync", "old/examples/netplay", "testdata/camp"}},
}

// buildScript leaves the release's tools and programs in old-bin, and the same
// programs, compiled against today's library and header, in new-bin.
const buildScript = `
	mkdir old user
	ln -s "$ROOT/internal/dev/release/testdata" testdata
	git -C "$ROOT" archive "$COMMIT" | tar -x -C old
	go build -C old -o ../old-bin/ ./cmd/...
	cp -R $PROGRAMS "$ROOT/go.sum" user
	cd user
	rm */*_test.go
	go mod init user
	go mod edit -require github.com/laige-go/laige@v0.0.0 -replace github.com/laige-go/laige=../old
	go build -mod=mod -o ../old-bin/ ./...
	go mod edit -replace "github.com/laige-go/laige=$ROOT"
	go build -mod=mod -o ../new-bin/ ./...
	cd ..
	if [ -f old/include/laige.h ]; then
		cc -std=c99 -pedantic -Wall -Werror -I old/include -o old-bin/scenario old/examples/c/scenario.c
		cc -std=c99 -pedantic -Wall -Werror -I "$ROOT/include" -o new-bin/scenario old/examples/c/scenario.c
	fi`

var build = flag.Bool("build", false, "build the released commits, and run the scripts")

func TestMain(m *testing.M) { scripttest.Main(m, map[string]func(){}) }

// The scripts of a release are in the folder of testdata that has its name. They
// run against every later release too, and find its programs in $OLD and $NEW.
func TestRelease(t *testing.T) {
	if !*build {
		t.Skip("run make release")
	}
	for i, release := range releases {
		t.Run(release.commit, func(t *testing.T) {
			work := buildRelease(t, release.commit, release.programs)
			for _, scripts := range releases[:i+1] {
				scripttest.Run(t, filepath.Join("testdata", scripts.commit), "OLD="+filepath.Join(work, "old-bin"), "NEW="+filepath.Join(work, "new-bin"))
			}
		})
	}
}

// buildRelease returns the folder in which it has run the build script.
func buildRelease(t *testing.T, commit string, programs []string) string {
	if exec.Command("git", "cat-file", "-e", commit+"^{commit}").Run() != nil {
		t.Skipf("SKIPPED: this checkout lacks commit %s; fetch the whole history", commit)
	}
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-ec", buildScript)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "ROOT="+root, "COMMIT="+commit, "PROGRAMS="+strings.Join(programs, " "), "GOFLAGS=-trimpath -buildvcs=false", "GOSUMDB=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return cmd.Dir
}
