// Package laige turns a game into a program with the Laige tools in it.
//
// Write the game with package [github.com/laige-go/laige/sim], and call [Main]:
//
//	func main() { laige.Main(game) }
//
// The program is then a scenario for laige-detcheck, and has three subcommands:
//
//	mygame [flags]          print the hash of each tick
//	mygame run [flags]      laige-run, for this game
//	mygame replay [flags]   laige-replay, for this game
//	mygame fuzz [flags]     laige-fuzz, for this game
package laige

import (
	"os"

	"github.com/laige-go/laige/internal/cli/gamecmd"
	"github.com/laige-go/laige/sim"
)

// Main runs the command line for a game, and exits. Given several games, it
// takes the name of one as the first argument.
func Main(game sim.Game, more ...sim.Game) {
	os.Exit(gamecmd.Run(append([]sim.Game{game}, more...), os.Args))
}
