package instrument

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	probes "github.com/laige-go/laige/internal/tool/probe"
)

// An Overlay lets the go command see other contents for files, or files that do
// not exist. Nothing outside its directory is written.
type Overlay struct {
	// Dir holds the contents.
	Dir string

	replace map[string]string
	files   int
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

// Drop gives a file its own contents back.
func (o *Overlay) Drop(path string) { delete(o.replace, path) }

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
