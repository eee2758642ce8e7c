package matrix

import (
	"os"
	"regexp"
	"strings"

	"github.com/laige-go/laige/internal/base/text"
)

// A Fault is a sanitizer's complaint about a run whose hashes agree. Another build may well differ there.
type Fault struct{ Complaint string }

func (f *Fault) Error() string { return f.Complaint }

// A misaligned read gives the same value on every machine that games run on, and the check of vptr needs all of a program rebuilt.
const sanitizerFlags = " -fsanitize=address,undefined -fno-sanitize=alignment,vptr -fno-omit-frame-pointer"

// sanitizerLauncher sends a program's stderr to a file. With gcc, the sanitizers' own option for that misses half of them.
func sanitizerLauncher(log string) []string {
	return []string{"env", "ASAN_OPTIONS=detect_leaks=0", "UBSAN_OPTIONS=", "sh", "-c", `exec "$@" 2>>"$0"`, log}
}

var complaintLine = regexp.MustCompile(`(?m)^(?:SUMMARY: AddressSanitizer: (.*)|(.*: runtime error: .*))$`)

// firstComplaint returns the first in a file of stderr, or "".
func firstComplaint(log string) string {
	printed, _ := os.ReadFile(log) // A program that never started has printed nothing.
	match := complaintLine.FindSubmatch(printed)
	if match == nil {
		return ""
	}
	return text.Printable(strings.TrimSpace(string(match[1]) + string(match[2])))
}
