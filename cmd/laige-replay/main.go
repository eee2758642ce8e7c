// Laige-replay plays, checks, compares and repairs replay logs.
package main

import (
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/replaycmd"
	"github.com/laige-go/laige/internal/games"
)

func main() { cli.Main(replaycmd.Command, games.All()) }
