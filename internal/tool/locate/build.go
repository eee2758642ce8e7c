package locate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"

	"github.com/laige-go/laige/internal/history/tracing"
	"github.com/laige-go/laige/internal/tool/gobuild"
	"github.com/laige-go/laige/internal/tool/instrument"
)

const (
	ourModule = "github.com/laige-go/laige"

	// probeDir is where package probe seems to be, within the user's module.
	probeDir = "laigeprobe"
)

// glue joins the probes to the engine.
var glue = fmt.Sprintf(`package probe

import _ "unsafe"

//go:linkname hook %s/internal/history/tracing.Hook
var hook func(uint64, string)

func init() { hook = Hook(%q, %q) }
`, ourModule, tracing.End, tracing.Dump)

// A probedBuild is one build of the program with probes in it.
type probedBuild struct {
	*search
	settings gobuild.Settings
	overlay  instrument.Overlay

	// main is the module that the go command runs in.
	main *packages.Module

	// copies has a directory for each module that is in the module cache, whose
	// files the go command refuses to overlay.
	copies map[string]string

	// rewritten has the overlaid files of each package.
	rewritten map[string][]string
}

// build returns the path of the program with probes.
func (s *search) build(ctx context.Context, settings gobuild.Settings, spareSmall bool) (string, error) {
	dir, err := os.MkdirTemp(s.Builder.Dir, "probes")
	if err != nil {
		return "", err
	}
	b := &probedBuild{search: s, settings: settings, overlay: instrument.Overlay{Dir: dir}, copies: map[string]string{}, rewritten: map[string][]string{}}
	chosen, err := b.load(ctx)
	if err != nil {
		return "", err
	}
	opts := instrument.Options{
		ProbePath:  b.main.Path + "/" + probeDir,
		Probed:     func(path string) bool { return slices.ContainsFunc(chosen, hasPath(path)) },
		SpareSmall: spareSmall,
	}
	for _, pkg := range chosen {
		if err := b.rewrite(pkg, opts); err != nil {
			return "", err
		}
	}
	probes := filepath.Join(b.main.Dir, probeDir)
	err = errors.Join(b.overlay.AddProbes(probes), b.overlay.Set(filepath.Join(probes, "glue.go"), []byte(glue)), b.replaceModules(ctx))
	if err != nil {
		return "", err
	}
	return b.compile(ctx)
}

func hasPath(path string) func(*packages.Package) bool {
	return func(pkg *packages.Package) bool { return pkg.PkgPath == path }
}

// load returns the packages to probe, with their syntax and types. Each comes
// after those that it imports, so that an edit of the game changes the number of
// no site in a library, and the build cache keeps that.
func (b *probedBuild) load(ctx context.Context) ([]*packages.Package, error) {
	config := &packages.Config{
		Context: ctx, Dir: b.Builder.WorkDir, Env: b.Builder.Environment(b.settings),
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedCompiledGoFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
	}
	roots, err := packages.Load(config, b.Builder.Package)
	if err != nil {
		return nil, err
	}
	var paths []string
	var visit func(*packages.Package)
	seen := map[*packages.Package]bool{}
	// The standard library and the engine are deterministic, and so is what only they import.
	visit = func(pkg *packages.Package) {
		if seen[pkg] || pkg.Module == nil || isEngine(pkg) {
			return
		}
		seen[pkg] = true
		for _, path := range slices.Sorted(maps.Keys(pkg.Imports)) {
			visit(pkg.Imports[path])
		}
		if !slices.Equal(pkg.GoFiles, pkg.CompiledGoFiles) {
			b.note("package %s uses cgo, so it has no probes", pkg.PkgPath)
			return
		}
		paths = append(paths, pkg.PkgPath)
	}
	visit(roots[0])
	for pkg := range packages.Postorder(roots) {
		if pkg.Module != nil && pkg.Module.Main {
			b.main = pkg.Module
		}
	}
	if b.main == nil || len(paths) == 0 {
		return nil, errors.New("the package is not in a module of yours, or none of it can have probes")
	}

	config.Mode = packages.LoadSyntax | packages.NeedModule
	chosen, err := packages.Load(config, paths...)
	slices.SortFunc(chosen, func(p, q *packages.Package) int {
		return slices.Index(paths, p.PkgPath) - slices.Index(paths, q.PkgPath)
	})
	return slices.DeleteFunc(chosen, func(pkg *packages.Package) bool {
		if len(pkg.Errors) > 0 {
			b.note("package %s has no probes: %v", pkg.PkgPath, pkg.Errors[0])
		}
		return len(pkg.Errors) > 0
	}), err
}

