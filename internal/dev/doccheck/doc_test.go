//go:build unix

// Package doccheck_test runs the manual. Each page gets its own copy of the
// checkout, with the programs built and in PATH, and its blocks run in order:
//
//   - console: each "$ " line runs in sh. It must exit with 0, or as a trailing
//     "# exit N" says, and print the lines under it, stdout and stderr together.
//     There "..." is any lines, and "…" any text. In a "console varies" block,
//     the numbers and the list of fields may differ.
//   - go, starting with "// NAME.go": the file is written.
//   - diff, starting with "--- PATH": the "-" line is replaced with the "+" line.
//
// Other blocks and the prose are checked for flags, make targets and links.
package doccheck_test

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const root = "../../.."

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func pages() []string { return append(must(filepath.Glob(root+"/docs/*.md")), root+"/README.md") }

// A shell runs one page.
type shell struct {
	*testing.T
	dir, bin string
}

// newShell copies the sources, and builds them or links the programs in bin.
func newShell(t *testing.T, bin string) *shell {
	s := &shell{t, filepath.Join(t.TempDir(), "laige"), bin}
	must(0, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		name := must(filepath.Rel(root, path))
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			return os.WriteFile(filepath.Join(s.dir, name), must(os.ReadFile(path)), 0o666)
		case name == "bin" || name == "dist" || len(name) > 1 && name[0] == '.':
			return fs.SkipDir
		}
		return os.MkdirAll(filepath.Join(s.dir, name), 0o777)
	}))
	if s.bin = filepath.Join(s.dir, "bin"); bin == "" {
		s.run("make -s build", "", false)
	} else {
		s.run("mkdir bin && ln '"+bin+"'/* bin", "", false)
	}
	return s
}

func (s *shell) output(command string) (string, int) {
	cmd := exec.Command("sh", "-c", command)
	// -trimpath lets the copies share the build cache, and GOSUMDB=off lets
	// the tutorial's module do without the network.
	cmd.Env = append(os.Environ(), "PATH="+s.bin+":"+os.Getenv("PATH"), "MAKEFLAGS=", "MAKELEVEL=", "GOFLAGS=-trimpath -buildvcs=false", "GOSUMDB=off")
	cmd.Dir = s.dir
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

var (
	fence   = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	varying = regexp.MustCompile(`(?m)^(?:(field )\S+ a=\S+ b=\S+\n)+|\b[0-9a-f]{16}\b|[0-9]+`)
)

func (s *shell) run(command, want string, varies bool) {
	if dir, ok := strings.CutPrefix(command, "cd "); ok {
		s.dir = filepath.Join(s.dir, dir)
		return
	}
	_, wantCode, _ := strings.Cut(command, "# exit ")
	got, code := s.output(command)
	if varies {
		got, want = varying.ReplaceAllString(got, "$1"), varying.ReplaceAllString(want, "$1")
	}
	pattern := strings.NewReplacer(`\.\.\.`+"\n", `(?:.*\n)*`, "…", ".*").Replace(regexp.QuoteMeta(want))
	if strconv.Itoa(code) != cmp.Or(wantCode, "0") || !regexp.MustCompile(`\A`+pattern+`\z`).MatchString(got) {
		s.Fatalf("$ %s\nexited with %d and printed\n%s\nbut the manual has\n%s", command, code, got, want)
	}
}

func (s *shell) play(page string) {
	for _, block := range fence.FindAllStringSubmatch(page, -1) {
		kind, body := block[1], block[2]
		first, rest, _ := strings.Cut(body, "\n")
		switch {
		case strings.HasPrefix(kind, "console"):
			for _, step := range strings.Split("\n"+strings.TrimSuffix(body, "\n"), "\n$ ")[1:] {
				command, want, _ := strings.Cut(step+"\n", "\n")
				s.run(command, want, kind == "console varies")
			}
		case kind == "go" && strings.HasSuffix(first, ".go"):
			must(0, os.WriteFile(filepath.Join(s.dir, strings.TrimPrefix(first, "// ")), []byte(rest), 0o666))
		case kind == "diff":
			path := filepath.Join(s.dir, strings.TrimPrefix(first, "--- "))
			old, changed, _ := strings.Cut(strings.TrimPrefix(rest, "-"), "\n+")
			if !strings.Contains(read(path), old+"\n") {
				s.Fatalf("%s has no line %q", path, old)
			}
			must(0, os.WriteFile(path, []byte(strings.Replace(read(path), old+"\n", changed, 1)), 0o666))
		}
	}
}

func TestManual(t *testing.T) {
	for _, need := range []string{"go", "make", "sh"} {
		if _, err := exec.LookPath(need); err != nil || testing.Short() {
			t.Skip("builds the tools, and needs", need)
		}
	}
	built := newShell(t, "")
	built.run("make -s demo", "...\nreplay_diff result=divergent\n...\n", false)
	help, _ := built.output("for tool in laige-run laige-replay laige-detcheck laige-fuzz hello; do $tool --help; done")

	var manual string
	for _, path := range pages() {
		page := read(path)
		manual += page
		t.Run(filepath.Base(path), func(t *testing.T) {
			checkMentions(t, path, help)
			if _, err := exec.LookPath("cc"); err != nil && strings.Contains(page, "$ cc ") {
				t.Skip("needs a C compiler")
			}
			if strings.Contains(page, "```console") {
				newShell(t, built.bin).play(page)
			}
		})
	}
	for _, flag := range flags.FindAllString(help, -1) {
		if !strings.Contains(manual, flag) {
			t.Errorf("the manual never mentions %s", flag)
		}
	}
}

var (
	flags   = regexp.MustCompile(`--[a-z][a-z-]*\b`)
	targets = regexp.MustCompile("(?m)(?:^|`)make ([a-z]+)")
	links   = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
)

func checkMentions(t *testing.T, path, help string) {
	page := read(path)
	for _, flag := range flags.FindAllString(page, -1) {
		foreign := flag == "--flag" || flag == "--bug" || flag == "--compare-combined" || flag == "--help"
		if !foreign && !regexp.MustCompile(flag+`[^a-z-]`).MatchString(help) {
			t.Errorf("no tool has %s", flag)
		}
	}
	for _, target := range targets.FindAllStringSubmatch(page, -1) {
		if !strings.Contains(read(root+"/Makefile"), "\n"+target[1]+":") {
			t.Errorf("there is no make %s", target[1])
		}
	}
	for _, link := range links.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
		linked, err := os.ReadFile(filepath.Join(filepath.Dir(path), link[1]))
		headings := strings.ReplaceAll(strings.ToLower(string(linked)), " ", "-")
		if err != nil || link[2] != "" && !strings.Contains(headings, "#-"+link[2]+"\n") {
			t.Errorf("the link to %s#%s is broken", link[1], link[2])
		}
	}
}
