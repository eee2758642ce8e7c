//go:build linux

package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/base/packed"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/sim/prng"
)

var addGolden = flag.Bool("add-golden", false, "write the golden files that do not exist yet")

// A target is a compiler, and what starts its programs.
type target struct{ compiler, launcher []string }

// targets returns the usual one, or all in a run of make sweep. Wine is tried only where it has been set up.
func targets() map[string]target {
	all := map[string]target{"gcc": {compiler: sanitized}}
	if os.Getenv("LAIGE_SWEEP") != "" {
		all["clang"] = target{compiler: append([]string{"clang"}, sanitized[1:]...)}
		all["c++"] = target{compiler: []string{"c++", "-x", "c++", "-std=c++11", "-O2"}}
		all["32-bit"] = target{compiler: []string{"i686-linux-gnu-gcc", "-std=c99", "-O1", "-static"}}
		all["big-endian"] = target{[]string{"s390x-linux-gnu-gcc", "-std=c99", "-O1", "-static"}, []string{"qemu-s390x"}}
	}
	if os.Getenv("LAIGE_WINE") != "" {
		return map[string]target{"wine": {[]string{"x86_64-w64-mingw32-gcc", "-std=c99", "-O1"}, []string{"wine"}}}
	}
	return all
}

// onEachTarget gives a test the command for a program.
func onEachTarget(t *testing.T, source string, test func(t *testing.T, command ...string)) {
	for name, target := range targets() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if len(target.launcher) > 0 {
				need(t, target.launcher[0])
			}
			test(t, slices.Clip(slices.Concat(target.launcher, []string{compile(t, target.compiler, source)}))...)
		})
	}
}

