package find

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/locate"
)

// WithCode finds the files of the lines that marks have given, in a side's module or else under the
// working directory. A line whose file is not found, or has other code there, stays as it is.
func WithCode(chain proof.Chain, side locate.Side) proof.Chain {
	root := "."
	if side.Builder != nil {
		root = moduleRoot(side.Builder.WorkDir)
	}
	chain.Lines = slices.Clone(chain.Lines)
	for i, l := range chain.Lines {
		found := l
		found.File = findFile(root, l.File)
		readCode(&found)
		// A marked function may be a literal within the declared one.
		declared := found.Function[strings.LastIndex(found.Function, ".")+1:]
		switch {
		case found.Code == nil:
		case l.Function != "" && !slices.Contains(strings.Split(l.Function, "."), declared) && declared != "":
			chain.Note("line %d of %s is in %s here, and in %s in the box's build, so the source has changed", l.Line, l.File, found.Function, l.Function)
		default:
			chain.Lines[i] = found
		}
	}
	return chain
}

func moduleRoot(dir string) string {
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, "go.mod")); err == nil {
			return at
		}
	}
	return dir
}

// mostEntries bounds the search, since the working directory may be anything.
const mostEntries = 50_000

// findFile returns the only file under a folder whose path ends in a name, or "". The name comes
// from a player's box, so it must lead to a source file and not out of the folder.
func findFile(root, name string) string {
	if !filepath.IsLocal(name) || !slices.Contains(strings.Fields(".go .c .h .cc .cpp .cxx .hh .hpp .inl .cs .rs"), filepath.Ext(name)) {
		return ""
	}
	if info, err := os.Stat(filepath.Join(root, name)); err == nil && info.Mode().IsRegular() {
		return filepath.Join(root, name)
	}
	var found []string
	entries := 0
	fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case entries > mostEntries:
			found = nil
			return fs.SkipAll
		case err != nil || (entry.IsDir() && file != "." && strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case entry.Type().IsRegular() && strings.HasSuffix(file, "/"+path.Clean(name)):
			found = append(found, filepath.Join(root, file))
		}
		return nil
	})
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// findMoved returns the file under the working directory that a program's debug information means. With -ffile-prefix-map, its name leads nowhere.
func findMoved(name string) string {
	if _, err := os.Stat(name); err == nil {
		return name
	}
	for rest, ok := filepath.ToSlash(name), true; ok; _, rest, ok = strings.Cut(rest, "/") {
		if found := findFile(".", rest); found != "" {
			return found
		}
	}
	return name
}
