// Laige-fuzz fuzzes the file parsers and the built-in games.
package main

import (
	"github.com/laige-go/laige/internal/check/parsefuzz"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/fuzzcmd/parsers"
	"github.com/laige-go/laige/internal/games"
)

func main() { cli.Main(parsers.Command(parsefuzz.Targets()...), games.All()) }