func openBox(t *testing.T, path string) *boxfile.File {
	t.Helper()
	box, err := boxfile.Open(path, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(box.Close)
	return box
}

// checksumsOf returns those that the states in a box's window have, and those that its match has noted.
func checksumsOf(t *testing.T, box *boxfile.File) (window, match map[uint64]uint64) {
	t.Helper()
	window, match = map[uint64]uint64{}, map[uint64]uint64{}
	ticks, err := source.OfBox(box).Open()
	if err != nil {
		t.Fatal(err)
	}
	defer ticks.Close()
	for ; err == nil; _, err = ticks.Next() {
		window[ticks.State().Tick] = ticks.State().Checksum()
	}
	if err != io.EOF {
		t.Fatal(err)
	}
	for _, part := range box.Match.Parts {
		for entry := range part.Entries {
			match[entry.Tick] = entry.Checksum
		}
	}
	return window, match
}

// The header's changes must lead, in Go, to the very states whose checksums it gave the game.
func TestABoxHoldsARandomMatch(t *testing.T) {
	onEachTarget(t, "testdata/churn.c", func(t *testing.T, command ...string) {
		path := filepath.Join(t.TempDir(), "churn.lgbox")
		var fullWindows, shortWindows, loads int
		for seed := range 24 {
			// The small boxes run out of room for their windows and their matches.
			maxBytes := []string{"1000000", "20000", "2500"}[seed%3]
			printed := strings.Fields(run(t, nil, append(command, strconv.Itoa(seed), maxBytes, path)...))
			box := openBox(t, path)
			window, match := checksumsOf(t, box)
			for tick, want := range printed {
				inWindow, inMatch := window[uint64(tick+1)], match[uint64(tick+1)]
				if (inWindow != 0 && strconv.FormatUint(inWindow, 10) != want) || (inMatch != 0 && strconv.FormatUint(inMatch, 10) != want) {
					t.Fatalf("seed %d: tick %d has the checksums %d and %d, want %s", seed, tick+1, inWindow, inMatch, want)
				}
			}
			if box.Last != uint64(len(printed)) || box.Stopped != "" || (seed%3 == 0 && len(match) != len(printed)+1) {
				t.Errorf("seed %d: the box ends at tick %d, has %d ticks of the match, and says %q", seed, box.Last, len(match), box.Stopped)
			}
			fullWindows += len(window) / 51
			shortWindows += 1 - min(len(window)/16, 1)
			loads += max(len(box.Match.Parts)-1, 0)
		}
		if fullWindows == 0 || shortWindows == 0 || loads == 0 {
			t.Errorf("there were %d full windows, %d short ones and %d loads, so one case is not tested", fullWindows, shortWindows, loads)
		}
	})
}

// The header keeps large raw memory apart, with a checksum of its own, and trusts the game's claims about it.
func TestABoxHoldsLargeMemory(t *testing.T) {
	onEachTarget(t, "testdata/churn.c", func(t *testing.T, command ...string) {
		path := filepath.Join(t.TempDir(), "churn.lgbox")
		for seed := 100; seed < 112; seed++ {
			printed := strings.Fields(run(t, nil, append(command, strconv.Itoa(seed), "8000000", path)...))
			window, _ := checksumsOf(t, openBox(t, path))
			for tick, checksum := range window {
				if tick > 0 && strconv.FormatUint(checksum, 10) != printed[tick-1] {
					t.Fatalf("seed %d: tick %d has the checksum %d, want %s", seed, tick, checksum, printed[tick-1])
				}
			}
			if window[uint64(len(printed))] == 0 {
				t.Errorf("seed %d: the box lacks the last tick", seed)
			}
		}
	})
}

// Boxes and checksums are frozen, and the same on every target.
func TestTheGoldenBox(t *testing.T) {
	const golden = "testdata/cells.lgbox"
	onEachTarget(t, "testdata/churn.c", func(t *testing.T, command ...string) {
		path := filepath.Join(t.TempDir(), "churn.lgbox")
		if _, err := os.Stat(golden); err != nil && *addGolden {
			path = golden
		}
		run(t, nil, append(command, "3", "40000", path)...)
		got, want := openBox(t, path), openBox(t, golden)
		gotWindow, gotMatch := checksumsOf(t, got)
		wantWindow, wantMatch := checksumsOf(t, want)
		if !maps.Equal(gotWindow, wantWindow) || !maps.Equal(gotMatch, wantMatch) || !slices.Equal(got.Notes, want.Notes) || len(wantWindow) < 20 {
			t.Errorf("the box has the ticks %d to %d, and differs from %s", got.First, got.Last, golden)
		}
	})
}

func TestABoxSurvivesEachFailureToAllocate(t *testing.T) {
	program, dir := compile(t, sanitized, "testdata/churn.c"), t.TempDir()
	var needed, saved int
	fmt.Sscan(run(t, nil, program, "1", "100000", filepath.Join(dir, "all.lgbox"), "1000"), &needed)
	for allowed := range needed {
		path := filepath.Join(dir, strconv.Itoa(allowed))
		printed := run(t, nil, program, "1", "100000", path, strconv.Itoa(allowed))
		if left, _ := filepath.Glob(path + ".tmp"); len(left) > 0 {
			t.Errorf("with %d allocations, %v is left", allowed, left)
		}
		if strings.HasSuffix(printed, " 1\n") {
			checksumsOf(t, openBox(t, path))
			saved++
		} else if _, err := os.Stat(path); err == nil {
			t.Errorf("with %d allocations the save failed, but there is a file", allowed)
		}
	}
	if needed < 20 || saved == 0 {
		t.Errorf("the box needs %d allocations, and was saved in %d runs with fewer", needed, saved)
	}
}

func TestABoxIsAGuest(t *testing.T) {
	// Each line has the allocations of steady ticks, whether the last tick had a checksum, and whether the box was saved.
	const want = `0 0 0 there is no box, because laige_box_new ran out of memory
0 0 1 the scopes nest over 256 deep, so a laige_enter may lack its laige_leave
0 0 1 the state has over 3,932,160 fields, where 8 raw bytes count as one
0 0 1 laige_box_begin came twice without laige_box_end
0 0 1 a tick has over 1 MiB of input
0 0 1 laige_box_end came without laige_box_begin
0 0 1 the game went to a tick that no game reaches
0 1 1 -
`
	onEachTarget(t, "testdata/guest.c", func(t *testing.T, command ...string) {
		dir := t.TempDir()
		if got := strings.ReplaceAll(run(t, nil, append(command, dir)...), "\r", ""); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
		for misuse := 1; misuse < 7; misuse++ {
			box := openBox(t, filepath.Join(dir, strconv.Itoa(misuse)+".lgbox"))
			if box.First != 1000-256 || box.Last != 1000 || !strings.Contains(want, " 1 "+box.Stopped+"\n") {
				t.Errorf("box %d has the ticks %d to %d, and says %q", misuse, box.First, box.Last, box.Stopped)
			}
		}
		if box := openBox(t, filepath.Join(dir, "7.lgbox")); box.Last != 1001 {
			t.Errorf("the box with 5,000 steps in a tick ends at tick %d", box.Last)
		}
	})
}

func TestABoxKnowsWhatItHasForgotten(t *testing.T) {
	onEachTarget(t, "testdata/rewinds.c", func(t *testing.T, command ...string) {
		dir := t.TempDir()
		if got := strings.TrimSpace(run(t, nil, append(command, dir)...)); got != "0 1" {
			t.Errorf("for the ticks on both sides of the oldest that can be confirmed, got %q", got)
		}
		for name, want := range map[string]string{
			"confirmed":     "confirmed=1090 parts=1 last=1090 lacks-writes=false",
			"far":           "confirmed=0 parts=1 last=10 lacks-writes=false",
			"far-and-wrong": "confirmed=10 parts=2 last=10 lacks-writes=false",
			"writes":        "confirmed=0 parts=1 last=100 lacks-writes=true",
		} {
			box := openBox(t, filepath.Join(dir, name+".lgbox"))
			got := fmt.Sprintf("confirmed=%d parts=%d last=%d lacks-writes=%t", box.Stretches[len(box.Stretches)-1].Confirmed, len(box.Match.Parts), box.Last, box.Match.Gaps&boxfile.NoWrites != 0)
			if got != want {
				t.Errorf("the box %s has %s, want %s", name, got, want)
			}
		}
	})
}

func TestTheMacroAgreesWithTheFunctions(t *testing.T) {
	onEachTarget(t, "testdata/fields.c", func(t *testing.T, command ...string) { run(t, nil, command...) })
	run(t, nil, compile(t, []string{"c++", "-x", "c++", "-std=c++17"}, "testdata/fields.c"))
}

// A report must read the same whether it has come from a dump in text or from a box.
func TestGoPrintsCellsAsTheHeaderDoes(t *testing.T) {
	onEachTarget(t, "testdata/values.c", func(t *testing.T, command ...string) {
		r := prng.New(1)
		for _, bits := range []uint64{0, 1 << 63, 1, 1<<63 | 5<<32, 0x7f800000 << 32, 0xfff << 52, 0x7ff8<<48 + 1, math.Float64bits(1e6), math.Float64bits(1e20), math.Float64bits(1e21)} {
			command = append(command, strconv.FormatUint(bits, 10))
		}
		for range 200 {
			command = append(command, strconv.FormatUint(r.Uint64(), 10))
		}
		dump := func(version string) *text.Lines {
			output := run(t, []byte("dump\n"), slices.Concat([]string{"env", "LAIGE_STEP=1", "LAIGE_STEP_MAX=" + version}, command)...)
			lines := text.NewLines(strings.NewReader(output), protocol.MaxLine)
			// These are the greeting and the hash.
			lines.Next()
			lines.Next()
			return lines
		}
		var want map[string]string
		for section := range (&protocol.DumpReader{Lines: dump("1")}).Sections {
			want = maps.Collect(fields.Printed(section.Fields))
		}
		tick, _, err := protocol.ReadJournal(dump("3"))
		if err != nil {
			t.Fatal(err)
		}
		got := maps.Collect(fields.Printed(tick.State.Fields()))
		for name, value := range want {
			if got[name] != value {
				t.Errorf("%s is %q, want %q", name, got[name], value)
			}
		}
		if len(got) != len(want) || len(want) < 400 {
			t.Errorf("the box has %d fields, and the text %d", len(got), len(want))
		}
	})
}

// A box comes from a player. With a right trailer, a mutant gets past the first check.
func TestMutantsOfABoxAreRefusedOrRead(t *testing.T) {
	golden, err := os.ReadFile("testdata/cells.lgbox")
	if err != nil {
		t.Fatal(err)
	}
	original, r, accepted := openBox(t, "testdata/cells.lgbox"), prng.New(1), 0
	const mutants = 1500
	for range mutants {
		content := slices.Clone(golden[packed.HeaderSize : len(golden)-packed.TrailerSize])
		for range 1 + r.Index(3) {
			content[r.Index(len(content))] = []byte{0, 1, 0x80, 0xff, '[', '}', 'x', '+'}[r.Index(8)]
		}
		data := boxfile.Format.PackContent(content)
		box, err := boxfile.Check(bytes.NewReader(data), int64(len(data)), boxfile.UntrustedLimits)
		if err != nil {
			continue
		}
		accepted++
		// An error is fine here, and only a panic is not.
		boxcheck.AgainstBox(original, box, boxcheck.Options{Limit: 16, Progress: func(uint64, uint64) {}})
	}
	if accepted < mutants/20 || accepted == mutants {
		t.Errorf("%d of %d mutants were accepted, so one outcome is hardly tested", accepted, mutants)
	}
}

func TestABoxIsSavedUnderAnyNameAndPastAReader(t *testing.T) {
	// Wine takes the encoding of file names from the locale.
	t.Setenv("LC_ALL", "C.UTF-8")
	for name, target := range targets() {
		dir := t.TempDir()
		if len(target.launcher) > 0 {
			need(t, target.launcher[0])
		}
		said := run(t, nil, slices.Concat(target.launcher, []string{compile(t, target.compiler, "testdata/paths.c"), dir})...)
		path := filepath.Join(dir, "Zoë-日.lgbox")
		if strings.Contains(said, "with .tmp after its name") {
			path += ".tmp"
		}
		if last := openBox(t, path).Last; last != 1 {
			t.Errorf("%s says %q, and %s ends at tick %d", name, said, path, last)
		}
	}
}
