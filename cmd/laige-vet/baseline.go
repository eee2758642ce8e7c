package main

import (
	"fmt"
	"os"

	"golang.org/x/tools/go/analysis/checker"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/vetrules"
)

func writeBaseline(path string, result *checker.Graph) error {
	// Several packages may report one line. The baseline has it as often as any one of them does.
	counts := map[vetrules.Finding]int{}
	var findings []vetrules.Finding
	for _, root := range result.Roots {
		own := map[vetrules.Finding]int{}
		for _, d := range root.Diagnostics {
			position := root.Package.Fset.Position(d.Pos)
			f := vetrules.Finding{Rule: d.Category, File: position.Filename, Line: position.Line}
			if own[f]++; own[f] > counts[f] {
				counts[f]++
				findings = append(findings, f)
			}
		}
	}
	if err := vetrules.WriteBaseline(path, findings); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "laige-vet: wrote %s to %s\n", text.Plural(len(findings), "finding"), path)
	return nil
}
