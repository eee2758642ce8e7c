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
	"maps"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/laige-go/laige/internal/check/vetrules"
)

// Analyzer reports code that a simulation can reach, and that can desync it. With
// its flag "exported", every exported function counts as simulation, which suits a library.
//
// Each finding has the name of its rule as its Category, and a flag of that name
// turns the rule off. The flag "baseline" names a file of findings to pass over.
var Analyzer = &analysis.Analyzer{
	Name: "laige",
	Doc: `find what can desync a deterministic simulation

It starts from a game's Setup, systems and hooks, and from functions marked
//laige:deterministic. The comment //laige:ok REASON accepts a line.`,
	Requires:   []*analysis.Analyzer{inspect.Analyzer},
	FactTypes:  []analysis.Fact{new(graph)},
	ResultType: reflect.TypeFor[vetrules.Doubts](),
	Run:        run,
}

var (
	exportedFlag bool
	baselineFlag string
)

func init() {
	Analyzer.Flags.BoolVar(&exportedFlag, "exported", false, "start from every exported function too, as for a library")
	Analyzer.Flags.StringVar(&baselineFlag, "baseline", "", "pass over the findings that this `file` lists")
	for _, r := range slices.Sorted(maps.Keys(ruleDocs)) {
		ruleIsOn[r] = Analyzer.Flags.Bool(string(r), true, "report "+ruleDocs[r])
	}
}

func run(pass *analysis.Pass) (any, error) {
	// What is wrong in these is known by name, and following calls into them would only add noise.
	foreign := isStandard(pass) || isEngine(pass.Pkg.Path()) || onlyShows(pass.Pkg.Path())
	if foreign && !exportedFlag {
		return vetrules.Doubts(nil), nil
	}
	c := newCollector(pass, pass.ResultOf[inspect.Analyzer].(*inspector.Inspector))
	for _, imported := range pass.Pkg.Imports() {
		var fact graph
		if pass.ImportPackageFact(imported, &fact) {
			c.graph.merge(&fact)
		}
	}
	c.graph.IsUsers = c.isUsers()
	c.collect()
	c.findReached()
	c.findSeeds()
	doubts, err := c.report()
	if err != nil {
		return nil, err
	}
	if !foreign {
		pass.ExportPackageFact(c.graph)
	}
	return doubts, nil
}

// isStandard reports whether a package is of the standard library. Files that are
// named on the command line have no module either.
func isStandard(pass *analysis.Pass) bool {
	return (pass.Module == nil || pass.Module.Path == "") && pass.Pkg.Path() != "command-line-arguments"
}
