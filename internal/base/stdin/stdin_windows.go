package stdin

import "syscall"

// hide replaces the handle from which package os will make os.Stdin.
func hide() (uintptr, bool) {
	null, err := syscall.Open("NUL", syscall.O_RDONLY, 0)
	if err != nil {
		return 0, false
	}
	commands := syscall.Stdin
	syscall.Stdin = null
	return uintptr(commands), true
}
