package proc

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Locate returns the path of a program. It finds a bare name in the current directory first, as the C++ tool does.
func Locate(path string) string {
	if filepath.Base(path) != path {
		return path
	}
	here := "." + string(filepath.Separator) + path
	if _, err := exec.LookPath(here); err == nil {
		return here
	}
	if info, err := os.Stat(here); err == nil && !info.IsDir() {
		// A file that a launcher runs need not be executable.
		return here
	}
	if found, err := exec.LookPath(path); err == nil {
		return found
	}
	return path
}
