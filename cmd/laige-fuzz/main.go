// Laige-fuzz fuzzes the file parsers and the built-in games.
package main

import (
	"os"

	"github.com/laige-go/laige/internal/cli"
)

func main() { os.Exit(cli.Fuzz(os.Args)) }
