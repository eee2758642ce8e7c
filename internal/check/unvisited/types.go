package unvisited

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"strings"
)

// This file reads debug information. Package dwarf's own types lack base classes and namespaces, so it goes by the entries.

// A program is what the audit needs of a program's debug information.
type program struct {
	file *elf.File

	// targets has what each typedef, qualifier and array stands for, and pointers what each pointer leads to.
	targets, pointers map[dwarf.Offset]dwarf.Offset

	// records has the structs, classes and unions. Each compiled file has its own copy of
	// one, or only its name. So definitions has one copy for each qualified name.
	records     map[dwarf.Offset]*record
	definitions map[string]*record

	variables map[dwarf.Offset]variable

	// selfVisiting has the classes with a member function for laige.hpp, which may be called through a base.
	selfVisiting []*record

	// unit is the compiled file that is being read.
	unit *dwarf.Entry
}

// A record is a struct, a class or a union.
type record struct {
	// name has no namespace and no template arguments.
	name, qualified    string
	isUnion, isDefined bool
	members            []member
	bases              []dwarf.Offset
}

// A member without a name is an anonymous struct or union.
type member struct {
	name   string
	typeAt dwarf.Offset
}

// A variable is a listing, which the macros of laige.h and laige.hpp leave in the program.
type variable struct {
	name     string
	typeAt   dwarf.Offset
	location []byte

	// addresses is where the table of its compiled file's addresses starts.
	addresses int64
}

// A scope is an entry with children.
type scope struct {
	prefix string
	record *record
}

func readProgram(file *elf.File) (*program, error) {
	data, err := file.DWARF()
	if err != nil {
		return nil, errors.New("the program has no debug information; build it with -g, and do not strip it")
	}
	p := &program{
		file: file, unit: new(dwarf.Entry), targets: map[dwarf.Offset]dwarf.Offset{}, pointers: map[dwarf.Offset]dwarf.Offset{},
		records: map[dwarf.Offset]*record{}, definitions: map[string]*record{}, variables: map[dwarf.Offset]variable{},
	}
	scopes := []scope{{}}
	for entries := data.Reader(); ; {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			return p, err
		}
		if entry.Tag == 0 {
			scopes = scopes[:max(len(scopes)-1, 1)]
			continue
		}
		inner := p.add(entry, scopes[len(scopes)-1])
		if entry.Children {
			scopes = append(scopes, inner)
		}
	}
}

// add takes in an entry, and returns the scope of its children.
func (p *program) add(entry *dwarf.Entry, outer scope) scope {
	name, _ := entry.Val(dwarf.AttrName).(string)
	typeAt, _ := entry.Val(dwarf.AttrType).(dwarf.Offset)
	isDeclaration, _ := entry.Val(dwarf.AttrDeclaration).(bool)
	switch entry.Tag {
	case dwarf.TagCompileUnit:
		p.unit = entry
	case dwarf.TagNamespace:
		return scope{prefix: outer.prefix + name + "::"}
	case dwarf.TagStructType, dwarf.TagClassType, dwarf.TagUnionType:
		bare, _, _ := strings.Cut(name, "<")
		r := &record{name: bare, qualified: outer.prefix + name, isUnion: entry.Tag == dwarf.TagUnionType, isDefined: !isDeclaration}
		p.records[entry.Offset] = r
		if name != "" && r.isDefined && p.definitions[r.qualified] == nil {
			p.definitions[r.qualified] = r
		}
		return scope{prefix: r.qualified + "::", record: r}
	case dwarf.TagTypedef:
		p.targets[entry.Offset] = typeAt
		// In C, a struct often has no name but a typedef's.
		if r := p.records[typeAt]; r != nil && r.name == "" {
			r.name = name
		}
	case dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagArrayType:
		p.targets[entry.Offset] = typeAt
	case dwarf.TagPointerType:
		p.pointers[entry.Offset] = typeAt
	case dwarf.TagVariable:
		p.addVariable(entry, variable{name: name, typeAt: typeAt})
	case dwarf.TagSubprogram:
		if name == "laige_fields" && outer.record != nil {
			p.selfVisiting = append(p.selfVisiting, outer.record)
		}
	case dwarf.TagInheritance:
		if outer.record != nil {
			outer.record.bases = append(outer.record.bases, typeAt)
		}
	case dwarf.TagMember:
		// A static member is only declared here, and the pointer to the virtual functions is artificial.
		if outer.record != nil && !isDeclaration && entry.Val(dwarf.AttrArtificial) == nil {
			outer.record.members = append(outer.record.members, member{name, typeAt})
		}
	}
	return scope{prefix: outer.prefix}
}

// addVariable keeps a listing. In a namespace, one entry may declare it and another give its address.
func (p *program) addVariable(entry *dwarf.Entry, v variable) {
	if declaration, ok := entry.Val(dwarf.AttrSpecification).(dwarf.Offset); ok {
		v = p.variables[declaration]
	}
	if strings.HasPrefix(v.name, wholeList) || strings.HasPrefix(v.name, partList) || strings.HasPrefix(v.name, exemptList) {
		v.location, _ = entry.Val(dwarf.AttrLocation).([]byte)
		v.addresses, _ = p.unit.Val(dwarf.AttrAddrBase).(int64)
		p.variables[entry.Offset] = v
	}
}

// resolve looks through typedefs, qualifiers and arrays.
func (p *program) resolve(typeAt dwarf.Offset) dwarf.Offset {
	// Damaged information could go round in a circle.
	for range 100 {
		if target, ok := p.targets[typeAt]; ok {
			typeAt = target
		}
	}
	return typeAt
}

// recordAt returns the one copy of a type that stands for all, or nil if the type is no record.
func (p *program) recordAt(typeAt dwarf.Offset) *record {
	r := p.records[p.resolve(typeAt)]
	if r != nil && p.definitions[r.qualified] != nil {
		return p.definitions[r.qualified]
	}
	return r
}

// isOfLibrary reports whether the type is of the standard library, as some bases are.
func (r *record) isOfLibrary() bool { return strings.HasPrefix(r.qualified, "std::") }

// These operations of DWARF give an address: as it is, or by its index in a table.
const (
	opAddress      = 0x03
	opAddressIndex = 0xa1
)

// textOf returns the names in a listing. A copy that the linker has dropped has none.
func (p *program) textOf(v variable) (string, bool) {
	size := 8
	if p.file.Class == elf.ELFCLASS32 {
		size = 4
	}
	if len(v.location) < 2 {
		return "", false
	}
	encoded := make([]byte, 8)
	switch table := p.file.Section(".debug_addr"); {
	case v.location[0] == opAddress:
		copy(encoded[:size], v.location[1:])
	case v.location[0] == opAddressIndex && table != nil:
		index, _ := binary.Uvarint(v.location[1:])
		copy(encoded, read(table, v.addresses+int64(index)*int64(size), size))
	}
	// The names follow the pointer.
	address := binary.LittleEndian.Uint64(encoded) + uint64(size)
	for _, section := range p.file.Sections {
		if section.Flags&elf.SHF_ALLOC != 0 && section.Addr > 0 && address-section.Addr < section.Size {
			const longest = 1 << 14
			text, _, _ := bytes.Cut(read(section, int64(address-section.Addr), longest), []byte{0})
			return string(text), true
		}
	}
	return "", false
}

// read returns as many of the wanted bytes of a section as it has.
func read(section *elf.Section, offset int64, size int) []byte {
	r := section.Open()
	if _, err := r.Seek(offset, io.SeekStart); err != nil {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(r, int64(size)))
	return data
}
