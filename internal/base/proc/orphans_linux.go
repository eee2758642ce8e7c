package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// dieWithParent has Linux kill the child even if this process is killed first.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// AdoptOrphans catches the descendants that leave their process group, as
// daemons do: Linux hands them to this process, and the function returned
// kills them. That affects the whole process, so only a main function may
// call it.
func AdoptOrphans() (killAll func()) {
	unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	// A shell that execs this program passes on its own children.
	spared := children(nil)
	return func() {
		// Killing an orphan hands us its own children, so look until none is left.
		for {
			orphans := children(spared)
			if len(orphans) == 0 {
				return
			}
			for pid := range orphans {
				if err := unix.Kill(pid, unix.SIGKILL); err != nil {
					// It would be found again for ever.
					spared[pid] = true
					continue
				}
				unix.Wait4(pid, nil, 0, nil)
			}
		}
	}
}

// children returns the set of this process's children, by process ID.
func children(except map[int]bool) map[int]bool {
	found := map[int]bool{}
	self := strconv.Itoa(os.Getpid())
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		// The line is "pid (name) state parent ...", and the name may hold anything.
		stat, _ := os.ReadFile(path)
		after := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
		if len(after) > 1 && string(after[1]) == self && !except[pid] {
			found[pid] = true
		}
	}
	return found
}
