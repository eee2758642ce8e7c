package gobuild

import (
	"context"
	"fmt"
	"go/version"
	"os/exec"
	"runtime"
	"strings"
)

// CheckVersion reports a go command that is newer than this program, when it runs in
// a directory. Our type checker would then fail all over its standard library.
func CheckVersion(ctx context.Context, dir string) error {
	cmd := exec.CommandContext(ctx, "go", "env", "GOVERSION")
	cmd.Dir = dir
	// If this fails, so will the caller's own use of the command, with more to say.
	out, _ := cmd.Output()
	return compareVersions(runtime.Version(), string(out))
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
