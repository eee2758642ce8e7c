//go:build !unix

package proc

import (
	"errors"
	"io"
	"os/exec"
)

// await waits for the child to end, and returns what reading it ends with.
func await(cmd *exec.Cmd, _ func()) error {
	err := cmd.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &ExitError{Code: exit.ExitCode()}
	}
	if err != nil {
		return err
	}
	return io.EOF
}
