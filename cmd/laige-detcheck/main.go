// Laige-detcheck checks that two programs give the same hash at every tick.
package main

import (
	"os"

	"github.com/laige-go/laige/internal/cli"
)

func main() { os.Exit(cli.Detcheck(os.Args)) }
