package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// An image knows a constant by its number, and one more constant shifts all the later numbers.
// So a report knows it by a name: the path by which Setup had it.

// pathTo names a span of the group's scan.
func (g *constGroup) pathTo(index int32) string {
	// The root leads to the slice of values, and that to the span with what the fields held.
	const valuesSpan = 2
	var hops []string
	sp := &g.spans[index]
	for ; sp.Parent > valuesSpan; sp = &g.spans[sp.Parent] {
		hops = append(hops, g.spans[sp.Parent].pathWithin(sp.slot, true))
	}
	if sp.Parent < valuesSpan {
		// No state leads to the scan's own memory.
		return g.Name
	}
	values := g.spans[valuesSpan]
	offset := int(uintptr(sp.slot) - uintptr(values.Start))
	holder := offset / values.Shape.Size.Memory
	values.Start, values.Count = values.Shape.At(values.Start, holder), 1
	hops = append(hops, values.pathWithin(sp.slot, true), g.holders[holder])
	slices.Reverse(hops)
	path := strings.Join(hops, "")
	if strings.Contains(path, "[...]") {
		// Such a path leads to several objects, so only the number tells them apart.
		return ""
	}
	if word := shape.AsWord(text.Printable(path)); word != path {
		// What has been cut off may be all that tells it from another.
		return fmt.Sprintf("%s~%08x", text.Clip(word, graph.MaxName/2), uint32(xxh3.HashString(path)))
	}
	return path
}

// ConstantNames returns the names by the constants' indexes. Unless all are wanted, it may leave
// those empty to which the state has never led. The result is valid until the next call.
func (v *Values) ConstantNames(wantsAll bool) []string {
	c := v.Constants
	if c.names == nil && len(c.Objects) > 0 {
		c.names = make([]string, len(c.Objects))
	}
	for _, g := range c.Groups {
		for i, span := range g.spanOf {
			if index := g.first + i; c.names[index] == "" && (wantsAll || c.isMet[index]) {
				c.names[index] = g.pathTo(span)
			}
		}
	}
	return c.names
}
