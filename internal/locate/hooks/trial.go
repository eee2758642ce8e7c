package hooks

import (
	"cmp"
	"slices"

	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/native"
	"github.com/laige-go/laige/internal/protocol"
)

// This file turns what the experiments on two runs have found into lines.

// A trial is what the experiments on two runs have found.
type trial struct {
	*search
	*locate.Finding
	bases [2]*trace
	draft proof.Draft

	// hasLocalCause is set if a cause, or the first link, is a load from the stack.
	hasLocalCause bool
}

// events returns those of a difference on each side, and the place of either. A side that only gets there with patches has the zero event.
func (t *trial) events(d locate.Difference) (events [2]event, line proof.Line) {
	for side, base := range t.bases {
		if events[side] = base.find(d.Key); events[side].Key != 0 {
			line = lineAt(base.place(events[side].Node), proof.Read, "")
		}
	}
	if line.A, line.B = unpack(d.Own).String(), unpack(d.Value).String(); t.Patched == 1 {
		line.A, line.B = line.B, line.A
	}
	return events, line
}

func (t *trial) addCause(d locate.Difference) {
	events, line := t.events(d)
	cause := ""
	switch t.sites.sites[d.Site].kind {
	case floatMode:
		t.addMode(events, proof.Essential)
		return
	case chance:
		line.Kind, line.Meaning = proof.Value, "a result of the clock, of rand or of getpid causes the desync, here or in a library that this leads to"
		cause = "The result depends on the clock, or on a generator that the sides do not share. Count ticks, and draw from the game's own generator."
	case environment:
		line.Kind, line.Meaning = proof.Value, "this variable of the environment causes the desync"
		cause = "The result depends on something that differs between machines. Keep that out of the rules, or pass it in as input."
	case maths:
		line.Kind, line.Meaning = proof.Value, "the result of the maths library causes the desync"
		cause = causeOfMaths
	default:
		line.Meaning, cause = t.addOrigin(d, events, line)
	}
	t.draft.Cause = cmp.Or(t.draft.Cause, cause)
	t.draft.Add(proof.Essential, line)
	t.addModeIfChanged()
}

// addOrigin adds what a load has got its value from. It returns the meaning of the load's own line, and a sentence on the cause.
func (t *trial) addOrigin(d locate.Difference, events [2]event, line proof.Line) (meaning, cause string) {
	if meaning, cause := t.addAnyFault(events); meaning != "" {
		return meaning + ", which causes the desync", cause
	}
	isOrder := t.isOnlyOrder(d.Site)
	if !isOrder {
		if c := t.complaintAt(line); c != nil {
			return c.meaning() + ", which causes the desync", causeOfFault(c.kind)
		}
	}
	t.hasLocalCause = t.hasLocalCause || events[0].IsLocal || events[1].IsLocal
	t.addWriters(events)
	switch {
	case isOrder:
		return "the sides come to the same items here in another order, which causes the desync", causeOfOrder
	case t.Sync != nil:
		return "what this reads after a load causes the desync", "The rules read something that a load does not bring back as it was. Save it, or rebuild it from the state alone."
	}
	return "what this reads causes the desync", "The rules read something that differs between the sides although their states are equal. Visit it, pass it in as input, or keep it out of the rules."
}

// addAnyFault returns nothing unless one side's load is of bad memory.
func (t *trial) addAnyFault(events [2]event) (meaning, cause string) {
	for side, e := range events {
		if e.Deed.isFault() {
			return addFault(&t.draft, t.bases[side], e.Deed), causeOfFault(e.Deed.Kind)
		}
	}
	return "", ""
}

const causeOfOrder = "The result depends on the order of a container, which its addresses, its buckets or its history decide. Go through it in the order of an ID."

// isOnlyOrder reports whether a site loads the same values on both sides.
func (t *trial) isOnlyOrder(site int) bool {
	var values [2][]string
	for side, base := range t.bases {
		for _, e := range base.events {
			// What the line has worked out so far differs with the order, and so do the links of the container itself.
			isItem := e.Kind == load && !e.IsState && !e.IsLocal && e.Value.Kind != inBlock && e.Value.Kind != elsewhere
			if isItem && t.asEvent(base, e).Site == site {
				values[side] = append(values[side], e.Value.pack())
			}
		}
	}
	return !slices.Equal(values[0], values[1]) && slices.Equal(slices.Sorted(slices.Values(values[0])), slices.Sorted(slices.Values(values[1])))
}

