//go:build !js

package vet_test

import (
	"fmt"
	"log"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/laige-go/laige/vet"
)

// A game's own tests can run the analyzer, as can any linter that is built on package analysis.
func Example() {
	loaded, err := packages.Load(&packages.Config{Dir: "testdata/lib", Mode: packages.LoadAllSyntax | packages.NeedModule}, ".")
	if err != nil {
		log.Fatal(err)
	}
	result, err := checker.Analyze([]*analysis.Analyzer{vet.Analyzer}, loaded, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range result.Roots[0].Diagnostics {
		fmt.Println(d.Message)
	}
	// Output: time.Now reads the clock; count ticks instead (in lib.Marked) [clock]
}
