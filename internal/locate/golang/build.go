package golang

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"golang.org/x/mod/semver"
	"golang.org/x/tools/go/packages"

	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/locate/instrument"
)

// probeDir is where package probe seems to be, within the user's module.
const probeDir = "laigeprobe"

// glue joins the probes to the engine.
const glue = `//go:build go1.26

package probe

import _ "unsafe"

//go:linkname listener ` + ourModule + `/internal/history/tracing.Listener
var listener func(any, uint64, string)

func init() { listener = Start() }
`

// fewSites is the size up to which a program gets all its probes at once. A larger one would take
// too long to compile, so only the functions that the guilty tick runs get them.
const fewSites = 10_000

// A program is a side's source, and its latest build with probes.
type program struct {
	*codebase
	table *instrument.Table

	// traced has the functions with all probes, and watched the further stores that have one. A small program has all.
	traced, watched map[int]bool
	isSmall         bool
	isForPlay       bool

	// path is empty while the build lacks some of those.
	path string

	// broken has the packages that do not compile with probes.
	broken map[string]bool
}

// newProgram numbers the sites of a codebase.
func newProgram(src *codebase, table *instrument.Table) *program {
	p := &program{codebase: src, table: table, traced: map[int]bool{}, watched: map[int]bool{}, broken: map[string]bool{}}
	for _, pkg := range p.packages {
		for _, file := range pkg.files {
			table.Rewrite(file, p.options(pkg))
		}
	}
	p.isSmall = len(table.Sites) <= fewSites
	return p
}

func (p *program) skipsDependencies() bool { return p != nil && len(p.dependencies) > 0 }

// require adds some sites to traced or to watched.
func (p *program) require(set map[int]bool, sites []int) {
	for _, site := range sites {
		if !set[site] && !p.isSmall {
			set[site], p.path = true, ""
		}
	}
}

func (p *program) options(pkg *sourcePackage) instrument.Options {
	return instrument.Options{
		ProbePath: p.main.Path + "/" + probeDir,
		Probed:    func(path string) bool { return p.isProbed[path] },
		Traces:    func(site int) bool { return p.isSmall || p.traced[site] },
		Watches:   func(site int) bool { return p.watched[site] },
		IsForPlay: p.isForPlay,
		IsOld:     isOld(pkg.Module),
	}
}

// isOld reports whether a module's version of Go is too early for the probes' generic functions.
func isOld(module *packages.Module) bool {
	return module != nil && semver.Compare("v"+module.GoVersion, "v1.21") < 0
}

// build compiles the program, unless the latest build will do. A package that does not compile with probes goes without.
func (p *program) build() error {
	for p.path == "" {
		p.status("building with probes")
		flag, err := p.writeOverlay()
		if err == nil {
			p.path, err = p.Builder.Build(p.ctx, p.Build, flag, "-buildvcs=false")
		}
		failure, ok := errors.AsType[*gobuild.Failure](err)
		if ok && len(failure.Packages) > 0 && p.isProbed[failure.Packages[0]] && !p.broken[failure.Packages[0]] && len(p.broken) < len(p.packages)-1 {
			p.chain.Note("package %s does not compile with probes, so it has none: %v", failure.Packages[0], failure)
			p.broken[failure.Packages[0]] = true
		} else if err != nil {
			return fmt.Errorf("cannot build with probes: %w", err)
		}
	}
	return nil
}

// writeOverlay returns the flag with which the go command sees the probes.
func (p *program) writeOverlay() (flag string, err error) {
	overlay, err := p.newOverlay()
	if err != nil {
		return "", err
	}
	copies := map[string]string{}
	for _, pkg := range p.packages {
		for _, file := range pkg.files {
			probed := p.table.Rewrite(file, p.options(pkg))
			if probed == nil || p.broken[pkg.PkgPath] {
				continue
			}
			path, err := p.overlayPath(pkg.Module, file.Path(), copies)
			if err != nil {
				return "", err
			}
			if err := overlay.Set(path, probed); err != nil {
				return "", err
			}
		}
	}
	probes := filepath.Join(p.main.Dir, probeDir)
	err = errors.Join(overlay.AddProbes(probes), overlay.Set(filepath.Join(probes, "glue.go"), []byte(glue)), p.replaceModules(overlay, copies))
	if err != nil {
		return "", err
	}
	return overlay.Flag()
}

// newOverlay returns one that has the user's own.
func (src *codebase) newOverlay() (*instrument.Overlay, error) {
	dir, err := os.MkdirTemp(src.Builder.Dir, "overlay")
	return &instrument.Overlay{Dir: dir, Replace: maps.Clone(src.userOverlay)}, err
}
