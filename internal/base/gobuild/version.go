package gobuild

import (
	"context"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// PrepareLoad must come before packages are loaded in a directory. It reports a go command that is newer
// than this program, because our type checker would then fail all over its standard library.
//
// The go command may switch to another toolchain there. Package packages asks for the version in a way
// that does not switch, so this puts the right toolchain first on the path.
func PrepareLoad(ctx context.Context, dir string) error {
	cmd := exec.CommandContext(ctx, "go", "env", "GOVERSION", "GOROOT")
	cmd.Dir = dir
	out, err := cmd.Output()
	if err != nil {
		// So will the caller's own use of the command, with more to say.
		return nil
	}
	theirs, root, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	if err := compareVersions(runtime.Version(), theirs); err != nil || !strings.Contains(root, "toolchain@") {
		return err
	}
	return os.Setenv("PATH", filepath.Join(root, "bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))
}

func compareVersions(ours, theirs string) error {
	// A version may have experiments or a vendor's name after it.
	ours, _, _ = strings.Cut(ours, " ")
	theirs, _, _ = strings.Cut(strings.TrimSpace(theirs), " ")
	if !version.IsValid(ours) || version.Compare(version.Lang(theirs), version.Lang(ours)) <= 0 {
		return nil
	}
	return fmt.Errorf("this tool was built with %s, and cannot read code for the go command's %s; build it again with that one (make install)", ours, theirs)
}
