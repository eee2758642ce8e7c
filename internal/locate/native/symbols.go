// Package native has what the two back ends for C and C++ both need: a program's debug information, and the addresses of its fields.
package native

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"path/filepath"
	"slices"
	"sort"
	"strings"
)

// A Frame is a function, and the place in the source that it has come to.
type Frame struct {
	Function, File string
	Line, Column   int
}

// IsSystem reports whether a file belongs to the compiler, to the standard library or to Laige's headers, wherever those are installed.
func IsSystem(file string) bool {
	file = filepath.ToSlash(filepath.Clean(file))
	isIn := func(folder string) bool { return strings.Contains(file, folder) }
	return filepath.Base(file) == "laige.h" || filepath.Base(file) == "laige.hpp" || slices.ContainsFunc([]string{"/usr/include/", "/include/c++/", "/lib/gcc/", "/lib/gcc-cross/", "/lib/clang/"}, isIn)
}

// Symbols is the debug information of a program.
type Symbols struct {
	data *dwarf.Data

	// start is the address at which the file begins.
	start uint64
	units map[dwarf.Offset]*unit
	known map[uint64][]Frame
}

// A unit is one compiled file.
type unit struct {
	// dir is where it was compiled.
	dir  string
	rows []dwarf.LineEntry

	// calls has the functions and their inlined calls, each after those around it.
	calls []call
}

type call struct {
	ranges [][2]uint64

	// entry describes the function. from is where it is called, if it is inlined.
	entry *dwarf.Entry
	from  Frame
}

// Open reads a program.
func Open(path string) (*Symbols, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s := &Symbols{units: map[dwarf.Offset]*unit{}, known: map[uint64][]Frame{}}
	if at := slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD }); at >= 0 {
		s.start = file.Progs[at].Vaddr
	}
	if s.data, err = file.DWARF(); err != nil {
		return nil, errors.New("the program has no line numbers; build it with -g, and do not strip it")
	}
	return s, nil
}

// Files returns the source files of the program, as its debug information names them.
func (s *Symbols) Files() (names []string) {
	for r := s.data.Reader(); ; r.SkipChildren() {
		entry, _ := r.Next() // What has been read will do.
		if entry == nil {
			return names
		}
		if lines, _ := s.data.LineReader(entry); lines != nil {
			for _, file := range lines.Files() {
				if file != nil {
					names = append(names, filepath.Clean(file.Name))
				}
			}
		}
	}
}

// Frames returns those of the call before a return address, from the innermost inlined one out. The address counts from the start of the program.
func (s *Symbols) Frames(offset uint64) []Frame {
	frames, ok := s.known[offset]
	if !ok && offset != 0 {
		frames = s.lookUp(s.start + offset - 1)
		s.known[offset] = frames
	}
	return frames
}

func (s *Symbols) lookUp(address uint64) (frames []Frame) {
	r := s.data.Reader()
	entry, err := r.SeekPC(address)
	if err != nil {
		return nil
	}
	if s.units[entry.Offset] == nil {
		s.units[entry.Offset] = s.readUnit(entry, r)
	}
	u := s.units[entry.Offset]
	at := sort.Search(len(u.rows), func(i int) bool { return u.rows[i].Address > address }) - 1
	if at < 0 || u.rows[at].EndSequence || u.rows[at].File == nil {
		return nil
	}
	place := Frame{File: u.pathOf(u.rows[at].File), Line: u.rows[at].Line, Column: u.rows[at].Column}
	for _, c := range slices.Backward(u.calls) {
		if slices.ContainsFunc(c.ranges, func(span [2]uint64) bool { return span[0] <= address && address < span[1] }) {
			place.Function = s.nameOf(c.entry)
			if frames, place = append(frames, place), c.from; c.entry.Tag == dwarf.TagSubprogram {
				break
			}
		}
	}
	return frames
}

// readUnit takes a reader that is just past the unit's own entry.
func (s *Symbols) readUnit(top *dwarf.Entry, r *dwarf.Reader) *unit {
	u := new(unit)
	u.dir, _ = top.Val(dwarf.AttrCompDir).(string)
	lines, _ := s.data.LineReader(top) // A unit without lines gives no frames.
	if lines == nil {
		return u
	}
	for row := (dwarf.LineEntry{}); lines.Next(&row) == nil; {
		u.rows = append(u.rows, row)
	}
	// One sequence may end where the next begins.
	slices.SortStableFunc(u.rows, func(a, b dwarf.LineEntry) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(rank(a), rank(b)))
	})
	files := lines.Files()
	for entry, _ := r.Next(); entry != nil && entry.Tag != dwarf.TagCompileUnit; entry, _ = r.Next() {
		if entry.Tag != dwarf.TagSubprogram && entry.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		c := call{entry: entry, from: Frame{Line: number(entry, dwarf.AttrCallLine), Column: number(entry, dwarf.AttrCallColumn)}}
		if file := number(entry, dwarf.AttrCallFile); file < len(files) && files[file] != nil {
			c.from.File = u.pathOf(files[file])
		}
		if c.ranges, _ = s.data.Ranges(entry); len(c.ranges) > 0 {
			u.calls = append(u.calls, c)
		}
	}
	return u
}

func (u *unit) pathOf(file *dwarf.LineFile) string {
	if filepath.IsAbs(file.Name) {
		return filepath.Clean(file.Name)
	}
	return filepath.Join(u.dir, file.Name)
}

func rank(row dwarf.LineEntry) int {
	if row.EndSequence {
		return 0
	}
	return 1
}

func number(entry *dwarf.Entry, attribute dwarf.Attr) int {
	value, _ := entry.Val(attribute).(int64)
	return int(value)
}

// nameOf follows a function's entry to its declaration.
func (s *Symbols) nameOf(entry *dwarf.Entry) string {
	const mostLinks = 4
	for links := 0; entry != nil && links < mostLinks; links++ {
		if name, ok := entry.Val(dwarf.AttrName).(string); ok {
			return name
		}
		other, ok := cmp.Or(entry.Val(dwarf.AttrAbstractOrigin), entry.Val(dwarf.AttrSpecification)).(dwarf.Offset)
		if !ok {
			break
		}
		r := s.data.Reader()
		r.Seek(other)
		entry, _ = r.Next()
	}
	return ""
}
