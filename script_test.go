//go:build !js

package laige_test

import (
	"os"
	"testing"

	"github.com/laige-go/laige"
	"github.com/laige-go/laige/internal/check/parsefuzz"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/fuzzcmd/parsers"
	"github.com/laige-go/laige/internal/dev/scripttest"
	"github.com/laige-go/laige/internal/games"
	"github.com/laige-go/laige/replay"
)

func TestMain(m *testing.M) {
	scripttest.Main(m, map[string]func(){
		"mygame":     func() { laige.Main(games.Arena()) },
		"faulty":     func() { laige.Main(faultyGames[0], faultyGames[1:]...) },
		"sealed":     func() { laige.Main(sealedGame) },
		"fuse":       func() { laige.Main(fuseGame) },
		"village":    func() { laige.Main(villageGame) },
		"fake":       func() { fakeScenario(os.Args[1:]) },
		"sloppyfuzz": func() { cli.Main(parsers.Command(parsefuzz.Log(sloppyParse)), games.All()) },
	})
}

func TestScripts(t *testing.T) { scripttest.Run(t, "testdata/script") }

// sloppyParse is broken on purpose: it panics on a frame that claims over 1 MiB.
func sloppyParse(data []byte) (*replay.Log, error) {
	if len(data) > 56 && data[51] != 0 {
		_ = data[len(data)+int(data[51])]
	}
	return replay.Parse(data)
}
