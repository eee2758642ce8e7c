package locate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/gobuild"
	"github.com/laige-go/laige/internal/history/tracing"
	"github.com/laige-go/laige/internal/locate/instrument"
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

// A probedBuild is one build of a program with probes in it.
type probedBuild struct {
	*search
	builder  *gobuild.Builder
	settings gobuild.Settings
	table    *instrument.Table
	overlay  instrument.Overlay

	// userOverlay has the contents that the user's own overlay gives some files.
	userOverlay map[string][]byte

	// main is the module that the go command runs in.
	main *packages.Module

	// copies has a directory for each module that is in the module cache, whose
	// files the go command refuses to overlay.
	copies map[string]string

	// rewritten has the overlaid files of each package.
	rewritten map[string][]string
}

// analyze enters the sites of a side's program in a table. With all, it also takes the packages of the
// user's module that the program does not import.
func (s *search) analyze(ctx context.Context, side Side, table *instrument.Table, all bool) (*probedBuild, error) {
	dir, err := os.MkdirTemp(side.Builder.Dir, "probes")
	if err != nil {
		return nil, err
	}
	b := &probedBuild{
		search: s, builder: side.Builder, settings: side.Build, table: table,
		overlay: instrument.Overlay{Dir: dir}, copies: map[string]string{}, rewritten: map[string][]string{},
	}
	if err := b.adoptOverlay(); err != nil {
		return nil, fmt.Errorf("cannot read the overlay in GOFLAGS: %w", err)
	}
	chosen, err := b.load(ctx, all)
	if err != nil {
		return nil, err
	}
	opts := instrument.Options{
		ProbePath:  b.main.Path + "/" + probeDir,
		Probed:     func(path string) bool { return slices.ContainsFunc(chosen, hasPath(path)) },
		SpareSmall: s.sparesSmall,
	}
	for _, pkg := range chosen {
		if err := b.rewrite(pkg, opts); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// build returns the path of a side's program with probes.
func (s *search) build(ctx context.Context, side Side, table *instrument.Table) (string, error) {
	s.Status("building with probes")
	b, err := s.analyze(ctx, side, table, false)
	if err == nil {
		probes := filepath.Join(b.main.Dir, probeDir)
		err = errors.Join(b.overlay.AddProbes(probes), b.overlay.Set(filepath.Join(probes, "glue.go"), []byte(glue)), b.replaceModules(ctx))
	}
	var path string
	if err == nil {
		path, err = b.compile(ctx)
	}
	if err != nil {
		return "", fmt.Errorf("cannot build with probes: %w", err)
	}
	return path, nil
}

func (b *probedBuild) adoptOverlay() error {
	path := b.builder.Flag("overlay")
	if path == "" {
		return nil
	}
	replace, err := instrument.ReadOverlay(path, b.builder.WorkDir)
	b.overlay.Adopt(replace)
	b.userOverlay = map[string][]byte{}
	for name, contents := range replace {
		if contents != "" && err == nil {
			b.userOverlay[name], err = os.ReadFile(contents)
		}
	}
	return err
}

func hasPath(path string) func(*packages.Package) bool {
	return func(pkg *packages.Package) bool { return pkg.PkgPath == path }
}

// load returns the packages to probe, with their syntax and types. Each comes
// after those that it imports, so that an edit of the game changes the number of
// no site in a library, and the build cache keeps that.
func (b *probedBuild) load(ctx context.Context, all bool) ([]*packages.Package, error) {
	env, flags := b.builder.LoadEnvironment(b.settings)
	config := &packages.Config{
		Context: ctx, Dir: b.builder.WorkDir, Env: env, BuildFlags: flags,
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
	}
	roots, err := packages.Load(config, b.builder.Package)
	if err != nil || len(roots) == 0 {
		return nil, cmp.Or(err, errNoModule)
	}
	if err := b.findMain(ctx, roots[0]); err != nil {
		return nil, err
	}
	if all && b.main.Path != ourModule {
		others, _ := packages.Load(config, b.main.Path+"/...") // The program's own packages may well do.
		roots = append(roots, slices.DeleteFunc(others, func(pkg *packages.Package) bool { return pkg.Dir == roots[0].Dir })...)
	}
	paths := b.choose(roots)
	if len(paths) == 0 {
		return nil, errNoModule
	}

	config.Mode, config.Overlay = packages.LoadSyntax|packages.NeedModule, b.userOverlay
	// A file cannot be named beside packages.
	named := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == filesPackage })
	var chosen []*packages.Package
	if len(named) > 0 {
		chosen, err = packages.Load(config, named...)
	}
	if len(named) < len(paths) && err == nil {
		roots, err = packages.Load(config, b.builder.Package)
		chosen = append(chosen, roots...)
	}
	slices.SortFunc(chosen, func(p, q *packages.Package) int {
		return slices.Index(paths, p.PkgPath) - slices.Index(paths, q.PkgPath)
	})
	return slices.DeleteFunc(chosen, func(pkg *packages.Package) bool {
		switch {
		case len(pkg.Errors) > 0:
			b.note("package %s has no probes: %v", pkg.PkgPath, pkg.Errors[0])
		case !slices.Equal(pkg.GoFiles, pkg.CompiledGoFiles):
			b.note("package %s uses cgo, so it has no probes", pkg.PkgPath)
		default:
			return false
		}
		return true
	}), err
}

