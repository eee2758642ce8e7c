package audit

import (
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
)

// seedIsSilenced reports whether this program has a call of math/rand's Seed, which
// does nothing unless a setting or an old go line says so.
func seedIsSilenced() bool {
	settings := os.Getenv("GODEBUG")
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "DefaultGODEBUG" {
				settings = s.Value + "," + settings
			}
		}
	}
	// A later setting overrides an earlier one.
	isActive := strings.LastIndex(settings, "randseednop=0") > strings.LastIndex(settings, "randseednop=1")
	return !isActive && isLinked("math/rand.Seed")
}

// isLinked reports whether the linker has kept a function, as it does only if
// some code calls it. The runtime's functions come first in a program.
func isLinked(name string) bool {
	const stride = 16
	for pc := reflect.ValueOf(runtime.GC).Pointer(); ; pc += stride {
		f := runtime.FuncForPC(pc)
		if f == nil || f.Name() == name {
			return f != nil
		}
	}
}