// addWriters adds the last writer of what each side has loaded, the later first, and the callers of that one.
func (t *trial) addWriters(events [2]event) {
	later := asInt(events[1].Deed.Tick >= events[0].Deed.Tick)
	for i, side := range []int{later, 1 - later} {
		deed, other := events[side].Deed, t.bases[1-side].stack(events[1-side].Deed.Node)
		stack := t.bases[side].stack(deed.Node)
		if deed.Kind != written || len(stack) == 0 {
			continue
		}
		// What the other side has had since the set-up is only the usual value.
		if i == 1 && deed.Tick == 0 && events[later].Deed.Tick > 0 && t.Sync == nil {
			continue
		}
		t.draft.Add(proof.Origin, lineAt(stack[0], proof.Write, "on side %s, this last wrote what is read below, %s", protocol.SideName(side), when(deed.Tick)))
		if i == 0 && deed.Tick > 0 {
			addCallers(&t.draft, side, stack, [][]native.Frame{other}, proof.Helpful)
		}
	}
}

// addModeIfChanged is for a cause that has led one side to change the mode within the traced steps.
func (t *trial) addModeIfChanged() {
	ends := [2]event{t.bases[0].find(modeAtEnd), t.bases[1].find(modeAtEnd)}
	if ends[0].Value != ends[1].Value && t.bases[0].find(modeAtStart).Value == t.bases[1].find(modeAtStart).Value {
		t.addMode(ends, proof.Origin)
	}
}

func (t *trial) addMode(events [2]event, need proof.Need) {
	side := asInt(events[1].Deed.Kind == written && events[1].Deed.Tick >= events[0].Deed.Tick)
	stack := t.bases[side].stack(events[side].Deed.Node)
	t.draft.Cause = "The sides round floats in different modes. Put the mode back after that call, or set it again before each tick."
	if len(stack) > 0 {
		meaning := "side %s changed its rounding or denormal mode here or just before, %s, which causes the desync"
		t.draft.Add(need, lineAt(stack[0], proof.Value, meaning, protocol.SideName(side), when(events[side].Deed.Tick)))
		addCallers(&t.draft, side, stack[:min(len(stack), 2)], nil, proof.Helpful)
	}
}

// addBadLink adds a link that is a fault of its own, whatever has made the sides differ there. It reports whether it has.
func (t *trial) addBadLink(d locate.Difference) bool {
	// The line may have other loads too.
	for side, base := range t.bases {
		for _, e := range base.events {
			if e.Kind != load || !e.Deed.isFault() || t.asEvent(base, e).Site != d.Site || t.bases[1-side].find(e.Key).Value == e.Value {
				continue
			}
			meaning := addFault(&t.draft, base, e.Deed)
			t.draft.Add(proof.Essential, lineAt(base.place(e.Node), proof.Read, "%s, and so carries the difference on", meaning))
			t.draft.Cause = causeOfFault(e.Deed.Kind)
			return true
		}
	}
	if _, line := t.events(d); t.draft.Cause != causeOfOrder && t.isOnlyOrder(d.Site) {
		line.Meaning, t.draft.Cause = "the sides then come to the same items here in another order", causeOfOrder
		t.draft.Add(proof.Essential, line)
		return true
	}
	return false
}

// addLinks adds the first lines that carry the causes on.
func (t *trial) addLinks() {
	need := proof.Near
	for _, d := range t.Links {
		events, line := t.events(d)
		if t.addBadLink(d) {
			continue
		}
		t.hasLocalCause = t.hasLocalCause || (need == proof.Near && events[0].IsLocal)
		if line.Meaning = "this carries the difference on"; t.draft.Has(line) || events[0].IsState || need > proof.Helpful {
			continue
		}
		// The cause may have led one side to write that memory.
		for side, e := range events {
			if at := t.bases[side].place(e.Deed.Node); need == proof.Near && e.Deed.Kind == written && uint64(e.Deed.Tick) == t.tick && uint64(events[1-side].Deed.Tick) < t.tick {
				t.draft.Add(need, lineAt(at, proof.Write, "only side %s writes here what is read below", protocol.SideName(side)))
			}
		}
		t.draft.Add(need, line)
		need++
	}
}