var errNoModule = errors.New("the package is not in a module of yours, or none of it can have probes")

// filesPackage is the go command's name for a package that is given by its files.
const filesPackage = "command-line-arguments"

func (b *probedBuild) findMain(ctx context.Context, root *packages.Package) error {
	if root.Module != nil && root.Module.Main {
		b.main = root.Module
		return nil
	}
	// A workspace has several, and any will do.
	list, err := b.builder.Go(ctx, b.settings, "list", "-m", "-json")
	if err != nil || json.NewDecoder(strings.NewReader(list)).Decode(&b.main) != nil || b.main.Dir == "" {
		return errNoModule
	}
	return nil
}

// choose returns the paths of the packages to probe.
func (b *probedBuild) choose(roots []*packages.Package) (paths []string) {
	var visit func(*packages.Package)
	seen := map[string]bool{}
	// The standard library and the engine are deterministic, and so is what only they import.
	visit = func(pkg *packages.Package) {
		isFiles := pkg.PkgPath == filesPackage
		if seen[pkg.PkgPath] || (!isFiles && (pkg.Module == nil || isEngine(pkg) || platform.MediaLibrary(pkg.PkgPath) != "")) {
			return
		}
		seen[pkg.PkgPath] = true
		for _, path := range slices.Sorted(maps.Keys(pkg.Imports)) {
			visit(pkg.Imports[path])
		}
		if isFiles || b.probesDependencies || isLocal(pkg.Module) || pkg == roots[0] {
			paths = append(paths, pkg.PkgPath)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return paths
}

// isLocal reports whether a module's files are the user's own to edit.
func isLocal(module *packages.Module) bool {
	return module == nil || module.Main || (module.Replace != nil && module.Replace.Version == "")
}

// isEngine is false for the games that the module has, as examples and for its tests.
func isEngine(pkg *packages.Package) bool {
	return pkg.Module.Path == ourModule && pkg.Name != "main" && !strings.HasSuffix(pkg.PkgPath, "/games") && !strings.Contains(pkg.PkgPath, "/testdata/")
}

func (b *probedBuild) rewrite(pkg *packages.Package, opts instrument.Options) error {
	for i, file := range pkg.Syntax {
		path := pkg.CompiledGoFiles[i]
		source, err := os.ReadFile(path)
		if contents, ok := b.userOverlay[path]; ok {
			source, err = contents, nil
		}
		if err != nil {
			return err
		}
		b.sources[path] = source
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

// compile builds the program. A package that does not compile with probes goes without.
func (b *probedBuild) compile(ctx context.Context) (string, error) {
	for {
		flag, err := b.overlay.Flag()
		if err != nil {
			return "", err
		}
		path, err := b.builder.Build(ctx, b.settings, flag, "-buildvcs=false")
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
