package sim_test

import (
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/laige-go/laige/sim"
)

type unitKind struct{ Damage int32 }

var (
	unitKinds  = []unitKind{{3}, {4}}
	errBlocked = errors.New("blocked")
)

type army struct {
	Kind *unitKind
	Last error
}

// armyEngine returns one whose first tick points to package variables.
func armyEngine(name string, options ...sim.TrackOption) (*sim.Engine, *army) {
	a := new(army)
	return must(sim.NewEngine(sim.Game{Name: name, Config: sim.Config{TickRate: 60}, Setup: func(w *sim.World) error {
		sim.Track(w, "army", a, append(options, sim.TypeNames("*errors.errorString"))...)
		system(w, "march", func(*sim.Tick) { a.Kind, a.Last = &unitKinds[1], errBlocked })
		return nil
	}})), a
}

func saveAfterATick(e *sim.Engine) []byte {
	check(e.Step(nil))
	var s sim.Snapshot
	e.Snapshot(&s)
	return must(s.MarshalBinary())
}

func loadSave(e *sim.Engine, save []byte) error {
	var s sim.Snapshot
	check(s.UnmarshalBinary(save))
	return e.Restore(&s)
}

func TestALoadPointsToThePackageVariableItself(t *testing.T) {
	for name, options := range map[string][]sim.TrackOption{"met": nil, "listed": {sim.Shared(unitKinds, errBlocked)}} {
		host, _ := armyEngine(name, options...)
		guest, a := armyEngine(name, options...)
		if err := loadSave(guest, saveAfterATick(host)); err != nil || a.Kind != &unitKinds[1] || a.Last != errBlocked {
			t.Errorf("a variable that is %s loads as %+v, with the error %v", name, a, err)
		}
	}
}

func TestANewProcessFindsOnlyListedVariables(t *testing.T) {
	const variable = "ARMY_SAVE"
	if path := os.Getenv(variable); path != "" {
		host, _ := armyEngine("apart")
		check(os.WriteFile(path, saveAfterATick(host), 0o666))
		return
	}
	if runtime.GOARCH == "wasm" || os.Getenv("LAIGE_EMULATED") != "" {
		t.Skip("needs a process")
	}
	path := filepath.Join(t.TempDir(), "a.lgsave")
	host := exec.Command(must(os.Executable()), "-test.run=^"+t.Name()+"$")
	host.Env = append(os.Environ(), variable+"="+path)
	check(host.Run())

	guest, _ := armyEngine("apart")
	wantError(t, loadSave(guest, must(os.ReadFile(path))), sim.ErrInvalidArgument, "army.Kind points into a package variable")
	guest, a := armyEngine("apart", sim.Shared(unitKinds, errBlocked))
	if err := loadSave(guest, must(os.ReadFile(path))); err != nil || a.Kind != &unitKinds[1] || a.Last != errBlocked {
		t.Errorf("once they are listed, they load as %+v, with the error %v", a, err)
	}
}

func TestALoadLeavesATableOfOtherWorldsAlone(t *testing.T) {
	engineWith := func(table []unitKind) *sim.Engine {
		return must(sim.NewEngine(sim.Game{Config: sim.Config{TickRate: 60}, Logger: slog.New(slog.DiscardHandler), Setup: func(w *sim.World) error {
			sim.Track(w, "game", &struct{ Kinds []unitKind }{table})
			return nil
		}}))
	}
	for _, collects := range []bool{false, true} {
		theirs, ours := []unitKind{{4}}, []unitKind{{4}}
		sender := engineWith(theirs)
		theirs[0].Damage = 99
		for range 10 {
			engineWith(ours)
		}
		if collects {
			runtime.GC()
		}
		loader := engineWith(ours)
		if err := loadSave(loader, saveAfterATick(sender)); err != nil || ours[0].Damage != 4 || loader.World().Checksum() != sender.World().Checksum() {
			t.Errorf("the table has %d, and the error is %v", ours[0].Damage, err)
		}
	}
}

func TestAMapMayHaveKeysThatPointToItsOwnType(t *testing.T) {
	type links map[*links]bool
	e := must(sim.NewEngine(sim.Game{Config: sim.Config{TickRate: 60}, Setup: func(w *sim.World) error {
		sim.Track(w, "links", &links{new(links): true})
		return nil
	}}))
	var names []string
	for name := range e.World().Fields() {
		names = append(names, name)
	}
	if !strings.Contains(strings.Join(names, " "), "links[") {
		t.Errorf("got %v", names)
	}
}
