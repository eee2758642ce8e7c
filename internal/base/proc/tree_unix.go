//go:build unix

package proc

import (
	"io"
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
	pid := cmd.Process.Pid
	return func() {
		syscall.Kill(-pid, syscall.SIGKILL)
		// The child may have left its group.
		cmd.Process.Kill()
	}, nil
}

// await waits for the child to end, and returns what reading it ends with.
//
// The system stops a background group that uses the terminal, and nothing would
// ever wake it. Package exec cannot see that, so this waits by itself.
func await(cmd *exec.Cmd, kill func()) error {
	var usedTerminal bool
	for {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(cmd.Process.Pid, &status, syscall.WUNTRACED, nil)
		switch {
		case err == syscall.EINTR:
		case err != nil:
			return err
		case status.Stopped():
			if status.StopSignal() == syscall.SIGTTIN || status.StopSignal() == syscall.SIGTTOU {
				usedTerminal = true
				kill()
			}
		case usedTerminal:
			return ErrTerminal
		case status.Signaled():
			return &ExitError{Code: -1, Signal: int(status.Signal())}
		case status.ExitStatus() != 0:
			return &ExitError{Code: status.ExitStatus()}
		default:
			return io.EOF
		}
	}
}
