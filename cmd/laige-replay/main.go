// Laige-replay plays, checks, compares and repairs replay logs.
package main

import (
	"os"

	"github.com/laige-go/laige/internal/cli"
)

func main() { os.Exit(cli.Replay(os.Args)) }
