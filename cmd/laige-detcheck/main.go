// Laige-detcheck checks that two programs give the same hash at every tick.
package main

import (
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/detcheckcmd"
)

func main() { cli.Main(detcheckcmd.Command, nil) }
