package replaytest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

var chestOpened bool

// looting pays out once for each process if $FAULTY is set, and else once for each match.
var looting = counting(func(tick uint64) uint64 {
	if tick != 3 || (chestOpened && os.Getenv("FAULTY") != "") {
		return tick
	}
	chestOpened = true
	return 100
})

// The next two tests are run by the third, in a process of their own.
func TestAnEarlierTest(t *testing.T) {
	e, _ := sim.NewEngine(looting)
	if _, err := e.Run(t.Context(), sim.RunOptions{Ticks: 5}); err != nil {
		t.Error(err)
	}
}

// The first match has been played by now, so this process alone shows nothing wrong.
func TestAUsersTest(t *testing.T) {
	if os.Getenv("LOGS") == "" {
		t.Skip("it is only a stand-in")
	}
	Replay(t, looting, os.Getenv("LOGS"))
}

func TestTheFirstMatchIsComparedWithALaterOne(t *testing.T) {
	dir := t.TempDir()
	var data bytes.Buffer
	e, _ := sim.NewEngine(looting)
	w, _ := replay.NewWriter(&data, replay.IdentityOf(e.World()))
	for range 5 {
		w.Append(nil)
	}
	w.Finish()
	os.WriteFile(filepath.Join(dir, "a.lgrp"), data.Bytes(), 0o666)
	goTest := func(faulty string, flags ...string) string {
		cmd := exec.Command(os.Args[0], append(flags, "-test.run=TestAnEarlierTest|TestAUsersTest")...)
		cmd.Env = append(os.Environ(), "LOGS="+dir, "FAULTY="+faulty)
		out, _ := cmd.CombinedOutput()
		if len(out) == 0 {
			t.Skip("this platform cannot start the test again")
		}
		return string(out)
	}
	for _, c := range []struct{ got, want string }{
		{goTest("", "-replaytest.update"), "a.hashes is new\nPASS"},
		{goTest(""), "PASS"},
		{goTest("1", "-replaytest.update"), "a.hashes changed from tick 3 on"},
		{goTest("1"), "a later match in one process differs from the first at tick 3"},
	} {
		if !strings.Contains(c.got, c.want) {
			t.Errorf("got %s, want %q", c.got, c.want)
		}
	}
}
