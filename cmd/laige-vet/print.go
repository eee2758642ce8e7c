package main

import (
	"cmp"
	"fmt"
	"go/token"
	"io"
	"slices"

	"golang.org/x/tools/go/analysis/checker"

	"github.com/laige-go/laige/internal/check/vetrules"
)

// A finding is a diagnostic as it is printed.
type finding struct {
	at            token.Position
	rule, message string
	doubt         int
}

// printFindings prints the likeliest first, and returns how many there are.
func printFindings(w io.Writer, result *checker.Graph, listsProducts bool) int {
	var all []finding
	for _, root := range result.Roots {
		doubts, _ := root.Result.(vetrules.Doubts)
		for _, d := range root.Diagnostics {
			at := root.Package.Fset.Position(d.Pos)
			at.Offset = 0
			all = append(all, finding{at, d.Category, d.Message, doubts[d.Pos]})
		}
	}
	byPlace := func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.at.Filename, b.at.Filename), a.at.Line-b.at.Line, a.at.Column-b.at.Column, cmp.Compare(a.message, b.message))
	}
	// Several packages may report one line.
	slices.SortFunc(all, func(a, b finding) int { return cmp.Or(byPlace(a, b), a.doubt-b.doubt) })
	all = slices.CompactFunc(all, func(a, b finding) bool { return byPlace(a, b) == 0 })
	slices.SortStableFunc(all, func(a, b finding) int { return a.doubt - b.doubt })
	if !listsProducts {
		all = joinProducts(all)
	}
	for _, f := range all {
		fmt.Fprintf(w, "%v: %s\n", f.at, f.message)
	}
	return len(all)
}

// mostProducts is the most fused products that are better mended one by one.
const mostProducts = 20

// joinProducts makes one finding of many fused products, because one flag of the compiler cures them all.
func joinProducts(all []finding) []finding {
	others := slices.DeleteFunc(slices.Clone(all), func(f finding) bool { return f.rule == "fuse" })
	count := len(all) - len(others)
	if count <= mostProducts {
		return all
	}
	first := all[slices.IndexFunc(all, func(f finding) bool { return f.rule == "fuse" })]
	first.message = fmt.Sprintf("some targets fuse a product with a sum and round once, here and in %d more places; "+
		"build every release with -gcflags=all=-d=fmahash=qn and pass -fuse=false, or list the places with -fuse [fuse]", count-1)
	return append(others, first)
}
