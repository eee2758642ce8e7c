// Package apicheck_test guards what every later release must keep.
package apicheck_test

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite api.txt")

const module, listing = "github.com/laige-go/laige", "../../../api.txt"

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
		if name := filepath.Base(path); name != ".." && name[0] == '.' && entry.IsDir() {
			return fs.SkipDir
		} else if strings.HasSuffix(name, ".go") {
			os.Stat(path)
		}
		return nil
	})
}

func TestExportedAPIIsAsListed(t *testing.T) {
	exports, public := map[string]string{}, []string{}
	for _, row := range goList(t, "{{.ImportPath}}|{{.Name}}|{{.Export}}", "-export", "-deps", module+"/...") {
		exports[row[0]] = row[2]
		if strings.HasPrefix(row[0], module) && !strings.Contains(row[0], "/internal/") && row[1] != "main" {
			public = append(public, row[0])
		}
	}
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	var got []string
	for _, path := range slices.Sorted(slices.Values(public)) {
		pkg, err := imports.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range describe(pkg) {
			got = append(got, pkg.Name()+": "+line+"\n")
		}
	}
	if *update {
		os.WriteFile(listing, []byte(strings.Join(got, "")), 0o666)
	}
	listed, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	want := slices.Collect(strings.Lines(string(listed)))
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("removed or changed, which breaks users: %s", line)
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("new; to promise it for good, run make api: %s", line)
		}
	}
}

// describe lists a package's exported names, fields and methods.
func describe(pkg *types.Package) (lines []string) {
	short := func(other *types.Package) string {
		if other == pkg {
			return ""
		}
		return other.Name()
	}
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			lines = append(lines, types.ObjectString(object, short)+" = "+object.Val().ExactString())
		case *types.TypeName:
			heading := "type " + types.TypeString(object.Type(), short)
			if fields, ok := object.Type().Underlying().(*types.Struct); !ok {
				lines = append(lines, heading+" "+types.TypeString(object.Type().Underlying(), short))
			} else {
				lines = append(lines, fmt.Sprintf("%s struct, comparable=%t", heading, types.Comparable(object.Type())))
				for field := range fields.Fields() {
					if field.Exported() {
						lines = append(lines, "field "+name+"."+field.Name()+" "+types.TypeString(field.Type(), short))
					}
				}
			}
			for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
				if method.Obj().Exported() {
					lines = append(lines, types.ObjectString(method.Obj(), short))
				}
			}
		default:
			lines = append(lines, types.ObjectString(object, short))
		}
	}
	return lines
}

func TestImportsPointOneWay(t *testing.T) {
	tools := []string{"flag", module + "/internal/cli"}
	for pkg, banned := range map[string][]string{
		"/sim":      append(tools, "os/exec", module+"/replay", module+"/detcheck"),
		"/replay":   append(tools, "os/exec", module+"/detcheck"),
		"/detcheck": append(tools, module+"/replay"),
	} {
		for _, dep := range goList(t, "{{.ImportPath}}", "-deps", module+pkg) {
			if slices.Contains(banned, dep[0]) {
				t.Errorf("%s depends on %s", pkg, dep[0])
			}
		}
	}
	for _, pkg := range []string{"/sim/fpx", "/sim/f32", "/sim/prng"} {
		if deps := goList(t, "{{if not .Standard}}{{.ImportPath}}{{end}}", "-deps", module+pkg); len(deps) != 1 {
			t.Errorf("%s needs more than the standard library: %v", pkg, deps)
		}
	}
}
