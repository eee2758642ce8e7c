// Laige-run plays a built-in game headless, and can record it.
package main

import (
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/runcmd"
	"github.com/laige-go/laige/internal/games"
)

func main() { cli.Main(runcmd.Command, games.All()) }
