//go:build !unix && !windows

package proc

import (
	"errors"
	"os/exec"
)

func startTree(*exec.Cmd) (kill func(), err error) { return nil, errors.ErrUnsupported }
