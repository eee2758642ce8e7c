//go:build unix

package proc

import (
	"os/exec"
	"syscall"
)

// startTree starts cmd in a process group of its own. Ctrl-C no longer reaches
// it there, so the caller has to handle that signal.
func startTree(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() {
		syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		// The child itself may have left its group.
		cmd.Process.Kill()
	}, nil
}

func signalOf(exit *exec.ExitError) int {
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return int(status.Signal())
	}
	return 0
}
