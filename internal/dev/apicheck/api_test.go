// Package apicheck_test guards what every later release must keep, and the
// direction of imports.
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
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add what is new to api.txt")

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
	for _, name := range headerNames(t) {
		got = append(got, "laige.h: "+name+"\n")
	}
	listed, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	accept := func() {
		if err := os.WriteFile(listing, []byte(strings.Join(got, "")), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, problem := range reconcile(slices.Collect(strings.Lines(string(listed))), got, *update, accept) {
		t.Error(problem)
	}
}

// headerNames returns the public names of laige.h. The private ones end in an underscore.
func headerNames(t *testing.T) []string {
	header, err := os.ReadFile("../../../include/laige.h")
	if err != nil {
		t.Fatal(err)
	}
	names := regexp.MustCompile(`\b(laige|LAIGE)_\w*[[:alnum:]]\b`).FindAllString(string(header), -1)
	slices.Sort(names)
	return slices.Compact(names)
}

// reconcile lists how the API differs from its listing. In an update it calls
// accept instead, provided that nothing is lost.
func reconcile(listed, got []string, update bool, accept func()) (problems []string) {
	for _, line := range listed {
		if !slices.Contains(got, line) {
			problems = append(problems, "removed or changed, which breaks users: "+line)
		}
	}
	if update && len(problems) == 0 {
		accept()
		return nil
	}
	for _, line := range got {
		if !slices.Contains(listed, line) {
			problems = append(problems, "new; to promise it for good, run make api: "+line)
		}
	}
	return problems
}

func TestAnUpdateOnlyAdds(t *testing.T) {
	for _, c := range []struct {
		got      []string
		accepted bool
	}{{[]string{"old", "new"}, true}, {[]string{"new"}, false}} {
		accepted := false
		problems := reconcile([]string{"old"}, c.got, true, func() { accepted = true })
		if accepted != c.accepted || (len(problems) == 0) != c.accepted {
			t.Errorf("%v: accepted=%t with %v", c.got, accepted, problems)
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
