//go:build !unix && !windows

package stdin

func hide() (uintptr, bool) { return 0, false }
