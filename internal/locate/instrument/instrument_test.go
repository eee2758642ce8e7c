//go:build linux

package instrument_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/laige-go/laige/internal/dev/probetest"
	"github.com/laige-go/laige/internal/locate/instrument"
)

func TestProbesSurviveTheTraps(t *testing.T) {
	t.Parallel()
	dir, _ := filepath.Abs("testdata/probe")
	probetest.Run(t, ".", dir, "github.com/laige-go/laige/internal/locate/instrument/testdata/probe", "./testdata/traps")
	// What the test expects must be so without probes too.
	if out, err := exec.Command("go", "test", "-vet=off", "./testdata/traps").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestTheStandardLibraryPassesItsTestsWithProbes(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "env", "GOROOT", "GOMODCACHE").Output()
	root, cache, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	if err != nil || strings.HasPrefix(root, cache) {
		t.Skip("the go command overlays no file of a toolchain that it has downloaded")
	}
	probetest.Run(t, ".", filepath.Join(root, "src", "laigeprobe"), "laigeprobe",
		"container/heap", "container/list", "encoding/csv", "go/scanner", "text/tabwriter", "text/template/parse", "testing/iotest")
}

// Another goroutine may be writing to the map, and a read would then be fatal.
func TestNoProbeReadsAMapThatTheProgramMayNot(t *testing.T) {
	const source = "package p\nfunc f(m map[int]int, busy bool) { if busy || m[1] > 0 {}; if m[2] > 0 {} }"
	pkg := &packages.Package{Fset: token.NewFileSet(), TypesInfo: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	file, err := parser.ParseFile(pkg.Fset, "p.go", source, 0)
	if err == nil {
		_, err = new(types.Config).Check("p", pkg.Fset, []*ast.File{file}, pkg.TypesInfo)
	}
	if err != nil {
		t.Fatal(err)
	}
	probed := string(new(instrument.Table).Rewrite(pkg, file, []byte(source), instrument.Options{Probed: func(string) bool { return false }}))
	if strings.Count(probed, "m[1]") != 1 || strings.Count(probed, "m[2]") != 2 {
		t.Errorf("got %s", probed)
	}
}
