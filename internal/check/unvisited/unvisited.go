// Package unvisited finds the members of a C or C++ program's types that its visit leaves out.
//
// Each use of LAIGE_FIELD, LAIGE_FIELDS, LAIGE_ID or LAIGE_SKIP leaves a listing in the program: a
// variable with a pointer to the type, and the names of some members. The debug information has
// the type's other members. A type is audited if one of the first two visits it, or a serializer, or a function laige_fields.
//
// Only LAIGE_FIELDS is known to list all that is visited. In any other type a member also counts as
// visited if a run has shown a field of its name, or if it is a struct that is itself audited. So
// a member is missed if it has the name of a visited member of another type.
package unvisited

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Result is what an audit has found. Its lists are sorted.
type Result struct {
	// Types counts the audited types, and Unvisited has their members that are left out, as Type.member.
	Types     int
	Unvisited []string

	// Unknown has the visited types of which nothing can be said, because the program
	// lacks their definitions, or because the run has shown none of their names.
	Unknown []string
}

// The names of listings start with these.
const (
	wholeList = "laige_listed_"
	partList  = "laige_visited_"

	// An id or a skip does not make a type a visited one. It may be a row of a table that the state only points to.
	exemptList = "laige_exempt_"
)

// An auditor has what the listings say of each type.
type auditor struct {
	*program
	inWholeList, inPartList, exempt map[*record]set
	seen                            set
}

type set map[string]bool

var identifier = regexp.MustCompile(`[\pL_$][\pL\d_$]*`)

// Audit reads the program at a path. The names are those that a run of it has given to fields and scopes.
func Audit(path string, names []string) (Result, error) {
	file, err := elf.Open(path)
	if err != nil {
		return Result{}, errors.New("the audit reads the debug information of a Linux program; give the program itself, and no script that starts it")
	}
	defer file.Close()
	p, err := readProgram(file)
	if err != nil {
		return Result{}, err
	}
	a := auditor{program: p, inWholeList: map[*record]set{}, inPartList: map[*record]set{}, exempt: map[*record]set{}, seen: set{}}
	for _, name := range identifier.FindAllString(strings.Join(names, " "), -1) {
		a.seen[name] = true
	}
	for _, v := range p.variables {
		a.addListing(v)
	}
	for _, r := range p.selfVisiting {
		a.addEntry(a.inPartList, cmp.Or(p.definitions[r.qualified], r), "")
	}
	if len(a.inWholeList)+len(a.inPartList) == 0 {
		return Result{}, errors.New("the debug information names no visited type; build the visit with -g, and let it use LAIGE_FIELD or LAIGE_FIELDS")
	}
	return a.result(), nil
}

func (a *auditor) addListing(v variable) {
	listing := a.recordAt(v.typeAt)
	if listing == nil || len(listing.members) != 2 {
		return
	}
	owner := a.recordAt(a.pointers[a.resolve(listing.members[0].typeAt)])
	text, hasText := a.textOf(v)
	// LAIGE_SKIP has its names as the members of a struct.
	if skipped := a.recordAt(listing.members[1].typeAt); skipped != nil {
		text = ""
		for _, m := range skipped.members {
			text += m.name + ","
		}
	}
	lists, isWhole := a.inPartList, strings.HasPrefix(v.name, wholeList)
	if isWhole {
		lists = a.inWholeList
	} else if strings.HasPrefix(v.name, exemptList) {
		lists = a.exempt
	}
	if owner == nil || (isWhole && !hasText) {
		return
	}
	for entry := range strings.SplitSeq(text, ",") {
		a.addEntry(lists, owner, entry)
	}
}

// addEntry takes in a member such as "hp", or a part of one such as "box.size".
func (a *auditor) addEntry(lists map[*record]set, owner *record, entry string) {
	first, rest, isPart := strings.Cut(entry, ".")
	name := identifier.FindString(first)
	if lists[owner] == nil {
		lists[owner] = set{}
	}
	lists[owner][name] = true
	for _, m := range owner.members {
		if inner := a.recordAt(m.typeAt); isPart && m.name == name && inner != nil && !strings.ContainsAny(entry, "(>") {
			a.addEntry(a.inPartList, inner, rest)
		}
	}
}

func (a *auditor) result() (r Result) {
	audited := maps.Clone(a.inPartList)
	maps.Copy(audited, a.inWholeList)
	names := set{}
	for owner := range audited {
		left, visited := a.sort(owner, owner, nil)
		switch {
		case owner.isUnion:
		case !owner.isDefined || (visited == 0 && len(left) > 0):
			r.Unknown = append(r.Unknown, owner.name)
		default:
			names[owner.name] = true
			for _, member := range left {
				r.Unvisited = append(r.Unvisited, owner.name+"."+member)
			}
		}
	}
	r.Types = len(names)
	slices.Sort(r.Unvisited)
	slices.Sort(r.Unknown)
	r.Unvisited, r.Unknown = slices.Compact(r.Unvisited), slices.Compact(r.Unknown)
	return r
}

// sort returns the members of a part of a type that are left out, and counts the others.
// The part is the type, a base of it, or an anonymous member. The lists are of the parts around it.
func (a *auditor) sort(owner, part *record, lists []set) (left []string, visited int) {
	whole, hasWholeList := a.inWholeList[owner]
	lists = append(slices.Clip(lists), whole, a.inPartList[part], a.exempt[part])
	if !hasWholeList {
		lists = append(lists, a.seen, a.inWholeList[part])
	}
	descend := func(typeAt dwarf.Offset) {
		if inner := a.recordAt(typeAt); inner != nil && !inner.isOfLibrary() {
			innerLeft, innerVisited := a.sort(owner, inner, lists)
			visited += innerVisited
			// One member of a union stands for all.
			if !inner.isUnion || innerVisited == 0 {
				left = append(left, innerLeft...)
			}
		}
	}
	for _, base := range part.bases {
		descend(base)
	}
	for _, m := range part.members {
		inner := a.recordAt(m.typeAt)
		isListed := slices.ContainsFunc(lists, func(list set) bool { return list[m.name] })
		isAudited := a.inWholeList[inner] != nil || a.inPartList[inner] != nil
		switch {
		case m.name == "":
			descend(m.typeAt)
		case isListed || (isAudited && !hasWholeList):
			visited++
		default:
			left = append(left, m.name)
		}
	}
	return left, visited
}
