// Laige-vet finds what can desync a game, before it runs:
//
//	laige-vet ./...
//	go vet -vettool=$(which laige-vet) ./...
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/analysis/unitchecker"
	"golang.org/x/tools/go/packages"

	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/vet"
)

// The exit codes are those of every Go analyzer.
const (
	exitFailed = 1
	exitFound  = 3
)

func main() {
	// The go vet command runs us with -flags, with -V=full, and then with a .cfg file for each package.
	switch last := os.Args[len(os.Args)-1]; {
	case last == "--version":
		fmt.Println(cli.VersionLine("laige-vet"))
	case last == "-V=full":
		// Only this run's output is shown.
		exitOn(gobuild.PrepareLoad(context.Background(), ""))
		unitchecker.Main(vet.Analyzer)
	case last == "-flags" || strings.HasSuffix(last, ".cfg"):
		unitchecker.Main(vet.Analyzer)
	default:
		run()
	}
}

func run() {
	flags := &vet.Analyzer.Flags
	flags.Init("laige-vet", flag.ExitOnError)
	flags.Usage = func() {
		fmt.Fprintf(flags.Output(), "laige-vet: %s\n\nUsage: laige-vet [flags] PACKAGES\n\n", vet.Analyzer.Doc)
		flags.PrintDefaults()
	}
	asJSON := flags.Bool("json", false, "print every finding as JSON")
	tags := flags.String("tags", "", "the build tags, separated by commas")
	newBaseline := flags.String("write-baseline", "", "list all of today's findings in this `file`, for -baseline")
	flags.Parse(os.Args[1:])
	if flags.NArg() == 0 {
		flags.Usage()
		os.Exit(exitFailed)
	}
	if *newBaseline != "" && flags.Lookup("baseline").Value.String() != "" {
		exitOn(errors.New("-write-baseline does not go with -baseline"))
	}
	result, err := analyze(flags.Args(), *tags)
	exitOn(err)
	switch {
	case *newBaseline != "":
		exitOn(writeBaseline(*newBaseline, result))
	case *asJSON:
		exitOn(result.PrintJSON(os.Stdout))
	default:
		listsProducts := false
		flags.Visit(func(f *flag.Flag) { listsProducts = listsProducts || f.Name == "fuse" })
		if printFindings(os.Stderr, result, listsProducts) > 0 {
			os.Exit(exitFound)
		}
	}
}

func analyze(patterns []string, tags string) (*checker.Graph, error) {
	if err := gobuild.PrepareLoad(context.Background(), ""); err != nil {
		return nil, err
	}
	console := cli.NewConsole(os.Stderr)
	console.Status("loading packages")
	defer console.Status("")
	config := &packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule}
	if tags != "" {
		config.BuildFlags = []string{"-tags=" + tags}
	}
	loaded, err := packages.Load(config, patterns...)
	console.Status("")
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, errors.New("the packages do not load")
	}
	if len(loaded) == 0 {
		return nil, fmt.Errorf("%s matched no packages", strings.Join(patterns, " "))
	}
	var done atomic.Uint64
	analyzer, progress := *vet.Analyzer, console.Progress("checking packages")
	analyzer.Run = func(pass *analysis.Pass) (any, error) {
		defer func() { progress(done.Add(1), 0) }()
		return vet.Analyzer.Run(pass)
	}
	result, err := checker.Analyze([]*analysis.Analyzer{&analyzer}, loaded, nil)
	if err != nil {
		return nil, err
	}
	for _, root := range result.Roots {
		err = cmp.Or(err, root.Err)
	}
	return result, err
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "laige-vet:", err)
		os.Exit(exitFailed)
	}
}
