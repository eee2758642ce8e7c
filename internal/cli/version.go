package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by the Makefile.
var version string

// BuildName tells this build from others, in one word.
func BuildName() string {
	const module = "github.com/laige-go/laige"
	info, ok := debug.ReadBuildInfo()
	if version != "" || !ok {
		return cmp.Or(version, "devel")
	}
	for _, m := range append(info.Deps, &info.Main) {
		if m.Path == module && m.Replace == nil && m.Version != "" && m.Version != "(devel)" {
			return m.Version
		}
	}
	return "devel"
}

// VersionLine is what a tool prints for --version.
func VersionLine(tool string) string {
	return fmt.Sprintf("%s %s (%s %s/%s)", tool, BuildName(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
