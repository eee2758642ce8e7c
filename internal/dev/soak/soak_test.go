package soak

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/sim"
)

var (
	verdicts  = flag.Int("verdicts", 300, "how many verdicts to check in each language")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first match")
)

// A language has the players and the replays of one.
type language struct {
	newPlayer    func(id, window int) player
	replays      func(*boxfile.File) boxcheck.Runner
	carriesEpoch bool
}

func TestGo(t *testing.T) {
	t.Parallel()
	soak(t, language{
		newPlayer: func(_, window int) player { return newGoPlayer(window) },
		replays: func(*boxfile.File) boxcheck.Runner {
			return func(use func(engine.Engine) error) error {
				return use(engine.Of(must(sim.NewEngine(new(goPlayer).game()))))
			}
		},
	})
}

func TestC(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil || os.Getenv("LAIGE_EMULATED") != "" {
		t.Skip("needs a C compiler")
	}
	t.Parallel()
	program := filepath.Join(t.TempDir(), "peer.exe")
	if out, err := exec.Command("cc", "-O1", "-Wall", "-Wextra", "-Werror", "-I../../../include", "-o", program, "testdata/peer.c").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	host := exec.Command(program, "host")
	commands := must(host.StdinPipe())
	process := &cProcess{bufio.NewWriter(commands), bufio.NewReader(must(host.StdoutPipe()))}
	check(host.Start())
	defer host.Wait()
	defer commands.Close()
	soak(t, language{
		newPlayer: func(id, window int) player {
			p := &cPlayer{cProcess: process, id: id}
			p.tell("new", uint64(window), "-")
			return p
		},
		replays: func(box *boxfile.File) boxcheck.Runner {
			return protocol.Program{Scenario: protocol.Scenario{Path: program}}.ForBox(box).Repeatedly(t.Context())
		},
		carriesEpoch: true,
	})
}

func soak(t *testing.T, l language) {
	counts, total, failures := map[string]int{}, 0, 0
	for seed := *firstSeed; total < *verdicts && failures < 5; seed++ {
		m := &match{rand: rand.New(rand.NewPCG(seed, 0)), dir: must(os.MkdirTemp("", "soak")), carriesEpoch: l.carriesEpoch}
		m.script = newScript(m.rand)
		for id := range m.peers {
			m.peers[id] = &peer{player: l.newPlayer(id, m.window), id: id, hasJoined: m.joinAt == 0 || id < peers-1, inputs: map[uint64][]byte{}}
		}
		m.play()
		problems := m.falseAlarms
		if m.hasMissedAlarm() {
			problems = append(problems, "no alarm was raised")
		}
		for kind, problem := range m.judgeBoxes(l) {
			counts[kind]++
			total++
			if problem != "" {
				problems = append(problems, problem)
			}
		}
		counts["matches"]++
		if len(problems) > 0 {
			failures++
			t.Errorf("seed %d, %+v, boxes in %s:\n%s", seed, m.script, m.dir, strings.Join(problems, "\n"))
			continue
		}
		check(os.RemoveAll(m.dir))
	}
	t.Logf("%d verdicts: %v", total, counts)
	if *verdicts >= 300 && (counts["one box, diverged"] == 0 || counts["two boxes, diverged"] == 0) {
		t.Error("no fault was found, so this has checked too little")
	}
}

var options = boxcheck.Options{Limit: 4, Replays: 1, Progress: func(_, _ uint64) {}}

// judgeBoxes yields the kind of each verdict, with what is wrong with it or "".
func (m *match) judgeBoxes(l language) func(yield func(kind, problem string) bool) {
	return func(yield func(kind, problem string) bool) {
		var files []*boxfile.File
		for i, b := range m.boxes {
			file := must(boxfile.Open(b.path, 0))
			defer file.Close()
			files = append(files, file)
			result, err := boxcheck.Check(file, l.replays(file), options)
			// A replay of the box's own input cannot know that this was wrong.
			mayShow := b.mayShowFault && m.fault != wrongInput
			yield(m.judge("one box", filepath.Base(b.path), result, err, mayShow, mayShow && b.hasFaultTick))
			for j, a := range m.boxes[:i] {
				if a.peer != b.peer {
					result, err := boxcheck.AgainstBox(files[j], file, options)
					mayShow := a.mayShowFault || b.mayShowFault
					yield(m.judge("two boxes", filepath.Base(a.path)+" with "+filepath.Base(b.path), result, err, mayShow, mayShow && a.hasFaultTick && b.hasFaultTick))
				}
			}
		}
	}
}

func (m *match) judge(kind, files string, result boxcheck.Result, err error, mayShow, mustShow bool) (_, problem string) {
	r := result.Report
	complaint := fmt.Sprintf("%s gives %q and %v", files, fmt.Sprint(r), err)
	switch {
	case err != nil:
		// Without a verdict, the error must still lead to a fault that is in the box.
		isRefusal := strings.Contains(err.Error(), "no verdict") || strings.Contains(err.Error(), "no tick in common")
		if !isRefusal || (mustShow && !strings.Contains(err.Error(), fmt.Sprintf("at tick %d ", m.faultTick)) && !strings.Contains(err.Error(), fmt.Sprintf("at tick %d,", m.faultTick))) {
			problem = complaint
		}
		return kind + ", no verdict", problem
	case r == nil && mustShow:
		return kind + ", OK", complaint
	case r == nil:
		return kind + ", OK", ""
	case !mayShow || !m.isTheFault(r, mustShow):
		problem = complaint
	}
	return kind + ", diverged", problem
}

func (m *match) isTheFault(r *explain.Report, hasFaultTick bool) bool {
	if r.Step == explain.StepLoad && !hasFaultTick {
		// A healthy peer that took another's state later differs from the guilty one from there on.
		return r.Tick >= m.faultTick
	}
	switch m.fault {
	case wrongStep:
		return r.Tick == m.faultTick && r.Cause == explain.Live && (r.Step == "play" || r.Step == explain.StepWholeTick)
	case strayWrite:
		return r.Tick == m.faultTick-1 && r.Cause == explain.Live && r.Step == explain.StepBetweenTicks
	}
	return r.Tick == m.faultTick && r.Cause == explain.Input
}
