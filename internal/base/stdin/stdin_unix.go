//go:build unix

package stdin

import "syscall"

// hide replaces the descriptor itself, because C code and child processes read that too.
func hide() (uintptr, bool) {
	commands, err := syscall.Dup(syscall.Stdin)
	if err != nil {
		return 0, false
	}
	syscall.CloseOnExec(commands)
	syscall.Close(syscall.Stdin)
	// The lowest free descriptor is the one that was just closed.
	syscall.Open("/dev/null", syscall.O_RDONLY, 0)
	return uintptr(commands), true
}
