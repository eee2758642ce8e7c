package hooks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/native"
)

// This file finds the use of memory that was never written, is freed, or is out of bounds. One side is enough to see that.

// addFault adds the line that has allocated or freed some memory. It returns what a load of that memory does.
func addFault(d *proof.Draft, t *trace, fault deed) (meaning string) {
	stack := t.stack(fault.Node)
	deeds := map[deedKind]string{neverWritten: "this handed out the memory, %s, and nothing has set it since", freed: "this freed the memory, %s"}
	if len(stack) > 0 {
		d.Add(proof.Essential, lineAt(stack[0], proof.Call, deeds[fault.Kind], when(fault.Tick)))
	}
	// A pool or a factory says less than its caller.
	if len(stack) > 1 && stack[1].Function != "main" {
		d.Add(proof.Near, lineAt(stack[1], proof.Call, "it did so for this call"))
	}
	return readingOf(fault.Kind)
}

func readingOf(kind deedKind) string {
	return map[deedKind]string{
		neverWritten: "this reads memory that was never written",
		unsetLocal:   "this reads a local variable that was never written, as the compiler's fill in it shows",
		freed:        "this reads memory that is freed",
		outOfBounds:  "this reads out of bounds",
	}[kind]
}

func causeOfFault(kind deedKind) string {
	switch kind {
	case freed:
		return "The rules read an object that is freed, and so get whatever has taken its memory. Clear the pointers to it, or refer to it by an ID."
	case outOfBounds:
		return "The rules read out of bounds, and so get whatever lies beside the table. Check the index."
	}
	return "The value is uninitialised: it was never written, and holds whatever was in memory before. Give it a first value."
}

// confirmUnset clears the base of each "never written" that another run does not bear out. Code without hooks
// may have written the very value that lay there. In that run the heap starts with a pattern, so that it cannot have.
func (r *server) confirmUnset() {
	isUnset := func(e event) bool { return e.Deed.Kind == neverWritten }
	if !slices.ContainsFunc(r.base.events, isUnset) {
		return
	}
	// This is the line that has read the memory, if any, and the line that has allocated it.
	placesOf := func(t *trace, e event) [2]native.Frame { return [2]native.Frame{t.place(e.Node), t.place(e.Deed.Node)} }
	confirmed := map[[2]native.Frame]bool{}
	if filled, err := r.openServer(r.number, r.flavour, "LAIGE_HOOKS_FILL=1"); err == nil {
		filled.last = r.last
		if t, err := filled.traceWithFields(nil); err == nil {
			for _, e := range t.events {
				confirmed[placesOf(t, e)] = confirmed[placesOf(t, e)] || isUnset(e)
			}
		}
		filled.conn.Close()
	}
	for i, e := range r.base.events {
		if isUnset(e) && !confirmed[placesOf(r.base, e)] {
			r.base.events[i].Deed = deed{}
		}
	}
}

// blameUnsetField is for a field that has no value of its own.
func (s *search) blameUnsetField(sides []*server, names []string) bool {
	for _, r := range sides {
		faults := map[uint64]deed{}
		for _, e := range r.base.events {
			if e.Kind == fieldAtEnd && e.Deed.isFault() && e.Deed.Kind != outOfBounds {
				faults[e.Address] = e.Deed
			}
		}
		for _, name := range names {
			field, _ := r.base.fields.Find(name)
			var d proof.Draft
			if addFault(&d, r.base, faults[field.Address]); len(d.Links) == 0 {
				continue
			}
			d.Cause = causeOfFault(faults[field.Address].Kind)
			d.Links[0].Meaning += "; " + text.Term(name) + " has what lay there"
			s.conclude(&d, proof.Observed)
			return true
		}
	}
	return false
}

