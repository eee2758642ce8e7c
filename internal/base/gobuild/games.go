package gobuild

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Game is a main package that has the Laige tools in it.
type Game struct {
	Dir string

	// files are its source files, and those of the module's packages that it imports.
	files []string
}

const mainPackage = "github.com/laige-go/laige"

// FindGames lists the games of the current module or workspace. Outside one, or without Go, there are none.
func FindGames(ctx context.Context) ([]Game, error) {
	modules, _ := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}").Output()
	args := []string{"list", "-e", "-json=Name,Dir,ImportPath,GoFiles,CgoFiles,Deps"}
	patterns := 0
	for dir := range strings.Lines(string(modules)) {
		if dir = strings.TrimSpace(dir); dir != "" {
			args = append(args, filepath.Join(dir, "..."))
			patterns++
		}
	}
	if patterns == 0 {
		return nil, nil
	}
	out, err := exec.CommandContext(ctx, "go", args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("cannot list the module's packages: %w", newFailure(string(failed.Stderr)))
	}
	type listed struct {
		Name, Dir, ImportPath   string
		GoFiles, CgoFiles, Deps []string
	}
	var mains []listed
	files := map[string][]string{}
	for list := json.NewDecoder(bytes.NewReader(out)); err == nil && list.More(); {
		var pkg listed
		err = list.Decode(&pkg)
		for _, name := range slices.Concat(pkg.GoFiles, pkg.CgoFiles) {
			files[pkg.ImportPath] = append(files[pkg.ImportPath], filepath.Join(pkg.Dir, name))
		}
		if pkg.Name == "main" && slices.Contains(pkg.Deps, mainPackage) {
			mains = append(mains, pkg)
		}
	}
	var games []Game
	for _, pkg := range mains {
		g := Game{Dir: pkg.Dir}
		for _, path := range append(pkg.Deps, pkg.ImportPath) {
			g.files = append(g.files, files[path]...)
		}
		games = append(games, g)
	}
	return games, err
}

// Mentions reports whether the game's source has a name as a string.
func (g Game) Mentions(name string) bool {
	return name != "" && slices.ContainsFunc(g.files, func(path string) bool {
		source, _ := os.ReadFile(path) // A file that cannot be read mentions nothing.
		return bytes.Contains(source, []byte(strconv.Quote(name)))
	})
}

// DirOf returns the real folder of a package, as the go command takes its name.
func DirOf(ctx context.Context, pkg string) string {
	if info, err := os.Stat(pkg); err != nil {
		listed, _ := exec.CommandContext(ctx, "go", "list", "-f", "{{.Dir}}", "--", pkg).Output() // The build will say what is wrong.
		pkg = strings.TrimSpace(string(listed))
	} else if !info.IsDir() {
		pkg = filepath.Dir(pkg)
	}
	pkg, _ = filepath.Abs(pkg)
	real, _ := filepath.EvalSymlinks(pkg)
	return cmp.Or(real, pkg)
}
