package golang

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/instrument"
)

const ourModule = "github.com/laige-go/laige"

// filesPackage is the go command's name for a package that is given by its files.
const filesPackage = "command-line-arguments"

// A codebase is the packages of a side's program.
type codebase struct {
	locate.Side
	ctx    context.Context
	status func(string)

	// chain takes the notes.
	chain *proof.Chain

	// main is the module that the go command runs in.
	main *packages.Module

	// packages are those that get probes. Each comes after those that it imports, so that an edit of
	// the game changes the number of no site in a library, and the build cache keeps that.
	packages []*sourcePackage
	isProbed map[string]bool

	// dependencies are the packages that could have had probes too.
	dependencies []*packages.Package

	// userOverlay is that of GOFLAGS.
	userOverlay map[string]string
}

// A sourcePackage has its files once they have been checked.
type sourcePackage struct {
	*packages.Package
	files []instrument.File
}

var errNoModule = errors.New("the package is not in a module of yours")

// listSource finds the packages of a side.
func (s *search) listSource(side locate.Side) (*codebase, error) {
	src := &codebase{Side: side, ctx: s.ctx, status: s.Status, chain: &s.Chain, isProbed: map[string]bool{}}
	if path := side.Builder.Flag("overlay"); path != "" {
		var err error
		if src.userOverlay, err = instrument.ReadOverlay(path, side.Builder.WorkDir); err != nil {
			return nil, fmt.Errorf("cannot read the overlay in GOFLAGS: %w", err)
		}
	}
	const listing = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule | packages.NeedTypesSizes
	roots, err := packages.Load(src.config(listing), side.Builder.Package)
	if err != nil || len(roots) == 0 {
		return nil, cmp.Or(err, errNoModule)
	}
	src.choose(roots, s.probesDependencies)
	return src, src.findMain(roots[0])
}

func (src *codebase) config(mode packages.LoadMode) *packages.Config {
	env, flags := src.Builder.LoadEnvironment(src.Build)
	return &packages.Config{Context: src.ctx, Dir: src.Builder.WorkDir, Env: env, BuildFlags: flags, Mode: mode}
}

// loadSource reads and checks the packages of a side.
func (s *search) loadSource(side locate.Side) (*codebase, error) {
	s.Status("reading the source")
	src, err := s.listSource(side)
	if err != nil {
		return nil, err
	}
	files := token.NewFileSet()
	imported, err := src.loadImports(files)
	if err != nil {
		return nil, err
	}
	for _, pkg := range src.packages {
		if err := src.check(pkg, files, imported); err != nil {
			return nil, fmt.Errorf("cannot read package %s: %w", pkg.PkgPath, err)
		}
	}
	return src, nil
}

// loadImports returns the types of all that the packages import, by path.
func (src *codebase) loadImports(files *token.FileSet) (map[string]*types.Package, error) {
	imported := map[string]*types.Package{}
	for _, pkg := range src.packages {
		for _, other := range pkg.Imports {
			imported[other.PkgPath] = nil
		}
	}
	config := src.config(packages.NeedName | packages.NeedTypes)
	config.Fset = files
	loaded, err := packages.Load(config, slices.Sorted(maps.Keys(imported))...)
	for _, pkg := range loaded {
		imported[pkg.PkgPath] = pkg.Types
	}
	return imported, err
}

func (src *codebase) findMain(root *packages.Package) error {
	if root.Module != nil && root.Module.Main {
		src.main = root.Module
		return nil
	}
	// A workspace has several, and any will do.
	list, err := src.Builder.Go(src.ctx, src.Build, "list", "-m", "-json")
	if err != nil || json.NewDecoder(strings.NewReader(list)).Decode(&src.main) != nil || src.main.Dir == "" {
		return errNoModule
	}
	return nil
}