// blameLeftover is for a new object from a pool that says nothing of its blocks. The tick has set some of its fields, but not one that differs.
func (s *search) blameLeftover(t *trace, names []string) bool {
	for _, name := range names {
		field, ok := t.fields.Find(name)
		object := name[:strings.LastIndex(name, ".")+1]
		if !ok || object == "" || len(t.writesTo(name)) > 0 {
			continue
		}
		siblings := map[uint64]bool{}
		for _, other := range t.fields.Fields {
			siblings[other.Address] = strings.HasPrefix(other.Name(), object)
		}
		first := slices.IndexFunc(t.events, func(e event) bool { return e.Kind == store && siblings[e.Address] })
		if first < 0 || t.events[first].IsState {
			continue
		}
		d := proof.Draft{Cause: "The new object's " + text.Term(name) + " is uninitialised: it was never written, and holds what an earlier owner of that memory left. Set it, or clear the whole object."}
		d.Add(proof.Essential, lineAt(t.place(t.events[first].Node), proof.Write, "this sets up the new object, but nothing in the tick sets %s", text.Term(name)))
		for _, e := range t.events {
			if e.Kind == fieldAtEnd && e.Address == field.Address && e.Deed.Kind == written {
				d.Add(proof.Near, lineAt(t.place(e.Deed.Node), proof.Write, "this left the value there, %s, before the object had that memory", when(e.Deed.Tick)))
			}
		}
		s.conclude(&d, proof.Observed)
		return true
	}
	return false
}

// blameBadLoads looks for a line that loads bad memory, and whose value changes a field of the report.
func (s *search) blameBadLoads(sides []*server) bool {
	const mostSites = 40
	for _, r := range sides {
		var sites []int
		loads := map[int][]event{}
		for _, e := range r.base.events {
			if e.Kind != load || !e.Deed.isFault() {
				continue
			}
			site := s.asEvent(r.base, e).Site
			if loads[site] = append(loads[site], e); len(loads[site]) == 1 && len(sites) < mostSites {
				sites = append(sites, site)
			}
		}
		if r.subject().Steady() == nil && slices.ContainsFunc(sites, func(site int) bool { return r.blameIfItMatters(loads[site]) }) {
			return true
		}
	}
	return false
}

// blameIfItMatters gives some loads other values, and sees whether a field of the report then changes.
func (r *server) blameIfItMatters(loads []event) bool {
	for _, bits := range []uint64{0, 1, 0x3f800000} {
		var patches []locate.Event
		for _, e := range loads {
			patches = append(patches, locate.Event{Key: e.Key, Value: value{Size: e.Value.Size, Bits: bits}.pack()})
		}
		changed, err := r.traceWithFields(patches)
		if err != nil {
			continue
		}
		names := slices.DeleteFunc(differingFields(r.base, changed), func(name string) bool { return !r.isReported(name) })
		if len(names) == 0 {
			continue
		}
		var d proof.Draft
		meaning := addFault(&d, r.base, loads[0].Deed)
		d.Add(proof.Essential, lineAt(r.base.place(loads[0].Node), proof.Read, "%s, and %s depends on that", meaning, text.Term(names[0])))
		d.Cause = causeOfFault(loads[0].Deed.Kind)
		r.conclude(&d, proof.Observed)
		return true
	}
	return false
}

func (s *search) isReported(name string) bool {
	return slices.ContainsFunc(s.Report.Fields, func(field explain.Field) bool { return field.Name == name })
}

func (s *search) reportedNames() (names []string) {
	for _, field := range s.Report.Fields {
		names = append(names, field.Name)
	}
	return names
}

// openAlone returns a server whose experiments end with the report's step.
func (s *search) openAlone(side int, f flavour) (*server, error) {
	r, err := s.openServer(side, f)
	if err != nil {
		return nil, err
	}
	last := len(r.base.boundaries) - 1
	for last > 0 && !r.base.boundaries[last].isNamed(s.Report.Step) {
		last--
	}
	return r, r.endAt(cmp.Or(last, len(r.base.boundaries)-1))
}

// blameLocals runs the report's tick in a build whose local variables start with a pattern. Hooks use the stack too, and so change its garbage.
func (s *search) blameLocals() bool {
	s.tick = s.Report.Tick
	r, err := s.openAlone(0, filledLocals)
	return err == nil && (s.blameUnsetField([]*server{r}, s.reportedNames()) || s.blameBadLoads([]*server{r}))
}
