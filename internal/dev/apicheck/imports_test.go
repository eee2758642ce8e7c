package apicheck_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers are the rows of the table in docs/architecture.md, from the top. A
// package is in the first that matches, and may import nothing above its own.
var layers = []string{
	`^/internal/dev/`,
	`^/(cmd|examples)/|^$`,
	`^/internal/cli/\w+cmd`,
	`^/internal/cli`,
	`^/internal/tool/`,
	`^/(replay|detcheck|blackbox|vet)`,
	`^/sim$`,
	`^/internal/compare/`,
	`^/internal/history/`,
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
		"/examples/hello": `/internal/tool/(games|matrix|parsefuzz|gobuild|combined)|detcheck|/internal/dev|golang.org/x/tools|^testing$`,
		"/sim":            `^os/exec$|/ff/`,
		"/replay":         `^os/exec$|/ff/|detcheck`,
		"/blackbox":       `^os/exec$|/ff/|detcheck`,
		"/detcheck":       `/ff/|laige/(sim|replay)$|/state/track`,

		// Reading a file needs neither a game nor the unsafe code that tracks one.
		"/internal/compare/boxcheck": `laige/sim$|/state/track`,
	} {
		for _, dep := range goList(t, "{{.ImportPath}}", "-deps", module+pkg) {
			if regexp.MustCompile(banned).MatchString(dep[0]) {
				t.Errorf("%s depends on %s", pkg, dep[0])
			}
		}
	}
	for _, pkg := range []string{"/sim/fpx", "/sim/f32", "/sim/prng"} {
		// They are the package itself, and the helper for JSON.
		if deps := goList(t, "{{if not .Standard}}{{.ImportPath}}{{end}}", "-deps", module+pkg); len(deps) != 2 {
			t.Errorf("%s needs more than the standard library: %v", pkg, deps)
		}
	}
}

func TestLibrariesNameNoFlags(t *testing.T) {
	flagName := regexp.MustCompile(`(^|[ (])--[a-z]`)
	for _, row := range goList(t, `{{.ImportPath}}|{{.Dir}}|{{join .GoFiles "|"}}`, module+"/...") {
		if layerOf(row[0]) < layerOf(module+"/replay") {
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
