package doccheck_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers are the rows of the table in docs/contributing.md, from the top. A
// package is in the first that matches, and may import nothing above its own.
var layers = []string{
	`^/internal/dev/|^/c$`,
	`^/(cmd|examples)/|^$`,
	`^/internal/cli/\w+cmd`,
	`^/internal/cli`,
	`^/internal/(check/(audit|fuzz|parsefuzz|matrix|triage)|locate|page|games|history/logfile)`,
	`^/(replay|detcheck|blackbox|vet)`,
	`^/sim$`,
	`^/internal/check/`,
	`^/internal/protocol`,
	`^/internal/(diff|advice)`,
	`^/internal/history/`,
	`^/internal/track`,
	`^/internal/state/`,
	`^/explain`,
	`^/internal/base/`,
	`^/sim/`,
}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(pattern string) bool {
		return regexp.MustCompile(pattern).MatchString(strings.TrimPrefix(pkg, module))
	})
}

func TestImportsPointDown(t *testing.T) {
	for _, row := range goList(t, `{{.ImportPath}}|{{join .Imports "|"}}`, module+"/...") {
		pkg := row[0]
		if layerOf(pkg) < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, imported := range row[1:] {
			if strings.HasPrefix(imported, module) && layerOf(imported) < layerOf(pkg) {
				t.Errorf("%s imports %s, which is above it", pkg, imported)
			}
		}
	}
}

func TestProgramsLinkOnlyWhatTheyRun(t *testing.T) {
	for pkg, banned := range map[string]string{
		"/examples/hello": `/internal/(games|check/matrix|check/parsefuzz|base/gobuild|locate)|detcheck|/internal/dev|golang.org/x/tools|^testing$`,
		"/sim":            `^os/exec$|/ff/`,
		"/replay":         `^os/exec$|/ff/|detcheck`,
		"/blackbox":       `^os/exec$|/ff/|detcheck`,
		"/detcheck":       `/ff/|laige/(sim|replay)$|/internal/track`,

		// Reading a file needs neither a game nor the unsafe code that tracks one.
		"/internal/check/boxcheck": `laige/sim$|/internal/track`,
	} {
		for _, dep := range goList(t, "{{.ImportPath}}", "-deps", module+pkg) {
			if regexp.MustCompile(banned).MatchString(dep[0]) {
				t.Errorf("%s depends on %s", pkg, dep[0])
			}
		}
	}
	for _, pkg := range []string{"/sim/fpx", "/sim/f32", "/sim/prng"} {
		deps := goList(t, "{{if not .Standard}}{{.ImportPath}}{{end}}", "-deps", module+pkg)
		if slices.ContainsFunc(deps, func(dep []string) bool {
			return dep[0] != module+pkg && !strings.HasPrefix(dep[0], module+"/sim/internal/")
		}) {
			t.Errorf("%s needs more than the standard library: %v", pkg, deps)
		}
	}
}

func TestLibrariesNameNoFlags(t *testing.T) {
	flagName := regexp.MustCompile(`(^|[ (])--[a-z]`)
	for _, row := range goList(t, `{{.ImportPath}}|{{.Dir}}|{{join .GoFiles "|"}}`, module+"/...") {
		// The flags in package gobuild are Git's.
		if layerOf(row[0]) < layerOf(module+"/replay") || strings.HasSuffix(row[0], "/gobuild") {
			continue
		}
		for _, name := range row[2:] {
			for _, literal := range stringsIn(t, filepath.Join(row[1], name)) {
				if flagName.MatchString(literal) {
					t.Errorf("%s/%s names a flag; use a fault.Remedy: %q", row[0], name, literal)
				}
			}
		}
	}
}

func TestMixedConditionsHaveBrackets(t *testing.T) {
	for _, row := range goList(t, `{{.Dir}}|{{join .GoFiles "|"}}`, module+"/...") {
		for _, name := range row[1:] {
			files := token.NewFileSet()
			file, err := parser.ParseFile(files, filepath.Join(row[0], name), nil, 0)
			if name == "" || err != nil {
				continue
			}
			for node := range ast.Preorder(file) {
				if or, ok := node.(*ast.BinaryExpr); ok && or.Op == token.LOR && (isAnd(or.X) || isAnd(or.Y)) {
					t.Errorf("%v mixes && and ||; add brackets, or name a part", files.Position(or.OpPos))
				}
			}
		}
	}
}

func isAnd(e ast.Expr) bool {
	and, ok := e.(*ast.BinaryExpr)
	return ok && and.Op == token.LAND
}

// stringsIn lists the string literals of a Go file.
func stringsIn(t *testing.T, path string) (literals []string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value)
			literals = append(literals, text)
		}
	}
	return literals
}

const module = "github.com/laige-go/laige"

// goList returns a line of fields for each package.
func goList(t *testing.T, format string, args ...string) (rows [][]string) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs the go tool")
	}
	dependOnSources()
	out, err := exec.Command("go", append([]string{"list", "-f", format}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		rows = append(rows, strings.Split(strings.TrimSpace(line), "|"))
	}
	return rows
}

// dependOnSources looks at each source file. The test cache cannot see what
// go list reads, and would otherwise repeat an old pass.
func dependOnSources() {
	filepath.WalkDir("../../..", func(path string, entry fs.DirEntry, _ error) error {
		name := filepath.Base(path)
		if name != ".." && name[0] == '.' && entry.IsDir() {
			return fs.SkipDir
		}
		if strings.HasSuffix(name, ".go") {
			os.Stat(path)
		}
		return nil
	})
}
