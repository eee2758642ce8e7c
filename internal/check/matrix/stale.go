package matrix

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

// checkRebuilt reports a source file that two programs have from the same compiler and
// flags. One that is not on this machine is a library's.
func checkRebuilt(native, other string) error {
	before, after := producersOf(native), producersOf(other)
	for _, source := range slices.Sorted(maps.Keys(after)) {
		if _, err := os.Stat(source); err == nil && before[source] == after[source] {
			return fmt.Errorf("%s was not compiled again for this target; let the command build everything again, as make -B does, or in the folder of $LAIGE_OUT", text.Word(source))
		}
	}
	return nil
}
