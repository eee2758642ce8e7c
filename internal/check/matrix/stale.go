package matrix

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/laige-go/laige/internal/base/text"
)

// producersOf returns how each source file of a program was compiled, by the file's path. It
// has none for a program that is not ELF, or that lacks debugging information.
func producersOf(path string) map[string]string {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.DWARF()
	if err != nil {
		return nil
	}
	producers := map[string]string{}
	for units := info.Reader(); ; units.SkipChildren() {
		unit, err := units.Next()
		if unit == nil || err != nil {
			return producers
		}
		producer, _ := unit.Val(dwarf.AttrProducer).(string)
		source, _ := unit.Val(dwarf.AttrName).(string)
		if dir, _ := unit.Val(dwarf.AttrCompDir).(string); !filepath.IsAbs(source) {
			source = filepath.Join(dir, source)
		}
		if strings.HasPrefix(producer, "GNU C") || strings.Contains(producer, "clang") {
			producers[source] = producer
		}
	}
}

// checkRebuilt reports a source file that two programs have from the same compiler and flags. One that
// is not on this machine is the system's. One from a library that is older than the builds gives a warning.
func checkRebuilt(native, other string, began time.Time) (warning string, err error) {
	before, after := producersOf(native), producersOf(other)
	libraries := oldLibraries(other, began)
	for _, source := range slices.Sorted(maps.Keys(after)) {
		if _, err := os.Stat(source); err != nil || before[source] != after[source] {
			continue
		}
		if libraries[stemOf(source)] == "" {
			return "", fmt.Errorf("%s was not compiled again for this target; let the command build everything again, as make -B does, or in the folder of $LAIGE_OUT. "+
				"If it is of a prebuilt library, let the command pass $LDFLAGS to the linker", text.Word(source))
		}
	}
	for _, library := range slices.Sorted(maps.Values(libraries)) {
		if !systemLibrary.MatchString(library) {
			return fmt.Sprintf("%s is prebuilt, so the target does not cover its code", text.Word(library)), nil
		}
	}
	return "", nil
}

var systemLibrary = regexp.MustCompile(`^/(usr/)?lib|/lib/(gcc|clang)/`)

// linkMapOf returns the path at which the linker is asked to list what it has put in a program.
func linkMapOf(program string) string { return program + ".map" }

var archiveMember = regexp.MustCompile(`(\S+\.a)\(([^)]+)\)`)

// oldLibraries returns the static libraries of a program that have not changed since a time, by the stems of their objects.
func oldLibraries(program string, since time.Time) map[string]string {
	linkMap, _ := os.ReadFile(linkMapOf(program)) // Without a map, no library is known.
	libraries := map[string]string{}
	isKnown := map[string]bool{}
	for _, match := range archiveMember.FindAllStringSubmatch(string(linkMap), -1) {
		if isKnown[match[0]] {
			continue
		}
		isKnown[match[0]] = true
		if info, err := os.Stat(match[1]); err == nil && info.ModTime().Before(since) {
			libraries[stemOf(match[2])] = match[1]
		}
	}
	return libraries
}

// stemOf returns what the names of a source file and of its object have in common.
func stemOf(path string) string {
	stem, _, _ := strings.Cut(filepath.Base(path), ".")
	return stem
}
