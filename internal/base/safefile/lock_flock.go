//go:build unix && !aix

package safefile

import (
	"os"

	"golang.org/x/sys/unix"
)

// heldElsewhere takes the file's lock, or reports that it is taken. On a file
// system without locks, recording unlocked is better than not recording.
func heldElsewhere(f *os.File) bool {
	return unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) == unix.EWOULDBLOCK
}
