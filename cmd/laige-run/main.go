// Laige-run plays a built-in game headless, and can record it.
package main

import (
	"os"

	"github.com/laige-go/laige/internal/cli"
)

func main() { os.Exit(cli.Run(os.Args)) }