// isEngine is false for the games that the module has, as examples and for its tests.
func isEngine(pkg *packages.Package) bool {
	return pkg.Module.Path == ourModule && pkg.Name != "main" && !strings.HasSuffix(pkg.PkgPath, "/games") && !strings.Contains(pkg.PkgPath, "/testdata/")
}

func (b *probedBuild) rewrite(pkg *packages.Package, opts instrument.Options) error {
	for i, file := range pkg.Syntax {
		path := pkg.CompiledGoFiles[i]
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		probed := b.table.Rewrite(pkg, file, source, opts)
		if probed == nil {
			continue
		}
		path, err = b.overlayPath(pkg.Module, path)
		if err == nil {
			err = b.overlay.Set(path, probed)
		}
		if err != nil {
			return err
		}
		b.rewritten[pkg.PkgPath] = append(b.rewritten[pkg.PkgPath], path)
	}
	return nil
}

// overlayPath returns the path at which the go command will look for a file of a module.
func (b *probedBuild) overlayPath(module *packages.Module, path string) (string, error) {
	// A vendored module has no directory of its own.
	if module.Main || module.Dir == "" || module.Replace != nil && module.Replace.Version == "" {
		return path, nil
	}
	dir, ok := b.copies[module.Path]
	if !ok {
		dir = filepath.Join(b.overlay.Dir, fmt.Sprint("module", len(b.copies)))
		b.copies[module.Path] = dir
		if err := os.CopyFS(dir, os.DirFS(module.Dir)); err != nil {
			return "", err
		}
		// An old module has no go.mod but the one that the cache has made up.
		goMod, err := os.ReadFile(module.GoMod)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, "go.mod"), goMod, 0o600)
		}
		if err != nil {
			return "", err
		}
	}
	relative, err := filepath.Rel(module.Dir, path)
	return filepath.Join(dir, relative), err
}

// replaceModules overlays go.mod, or go.work, with one that uses the copies.
func (b *probedBuild) replaceModules(ctx context.Context) error {
	if len(b.copies) == 0 {
		return nil
	}
	path, err := b.Builder.Go(ctx, b.settings, "env", "GOWORK")
	inWorkspace := path != "" && path != "off"
	if !inWorkspace {
		path = b.main.GoMod
	}
	source, errRead := os.ReadFile(path)
	if err := errors.Join(err, errRead); err != nil {
		return err
	}
	var syntax *modfile.FileSyntax
	var replace func(oldPath, oldVersion, newPath, newVersion string) error
	if inWorkspace {
		file, err := modfile.ParseWork(path, source, nil)
		if err != nil {
			return err
		}
		syntax, replace = file.Syntax, file.AddReplace
	} else {
		file, err := modfile.Parse(path, source, nil)
		if err != nil {
			return err
		}
		syntax, replace = file.Syntax, file.AddReplace
	}
	for module, dir := range b.copies {
		if err := replace(module, "", dir, ""); err != nil {
			return err
		}
	}
	syntax.Cleanup()
	return b.overlay.Set(path, modfile.Format(syntax))
}

// compile builds the program. A package that does not compile with probes goes without.
func (b *probedBuild) compile(ctx context.Context) (string, error) {
	for {
		flag, err := b.overlay.Flag()
		if err != nil {
			return "", err
		}
		path, err := b.Builder.Build(ctx, b.settings, flag, "-buildvcs=false")
		failure, ok := errors.AsType[*gobuild.Failure](err)
		if !ok || len(failure.Packages) == 0 || b.rewritten[failure.Packages[0]] == nil {
			return path, err
		}
		broken := failure.Packages[0]
		b.note("package %s does not compile with probes, so it has none: %v", broken, failure)
		for _, path := range b.rewritten[broken] {
			b.overlay.Drop(path)
		}
		delete(b.rewritten, broken)
	}
}
