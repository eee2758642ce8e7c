// Package vet finds the causes of desyncs before they run.
//
// [Analyzer] starts from a game's Setup, its systems and its hooks, but not its
// bot, and from functions whose doc comment has the line
//
//	//laige:deterministic
//
// It follows their calls, through interfaces and across packages, and reports
// what can differ between machines or runs. A comment on a line, on the line
// before it, or in a function's doc comment accepts what is found there:
//
//	//laige:ok REASON
//
// No game links this package.
package vet

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
)

// Analyzer reports code that a simulation can reach, and that can desync it. With
// its flag "exported", every exported function counts as simulation, which suits a library.
var Analyzer = &analysis.Analyzer{
	Name: "laige",
	Doc: `find what can desync a deterministic simulation

It starts from a game's Setup, systems and hooks, and from functions marked
//laige:deterministic. The comment //laige:ok REASON accepts a line.`,
	Requires:  []*analysis.Analyzer{inspect.Analyzer},
	FactTypes: []analysis.Fact{new(graph)},
	Run:       run,
}

var exportedFlag bool

func init() {
	Analyzer.Flags.BoolVar(&exportedFlag, "exported", false, "start from every exported function too, as for a library")
}

func run(pass *analysis.Pass) (any, error) {
	// What is wrong in these is known by name, and following calls into them would only add noise.
	foreign := isStandard(pass) || isEngine(pass.Pkg.Path()) || onlyShows(pass.Pkg.Path())
	if foreign && !exportedFlag {
		return nil, nil
	}
	c := newCollector(pass, pass.ResultOf[inspect.Analyzer].(*inspector.Inspector))
	for _, imported := range pass.Pkg.Imports() {
		var fact graph
		if pass.ImportPackageFact(imported, &fact) {
			c.graph.merge(&fact)
		}
	}
	c.collect()
	c.report()
	if !foreign {
		pass.ExportPackageFact(c.graph)
	}
	return nil, nil
}

// isStandard reports whether a package is of the standard library. Files that are
// named on the command line have no module either.
func isStandard(pass *analysis.Pass) bool {
	return (pass.Module == nil || pass.Module.Path == "") && pass.Pkg.Path() != "command-line-arguments"
}

// A group is the findings of one sort that one call into another package reaches.
type group struct {
	pos     token.Pos
	message string
}

// report reports what this package's roots reach. What lies in another package is
// reported at the call that leaves this one.
func (c *collector) report() {
	reached := c.graph.reach(c.ownRoots())
	seen := map[string]bool{}
	var diagnostics []analysis.Diagnostic
	places, chains := map[group][]string{}, map[group]string{}
	for _, id := range slices.Sorted(maps.Keys(reached)) {
		path := reached[id]
		for _, f := range c.graph.Units[id].Findings {
			// One write of a variable stands for all.
			key := cmp.Or(f.Variable, id+f.Place+f.Message)
			if seen[key] || !c.graph.stands(f, path, reached) {
				continue
			}
			seen[key] = true
			if c.isOwn[id] {
				diagnostics = append(diagnostics, analysis.Diagnostic{Pos: f.pos, Message: fmt.Sprintf("%s (%s)", f.Message, c.graph.describe(path))})
				continue
			}
			g := group{c.exit(path), f.Message}
			if c.graph.Reported[key] {
				g.message = "see the findings of that package"
			}
			places[g], chains[g] = append(places[g], f.Place), cmp.Or(chains[g], c.graph.describe(path))
		}
	}
	maps.Copy(c.graph.Reported, seen)
	for g, list := range places {
		diagnostics = append(diagnostics, analysis.Diagnostic{Pos: g.pos, Message: fmt.Sprintf("%s: %s (%s)", listPlaces(list), g.message, chains[g])})
	}
	slices.SortFunc(diagnostics, func(a, b analysis.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.Message, b.Message))
	})
	for _, d := range diagnostics {
		c.Report(d)
	}
}

// listPlaces is short, because a physics library has hundreds.
func listPlaces(places []string) string {
	const most = 4
	if len(places) <= most {
		return strings.Join(places, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(places[:most], ", "), len(places)-most)
}

// exit returns the position of the last call on a path that lies in this package.
func (c *collector) exit(p *path) token.Pos {
	for ; p.from != nil; p = p.from {
		if c.isOwn[p.from.unit] {
			return p.call.pos
		}
	}
	return c.handovers[p.unit]
}

// The directives.
const (
	rootDirective = "//laige:deterministic"
	okDirective   = "//laige:ok"
)

func hasDirective(doc *ast.CommentGroup, directive string) bool {
	return doc != nil && slices.ContainsFunc(doc.List, func(c *ast.Comment) bool { return strings.Fields(c.Text)[0] == directive })
}

// A line is one of a file.
type line struct {
	file   *token.File
	number int
}

func (c *collector) lineOf(pos token.Pos) line {
	file := c.Fset.File(pos)
	return line{file, file.PositionFor(pos, false).Line}
}

// readAccepted notes the lines that a file accepts, and reports a directive that does nothing.
func (c *collector) readAccepted(file *ast.File) {
	// A comment that has its line to itself speaks of the line after its group.
	hasCode := map[line]bool{}
	for n := range ast.Preorder(file) {
		switch n.(type) {
		case *ast.Comment, *ast.CommentGroup:
		default:
			hasCode[c.lineOf(n.Pos())] = true
		}
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			words, here := strings.Fields(comment.Text), c.lineOf(comment.Pos())
			switch {
			case !strings.HasPrefix(words[0], "//laige:") || words[0] == rootDirective:
			case words[0] != okDirective:
				c.Reportf(comment.Pos(), "unknown directive; there are %s and %s REASON", rootDirective, okDirective)
			case len(words) == 1 || words[1] == "//":
				c.Reportf(comment.Pos(), "%s needs a reason, for whoever reads the line next", okDirective)
			case hasCode[here]:
				c.accepted[here] = true
			default:
				c.accepted[line{here.file, c.lineOf(group.End()).number + 1}] = true
			}
		}
	}
}
