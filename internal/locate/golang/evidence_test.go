//go:build linux

package golang_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/check/synctest"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/protocol"
)

// wantGuilty checks the rank of the line that says "guilty" and the fault's name. The first has rank 1.
func wantGuilty(t *testing.T, fault string, worstRank int, lines []string) {
	t.Helper()
	rank := 1 + slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, "guilty "+fault) })
	t.Logf("%s has the rank %d", fault, rank)
	if rank == 0 || rank > worstRank {
		t.Errorf("%s gives:\n%s", fault, strings.Join(lines, "\n"))
	}
}

func (p program) side(fault string) locate.Side {
	return locate.Side{Builder: p.builder, Scenario: detcheck.Scenario{Path: p.path, Args: []string{fault}}}
}

// driven runs a check on a fault's game, or with FIXED on its repaired twin.
func (p program) driven(t *testing.T, fault string, variable string, check func(protocol.Player) error) {
	t.Helper()
	if err := (protocol.Program{Scenario: protocol.Scenario(p.side(fault).Scenario)}).With(variable).Run(t.Context(), check); err != nil {
		t.Fatal(err)
	}
}

func TestTheTrailOfTwoRuns(t *testing.T) {
	t.Parallel()
	p := newProgram(t, "testdata/colony")
	for fault, worstRank := range map[string]int{"stale-index": 1, "tooltip": 4, "reflection": 1, "address": 4, "scout": 1, "mailbox": 1, "locale": 1, "decoding": 1} {
		lines, _ := p.locate(t, fault, gobuild.Settings{})
		wantGuilty(t, fault, worstRank, lines)
	}
}

func TestTheLineFromABox(t *testing.T) {
	t.Parallel()
	p := newProgram(t, "testdata/colony")
	for fault, wantKind := range map[string]proof.Kind{
		"drag": proof.None, "cheat": proof.None, "route-memo": proof.Reproduced, "gore": proof.Reproduced, "camera": proof.Reproduced,
		"language": proof.Reproduced, "quality": proof.Reproduced,
	} {
		for _, variable := range []string{"FIXED=1", "FIXED="} {
			path := filepath.Join(t.TempDir(), "bob.lgbox")
			live := exec.Command(p.path, "play", fault, path)
			live.Env = append(os.Environ(), "PEER=2", variable)
			if out, err := live.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			box, err := boxfile.Open(path, 0)
			if err != nil {
				t.Fatal(err)
			}
			defer box.Close()
			replays := protocol.Program{Scenario: protocol.Scenario(p.side(fault).Scenario)}.With(variable).Repeatedly(t.Context())
			result, err := boxcheck.Check(box, replays, boxcheck.Options{Limit: 16, Replays: 1, Progress: func(_, _ uint64) {}})
			if err != nil {
				t.Fatal(err)
			}
			if (result.Report == nil) != (variable == "FIXED=1") {
				t.Fatalf("%s with %s gives %v", fault, variable, result.Report)
			}
			if result.Report != nil {
				lines, kind := linesOf(t, fault, locate.Job{Sides: [2]locate.Side{p.side(fault)}, Report: result.Report, Box: &locate.BoxEvidence{File: box, Result: result}})
				if wantGuilty(t, fault, 1, lines); kind != wantKind {
					t.Errorf("%s gives the proof %s", fault, kind)
				}
			}
		}
	}
}

func TestTheLineFromTheSyncTest(t *testing.T) {
	t.Parallel()
	p := newProgram(t, "testdata/colony")
	for fault, worstRank := range map[string]int{"serial": 1, "cooldown": 2, "amnesia": 1} {
		for _, variable := range []string{"FIXED=1", "FIXED="} {
			test := synctest.Driven{Bound: protocol.Program{}.Limit(t.Context(), 1000).Check, Options: synctest.Options{Depth: 2, FreshEvery: 10, Limit: 16}}
			var result synctest.Result
			p.driven(t, fault, variable, func(e protocol.Player) (err error) {
				result, err = test.Run(e)
				return err
			})
			if (result.Report == nil) != (variable == "FIXED=1") {
				t.Fatalf("%s with %s gives %v", fault, variable, result.Report)
			}
			if result.Report != nil {
				lines, _ := linesOf(t, fault, locate.Job{Sides: [2]locate.Side{p.side(fault)}, Report: result.Report, Sync: &test})
				wantGuilty(t, fault, worstRank, lines)
			}
		}
	}
}
