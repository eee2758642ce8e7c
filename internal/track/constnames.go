package track

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/state/graph"
)

// An image knows a constant by its number, and one more constant shifts all the later numbers.
// So a report knows it by a name: the path by which Setup had it.

// ConstantNames returns the names by the constants' indexes. Unless all are wanted, it may leave
// those empty to which the state has never led. The result is valid until the next call.
func (t *Tracker) ConstantNames(wantsAll bool) []string {
	c := t.scanner.constants
	if c.names == nil && len(c.objects) > 0 {
		c.names = make([]string, len(c.objects))
	}
	for _, g := range c.groups {
		for i, span := range g.spanOf {
			if index := g.first + i; c.names[index] == "" && (wantsAll || c.isMet[index]) {
				c.names[index] = g.pathTo(span)
			}
		}
	}
	return c.names
}

// pathTo names a span of the group's scan.
func (g *constGroup) pathTo(index int32) string {
	// The root leads to the slice of values, and that to the span with what the fields held.
	const valuesSpan = 2
	var hops []string
	sp := &g.spans[index]
	for ; sp.parent > valuesSpan; sp = &g.spans[sp.parent] {
		hops = append(hops, g.spans[sp.parent].pathWithin(sp.slot, true))
	}
	if sp.parent < valuesSpan {
		// No state leads to the scan's own memory.
		return g.name
	}
	values := g.spans[valuesSpan]
	offset := int(uintptr(sp.slot) - uintptr(values.start))
	holder := offset / values.shape.size.memory
	values.start, values.count = values.shape.at(values.start, holder), 1
	hops = append(hops, values.pathWithin(sp.slot, true), g.holders[holder])
	slices.Reverse(hops)
	path := strings.Join(hops, "")
	if strings.Contains(path, "[...]") {
		// Such a path leads to several objects, so only the number tells them apart.
		return ""
	}
	if word := asWord(text.Printable(path)); word != path {
		// What has been cut off may be all that tells it from another.
		return fmt.Sprintf("%s~%08x", text.Clip(word, graph.MaxName/2), uint32(xxh3.HashString(path)))
	}
	return path
}
