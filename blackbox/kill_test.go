//go:build !js

package blackbox_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/games"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv("SAVE_UNTIL_KILLED"); dir != "" {
		e, box := start(games.Arena(), blackbox.Options{Ticks: 8})
		for snapshot := new(sim.Snapshot); ; {
			check(e.Step(must(e.BotInput())))
			e.Snapshot(snapshot)
			// This is how the tools write a save.
			check(safefile.WriteFile(filepath.Join(dir, "a.lgsave"), safefile.Save, must(snapshot.MarshalBinary())))
			check(box.Save(filepath.Join(dir, "a.lgbox")))
			fmt.Println("saved")
		}
	}
	m.Run()
}

// Each round also shows that what the last one left is not in the way.
func TestAKillLeavesTheOldFileOrTheNew(t *testing.T) {
	skipIfSlow(t)
	dir, r := t.TempDir(), prng.New(1)
	for round := range 30 {
		child := exec.Command(must(os.Executable()))
		child.Env = append(os.Environ(), "SAVE_UNTIL_KILLED="+dir)
		saved := bufio.NewScanner(must(child.StdoutPipe()))
		check(child.Start())
		if !saved.Scan() {
			t.Fatalf("round %d could not save: %v", round, child.Wait())
		}
		time.Sleep(time.Duration(r.Index(5000)) * time.Microsecond)
		check(child.Process.Kill())
		child.Wait()

		check(new(sim.Snapshot).UnmarshalBinary(must(os.ReadFile(filepath.Join(dir, "a.lgsave")))))
		must(boxfile.Open(filepath.Join(dir, "a.lgbox"), 0)).Close()
	}
}
