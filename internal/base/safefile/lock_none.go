//go:build !windows && (!unix || aix)

package safefile

import "os"

// WebAssembly has no file locks.
func heldElsewhere(*os.File) bool { return false }
