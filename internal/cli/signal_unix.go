//go:build unix

package cli

import (
	"os"
	"os/signal"
	"syscall"
)

// reportBrokenPipes makes a write to a closed stdout fail, where it would kill
// the process before a recording is saved. Unlike Ignore, it is not inherited.
func reportBrokenPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// hangUp is the signal of a closed terminal, unless nohup has turned it off.
func hangUp() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return nil
	}
	return []os.Signal{syscall.SIGHUP}
}
