// Laige-vet finds what can desync a game, before it runs:
//
//	laige-vet ./...
//	go vet -vettool=$(which laige-vet) ./...
package main

import (
	"fmt"
	"os"

	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/vet"
)

func main() {
	// The other flags are those of every Go analyzer.
	if len(os.Args) == 2 && os.Args[1] == "--version" {
		fmt.Println(cli.VersionLine("laige-vet"))
		return
	}
	singlechecker.Main(vet.Analyzer)
}
