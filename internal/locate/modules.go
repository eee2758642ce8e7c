package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"
	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"
)

// The go command overlays no file in the module cache. So a dependency that gets probes is replaced by a copy.

// overlayPath returns the path at which the go command will look for a file of a module.
func (b *probedBuild) overlayPath(module *packages.Module, path string) (string, error) {
	// A vendored module has no directory of its own.
	if isLocal(module) || module.Dir == "" {
		return path, nil
	}
	dir, ok := b.copies[module.Path]
	if !ok {
		var err error
		if dir, err = b.copyModule(module); err != nil {
			return "", err
		}
		b.copies[module.Path] = dir
	}
	relative, err := filepath.Rel(module.Dir, path)
	return filepath.Join(dir, relative), err
}

// copyModule returns a copy of a module of the module cache. It stays in the user's
// cache folder, because the build cache knows a package by its directory too.
func (b *probedBuild) copyModule(module *packages.Module) (string, error) {
	cache, err := os.UserCacheDir()
	if cache = filepath.Join(cache, "laige", "modules"); err != nil || os.MkdirAll(cache, 0o777) != nil {
		cache = b.overlay.Dir
	}
	dir := filepath.Join(cache, fmt.Sprintf("%016x", xxh3.HashString(module.Dir)))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	// The copy appears whole or not at all, also to another search.
	partial, err := os.MkdirTemp(cache, "partial")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)
	// An old module has no go.mod but the one that the cache has made up.
	goMod, err := os.ReadFile(module.GoMod)
	err = cmp.Or(err, os.CopyFS(partial, os.DirFS(module.Dir)), os.WriteFile(filepath.Join(partial, "go.mod"), goMod, 0o666))
	if err == nil {
		os.Rename(partial, dir)
		_, err = os.Stat(dir)
	}
	return dir, err
}

// replaceModules overlays go.mod, or go.work, with one that uses the copies.
func (b *probedBuild) replaceModules(ctx context.Context) error {
	if len(b.copies) == 0 {
		return nil
	}
	path, err := b.builder.Go(ctx, b.settings, "env", "GOWORK")
	inWorkspace := path != "" && path != "off"
	if !inWorkspace {
		path = cmp.Or(b.builder.Flag("modfile"), b.main.GoMod)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(b.builder.WorkDir, path)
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
	for _, module := range slices.Sorted(maps.Keys(b.copies)) {
		if err := replace(module, "", b.copies[module], ""); err != nil {
			return err
		}
	}
	syntax.Cleanup()
	return b.overlay.Set(path, modfile.Format(syntax))
}
