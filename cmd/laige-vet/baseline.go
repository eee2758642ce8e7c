package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/vetrules"
	"github.com/laige-go/laige/vet"
)

// This file is -write-baseline. An analyzer sees one package at a time, so it cannot write the file itself.

const writeFlag, writeUsage = "write-baseline", "list all of today's findings in this `file`, for -baseline"

func asksToWrite(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && strings.HasPrefix(strings.TrimLeft(arg, "-"), writeFlag)
	})
}

func writeBaseline(args []string) error {
	flags := &vet.Analyzer.Flags
	flags.Init("laige-vet", flag.ExitOnError)
	path := flags.String(writeFlag, "", writeUsage)
	flags.Parse(args)
	if *path == "" || flags.NArg() == 0 || flags.Lookup("baseline").Value.String() != "" {
		return errors.New("usage: laige-vet -write-baseline FILE [rules' flags] PACKAGES, without -baseline")
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule}, flags.Args()...)
	if err != nil {
		return err
	}
	if packages.PrintErrors(loaded) > 0 || len(loaded) == 0 {
		return errors.New("the packages do not load, so no baseline was written")
	}
	result, err := checker.Analyze([]*analysis.Analyzer{vet.Analyzer}, loaded, nil)
	if err != nil {
		return err
	}
	// Several packages may report one line. The baseline has it as often as any one of them does.
	counts := map[vetrules.Finding]int{}
	var findings []vetrules.Finding
	for _, root := range result.Roots {
		if root.Err != nil {
			return root.Err
		}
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
	if err := vetrules.WriteBaseline(*path, findings); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "laige-vet: wrote %s to %s\n", text.Plural(len(findings), "finding"), *path)
	return nil
}
