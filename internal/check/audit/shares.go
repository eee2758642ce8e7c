package audit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/laige-go/laige/internal/state/graph"
)

// A Share is the objects that one field of a type leads to, in all values of that type.
type Share struct {
	Field          string
	Bytes, Objects int
}

// Work is what it takes to look at the share.
func (s Share) Work() int { return s.Bytes + graph.ObjectWork*s.Objects }

// A share is listed if it is at least 1/minPart of all work. A constant must also be worth a line of code.
const (
	minPart              = 100
	minBytes, minObjects = 4096, 100
)

func (s Share) isWorthIt(allWork int) bool {
	return s.Work() >= allWork/minPart && (s.Bytes >= minBytes || s.Objects >= minObjects)
}

func totalWork(g *graph.Graph) int {
	return Share{Bytes: len(g.Image[graph.Data]) + len(g.Image[graph.Text]), Objects: len(g.Blocks)}.Work()
}

func byWork(a, b Share) int {
	return cmp.Or(cmp.Compare(b.Work(), a.Work()), cmp.Compare(a.Field, b.Field))
}

// largestShares gives each object to the field that owns it, and returns the fields with the most.
func largestShares(g *graph.Graph) []Share {
	shares := map[string]Share{}
	for link := range g.Links {
		if link.Owns {
			field := link.Path.Kind()
			shares[field] = Share{field, shares[field].Bytes + g.BlockSize(link.To), shares[field].Objects + 1}
		}
	}
	sorted := slices.SortedFunc(maps.Values(shares), byWork)
	return slices.DeleteFunc(sorted[:min(len(sorted), 10)], func(s Share) bool { return s.Work() < totalWork(g)/minPart })
}

// constantShares returns the fields that lead to much, of which nothing has changed.
// An object counts for one field, and the field that leads to the most comes first.
func constantShares(g *graph.Graph, changed []bool) (found []Share) {
	forward, backward := make([][]int, len(g.Blocks)), make([][]int, len(g.Blocks))
	targets := map[string][]int{}
	var unsteady []int
	for link := range g.Links {
		forward[link.From] = append(forward[link.From], link.To)
		backward[link.To] = append(backward[link.To], link.From)
		if link.From == 0 || changed[link.To] {
			unsteady = append(unsteady, link.To)
		}
		if link.Path.Owner() != "" {
			targets[link.Path.Kind()] = append(targets[link.Path.Kind()], link.To)
		}
	}
	leadsToChange := make([]bool, len(g.Blocks))
	reach(backward, unsteady, leadsToChange)
	maps.DeleteFunc(targets, func(_ string, blocks []int) bool {
		return slices.ContainsFunc(blocks, func(block int) bool { return leadsToChange[block] })
	})

	frozen := make([]bool, len(g.Blocks))
	measure := func(field string, marks []bool) Share {
		share := Share{Field: field}
		for _, block := range reach(forward, targets[field], marks) {
			share.Bytes += g.BlockSize(block)
			share.Objects++
		}
		return share
	}
	var candidates []Share
	for field := range targets {
		candidates = append(candidates, measure(field, make([]bool, len(g.Blocks))))
	}
	// Each constant makes the rest count for more.
	left := totalWork(g)
	for _, candidate := range slices.SortedFunc(slices.Values(candidates), byWork) {
		if candidate.isWorthIt(left) && measure(candidate.Field, slices.Clone(frozen)).isWorthIt(left) {
			found = append(found, measure(candidate.Field, frozen))
			left -= found[len(found)-1].Work()
		}
	}
	return found
}

// reach marks the blocks that some lead to, themselves included, and returns those that had no mark.
func reach(edges [][]int, from []int, marks []bool) (reached []int) {
	for stack := slices.Clone(from); len(stack) > 0; {
		block := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !marks[block] {
			marks[block] = true
			reached = append(reached, block)
			stack = append(stack, edges[block]...)
		}
	}
	return reached
}
