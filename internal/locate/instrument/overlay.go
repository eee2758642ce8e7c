package instrument

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"

	probes "github.com/laige-go/laige/internal/locate/probe"
)

// An Overlay lets the go command see other contents for files, or files that do
// not exist. Nothing outside its directory is written.
type Overlay struct {
	// Dir holds the contents.
	Dir string

	// own has the user's part of replace.
	replace, own map[string]string
	files        int
}

// Set gives a file its contents.
func (o *Overlay) Set(path string, contents []byte) error {
	if o.replace == nil {
		o.replace = map[string]string{}
	}
	o.files++
	o.replace[path] = filepath.Join(o.Dir, strconv.Itoa(o.files)+filepath.Ext(path))
	return os.WriteFile(o.replace[path], contents, 0o600)
}

// Adopt takes in a user's own overlay, as [ReadOverlay] returns it.
func (o *Overlay) Adopt(replace map[string]string) { o.replace, o.own = maps.Clone(replace), replace }

// ReadOverlay reads the file of an -overlay flag, for a go command that runs in a directory.
func ReadOverlay(path, dir string) (map[string]string, error) {
	inDir := func(name string) string {
		if name == "" || filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(dir, name)
	}
	data, err := os.ReadFile(inDir(path))
	var file struct{ Replace map[string]string }
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	replace := map[string]string{}
	for name, contents := range file.Replace {
		name = inDir(name)
		// The go command runs where no link leads, so the names must be of that sort too.
		if real, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil {
			name = filepath.Join(real, filepath.Base(name))
		}
		replace[name] = inDir(contents)
	}
	return replace, err
}

// Drop gives a file its own contents back.
func (o *Overlay) Drop(path string) {
	delete(o.replace, path)
	if contents, ok := o.own[path]; ok {
		o.replace[path] = contents
	}
}

// AddProbes makes package probe appear in a directory.
func (o *Overlay) AddProbes(dir string) error {
	names, _ := fs.Glob(probes.Source, "*.go") // The pattern is sound.
	for _, name := range names {
		source, _ := probes.Source.ReadFile(name) // It has just been listed.
		if err := o.Set(filepath.Join(dir, name), source); err != nil {
			return err
		}
	}
	return nil
}

// Flag saves the overlay, and returns the flag that gives it to the go command.
func (o *Overlay) Flag() (string, error) {
	path := filepath.Join(o.Dir, "overlay.json")
	list, _ := json.Marshal(struct{ Replace map[string]string }{o.replace}) // These are strings.
	return "-overlay=" + path, os.WriteFile(path, list, 0o600)
}
