//go:build !linux

package proc

import "syscall"

//lint:ignore U1000 only Unix systems call it
func dieWithParent(*syscall.SysProcAttr) {}

// AdoptOrphans does nothing here. No process can leave a Windows job, and
// other systems cannot follow one that leaves its group.
func AdoptOrphans() (killAll func()) { return func() {} }
