//go:build unix

// Package doccheck_test runs the manual. Each page gets its own copy of the
// checkout, with the programs built and in PATH, and its blocks run in order:
//
//   - console: each "$ " line runs in sh. It must exit with 0, or as a trailing
//     "# exit N" says, and print the lines under it, stdout and stderr together.
//     There "..." is any lines, and "…" any text.
//   - any other that starts with a comment which is a file's path: the file is written.
//   - diff, starting with "--- PATH": the "-" line is replaced with the "+" line.
//
// A block of commands that is not run is an error. Other blocks and the prose are checked for flags, make targets and links.
package doccheck_test

import (
	"cmp"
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
	// dir is the working directory, and bin holds the programs.
	dir, bin string
}

// newShell copies the sources. It links the programs in prebuilt into the copy,
// or builds them if prebuilt is empty.
func newShell(t *testing.T, prebuilt string) *shell {
	dir := filepath.Join(t.TempDir(), "laige")
	s := &shell{T: t, dir: dir, bin: filepath.Join(dir, "bin")}
	must(0, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		name := must(filepath.Rel(root, path))
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			return os.WriteFile(filepath.Join(s.dir, name), must(os.ReadFile(path)), 0o666)
		case name == "bin" || name == "dist" || entry.Name() == "node_modules" || (len(name) > 1 && name[0] == '.'):
			return fs.SkipDir
		}
		return os.MkdirAll(filepath.Join(s.dir, name), 0o777)
	}))
	if prebuilt == "" {
		s.expect("make -s build", "")
	} else {
		s.expect("mkdir bin && ln '"+prebuilt+"'/* bin", "")
	}
	return s
}

// output runs a command, and returns all that it printed and its exit code.
func (s *shell) output(command string) (string, int) {
	cmd := exec.Command("sh", "-c", command)
	cmd.Env = append(os.Environ(),
		"PATH="+s.bin+":"+os.Getenv("PATH"),
		// The manual's make must not act as a child of the make that runs the tests.
		"MAKEFLAGS=", "MAKELEVEL=",
		// With -trimpath, the copies share the build cache.
		"GOFLAGS=-trimpath -buildvcs=false",
		// This lets the tutorial's module do without the network.
		"GOSUMDB=off",
	)
	cmd.Dir = s.dir
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

var (
	// fence matches a fenced block, and captures its kind and its body.
	fence       = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	fileComment = regexp.MustCompile(`^(?://|#) (\S+\.\w+)$`)
)

// expect runs a command, and ends the test unless it exits and prints as the
// manual says.
func (s *shell) expect(command, want string) {
	// Each command gets a new sh, which would forget a change of directory.
	if dir, ok := strings.CutPrefix(command, "cd "); ok {
		s.dir = filepath.Join(s.dir, dir)
		return
	}
	_, wantCode, _ := strings.Cut(command, "# exit ")
	got, code := s.output(command)
	wildcards := strings.NewReplacer(`\.\.\.`+"\n", `(?:.*\n)*`, "…", ".*")
	pattern := regexp.MustCompile(`\A` + wildcards.Replace(regexp.QuoteMeta(want)) + `\z`)
	if strconv.Itoa(code) != cmp.Or(wantCode, "0") || !pattern.MatchString(got) {
		s.Fatalf("$ %s\nexited with %d and printed\n%s\nbut the manual has\n%s", command, code, got, want)
	}
}

// runPage carries out a page's blocks, as the package comment describes.
func (s *shell) runPage(page string) {
	for _, block := range fence.FindAllStringSubmatch(page, -1) {
		kind, body := block[1], block[2]
		first, rest, _ := strings.Cut(body, "\n")
		switch {
		case kind == "console":
			// A step is a command and the output under it.
			steps := strings.Split("\n"+strings.TrimSuffix(body, "\n"), "\n$ ")[1:]
			for _, step := range steps {
				command, want, _ := strings.Cut(step+"\n", "\n")
				s.expect(command, want)
			}
		case kind == "sh":
			s.Errorf("nothing runs these commands; make them a console block:\n%s", body)
		case fileComment.MatchString(first):
			path := filepath.Join(s.dir, fileComment.FindStringSubmatch(first)[1])
			must(0, os.MkdirAll(filepath.Dir(path), 0o777))
			must(0, os.WriteFile(path, []byte(rest), 0o666))
		case kind == "diff":
			path := filepath.Join(s.dir, strings.TrimPrefix(first, "--- "))
			old, changed, _ := strings.Cut(strings.TrimPrefix(rest, "-"), "\n+")
			source := read(path)
			if !strings.Contains(source, old+"\n") {
				s.Fatalf("%s has no line %q", path, old)
			}
			source = strings.Replace(source, old+"\n", changed, 1)
			must(0, os.WriteFile(path, []byte(source), 0o666))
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
	help, _ := built.output("for tool in laige-why laige-run laige-replay laige-detcheck laige-fuzz hello; do $tool --help; done")

	for _, path := range pages() {
		page := read(path)
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			checkMentions(t, path, help)
			for _, program := range []string{"cc", "mcs", "cmake"} {
				if _, err := exec.LookPath(program); err != nil && strings.Contains(page, "$ "+program+" ") {
					t.Skip("needs", program)
				}
			}
			if strings.Contains(page, "```") {
				newShell(t, built.bin).runPage(page)
			}
		})
	}
}

var (
	flags   = regexp.MustCompile(`--[a-z][a-z-]*\b`)
	targets = regexp.MustCompile("(?m)(?:^|`)make ([a-z]+)")
	links   = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
)

// checkMentions checks that the flags, make targets and links on a page exist.
func checkMentions(t *testing.T, path, help string) {
	page := read(path)
	for _, flag := range flags.FindAllString(page, -1) {
		// The manual may mention these although no tool's help lists them.
		exempt := slices.Contains([]string{"--flag", "--help", "--install"}, flag)
		if !exempt && !regexp.MustCompile(flag+`[^a-z-]`).MatchString(help) {
			t.Errorf("no tool has %s", flag)
		}
	}
	for _, target := range targets.FindAllStringSubmatch(page, -1) {
		if !strings.Contains(read(root+"/Makefile"), "\n"+target[1]+":") {
			t.Errorf("there is no make %s", target[1])
		}
	}
	for _, link := range links.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
		file, anchor := cmp.Or(link[1], filepath.Base(path)), link[2]
		linked, err := os.ReadFile(filepath.Join(filepath.Dir(path), file))
		// This turns the heading "## Hash stream" into "##-hash-stream".
		headings := strings.ReplaceAll(strings.ToLower(string(linked)), " ", "-")
		if err != nil || (anchor != "" && !strings.Contains(headings, "#-"+anchor+"\n")) {
			t.Errorf("the link to %s#%s is broken", file, anchor)
		}
	}
}