// choose sorts the packages into those that get probes and the dependencies.
func (src *codebase) choose(roots []*packages.Package, probesDependencies bool) {
	var visit func(*packages.Package)
	seen := map[string]bool{}
	// The standard library and the engine are deterministic, and so is what only they import.
	visit = func(pkg *packages.Package) {
		isRoot := slices.Contains(roots, pkg)
		if seen[pkg.PkgPath] || (!isRoot && (pkg.Module == nil || isEngine(pkg) || platform.MediaLibrary(pkg.PkgPath) != "")) {
			return
		}
		seen[pkg.PkgPath] = true
		for _, path := range slices.Sorted(maps.Keys(pkg.Imports)) {
			visit(pkg.Imports[path])
		}
		if isRoot || probesDependencies || isLocal(pkg.Module) {
			src.packages, src.isProbed[pkg.PkgPath] = append(src.packages, &sourcePackage{Package: pkg}), true
		} else {
			src.dependencies = append(src.dependencies, pkg)
		}
	}
	for _, root := range roots {
		visit(root)
	}
}

// isLocal reports whether a module's files are the user's own to edit.
func isLocal(module *packages.Module) bool {
	return module == nil || module.Main || (module.Replace != nil && module.Replace.Version == "")
}

// isEngine is false for the built-in games.
func isEngine(pkg *packages.Package) bool {
	return pkg.Module.Path == ourModule && pkg.Name != "games"
}

// findFile returns the path of a file of the game or a dependency, given the compiler's name for it, or "".
// With -trimpath, that name starts with its package's path.
func (src *codebase) findFile(name string) string {
	name = filepath.ToSlash(name)
	dir := versionSuffix.ReplaceAllString(path.Dir(name), "")
	for _, pkg := range src.allPackages() {
		file := filepath.Join(pkg.Dir, path.Base(name))
		if pkg.PkgPath == dir || file == filepath.FromSlash(name) || file == filepath.Join(src.Builder.WorkDir, name) {
			return file
		}
	}
	return ""
}

// allPackages returns those of the game and of its dependencies.
func (src *codebase) allPackages() (all []*packages.Package) {
	for _, pkg := range src.packages {
		all = append(all, pkg.Package)
	}
	return append(all, src.dependencies...)
}

var versionSuffix = regexp.MustCompile(`@[^/]*`)

// read returns a file as the go command sees it.
func (src *codebase) read(path string) ([]byte, error) {
	return os.ReadFile(cmp.Or(src.userOverlay[path], path))
}

// check finds the types in a package's own files. Package packages would check what cgo makes of them, which no overlay can replace.
func (src *codebase) check(pkg *sourcePackage, files *token.FileSet, imported map[string]*types.Package) error {
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, Instances: map[*ast.Ident]types.Instance{},
	}
	var trees []*ast.File
	for _, path := range pkg.GoFiles {
		text, err := src.read(path)
		if err != nil {
			return err
		}
		tree, err := parser.ParseFile(files, path, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		trees = append(trees, tree)
		if !slices.ContainsFunc(tree.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }) {
			pkg.files = append(pkg.files, instrument.File{Syntax: tree, Source: text, Info: info, Files: files})
		}
	}
	// The package has compiled, so any error is about a name of C. What has no type gets no probe.
	config := types.Config{FakeImportC: true, Error: func(error) {}, Sizes: pkg.TypesSizes, Importer: importer{pkg.Package, imported}}
	_, _ = config.Check(pkg.PkgPath, files, trees, info)
	return nil
}

// An importer gives a package the types of its imports.
type importer struct {
	from     *packages.Package
	imported map[string]*types.Package
}

func (i importer) Import(path string) (*types.Package, error) {
	if pkg := i.from.Imports[path]; pkg != nil && i.imported[pkg.PkgPath] != nil {
		return i.imported[pkg.PkgPath], nil
	}
	return nil, errors.New("it is not listed")
}

// prepare reads the source of the sides, unless that has been done.
func (s *search) prepare(sides int) error {
	if s.table == nil {
		s.table = new(instrument.Table)
	}
	for side := range sides {
		switch {
		case s.programs[side] != nil:
		case side == 1 && (s.Sides[1].Builder == nil || (s.Sides[0].Builder == s.Sides[1].Builder && s.Sides[0].Build == s.Sides[1].Build)):
			s.programs[1] = s.programs[0]
		default:
			src, err := s.loadSource(s.Sides[side])
			if err != nil {
				return err
			}
			s.programs[side] = newProgram(src, s.table)
		}
	}
	return nil
}
