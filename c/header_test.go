//go:build linux

package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"io/fs"
	"math"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/base/mutate"
	"github.com/laige-go/laige/internal/check/parsefuzz"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim/prng"
)

const root = ".."

var (
	strict    = []string{"-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Werror", "-I", root + "/include"}
	sanitized = []string{"cc", "-std=c99", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"}
)

// need skips a test without a program, except in CI.
func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); testing.Short() || (err != nil && os.Getenv("CI") == "") {
		t.Skipf("needs %s, and a run that is not short", program)
	}
}

// compile returns the path of the program.
func compile(t *testing.T, compiler []string, source string) string {
	t.Helper()
	need(t, compiler[0])
	program := filepath.Join(t.TempDir(), "program.exe")
	out, err := exec.Command(compiler[0], slices.Concat(compiler[1:], strict, []string{"-o", program, source, "-lm"})...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", compiler, err, out)
	}
	return program
}

// run returns the stdout of a program that must succeed.
func run(t *testing.T, stdin []byte, command ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command[0], err, &stderr)
	}
	return string(out)
}

func TestTheHeaderIsMadeFromItsParts(t *testing.T) {
	want, err := join()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(root + "/include/laige.h"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("include/laige.h is not what its parts give (%v); edit those, and run make header", err)
	}
}

// The engine has a true of its own, and prints before, during and after two runs.
func TestAnOldEngineKeepsItsHabits(t *testing.T) {
	var stdout, stderr strings.Builder
	cmd := exec.Command(compile(t, sanitized, "testdata/old_engine.c"))
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	const hashesOfOneRun = "0 cbf29ce484222325\n1 cbf29ce484222325\n"
	if got := stdout.String(); got != hashesOfOneRun+hashesOfOneRun {
		t.Errorf("stdout is %q", got)
	}
	if got := stderr.String(); got != "loading\ntick\ntick\nbye\n" {
		t.Errorf("stderr is %q", got)
	}
}

func TestEveryBuildGivesTheSameHashes(t *testing.T) {
	const example = root + "/examples/c/scenario.c"
	log := filepath.Join(t.TempDir(), "match.lgrp")
	want := run(t, nil, compile(t, sanitized, example), "--seed", "7", "--replay", log)
	if !strings.HasSuffix(want, "\n100 24230a9c0396995e\n") {
		t.Errorf("the hash is frozen, but the stream ends in %q", want[len(want)-21:])
	}
	compile(t, []string{"c++", "-x", "c++", "-Wold-style-cast", "-fsyntax-only"}, "testdata/include_only.c")
	onEachTarget(t, example, func(t *testing.T, command ...string) {
		copied := filepath.Join(t.TempDir(), "copy.lgrp")
		// The second run replaces the log of the first.
		run(t, nil, append(command, "--replay", copied)...)
		got := strings.ReplaceAll(run(t, nil, append(command, "--log", log, "--replay", copied)...), "\r", "")
		if again := run(t, nil, "cmp", log, copied); got != want || again != "" {
			t.Errorf("it plays the log differently")
		}
	})
}

func TestTheDumpIsExact(t *testing.T) {
	numbers := []uint64{0, 1 << 63, 1, 1 << 32, 0x7f800000 << 32, 0xfff << 52, 0x7ff8<<48 + 1, 0x7fefffffffffffff}
	for _, f := range []float64{0.1, 1e21, 1e20, 123.5, 1e-4, 1e-5, 1e23, 9.5, 0.25, 99.99999999999999} {
		numbers = append(numbers, math.Float64bits(f))
	}
	// Below a power of two, the gap between numbers changes.
	for exponent := range uint64(2047) {
		numbers = append(numbers, exponent<<52)
	}
	r := prng.New(1)
	for range 500 {
		numbers = append(numbers, r.Uint64(), math.Float64bits(float64(r.Float32()*1000)))
	}
	command := []string{"env", "LAIGE_STEP=1", compile(t, sanitized, "testdata/values.c")}
	for _, bits := range numbers {
		command = append(command, strconv.FormatUint(bits, 10))
	}
	dump := run(t, []byte("dump\n"), command...)
	const want = `step setup
least -9223372036854775808
two\x20words\x0a 18446744073709551615
player.alive true
player.name "a\x20b\x0a\x5c"
player.none ""
player.grid[2][-1] x:00ff
player.story "012345678901234567890123456789012345678901234567...49,ec389c3642718e4f"
`
	_, floats, ok := strings.Cut(dump, want)
	if !ok || !strings.Contains(floats, "].double 0.1\n") || !strings.Contains(floats, "].double 1e+21\n") {
		t.Fatalf("got %.900s", dump)
	}
	words := strings.Fields(floats)
	for i, bits := range numbers {
		if narrow, wide := words[4*i+1], words[4*i+3]; bitsOf(narrow, 32) != bits>>32 || bitsOf(wide, 64) != bits {
			t.Errorf("%#x prints as %s and %s", bits, narrow, wide)
		} else if !isShortest(narrow, 32) || !isShortest(wide, 64) {
			t.Errorf("%#x prints as %s and %s, but fewer digits would do", bits, narrow, wide)
		}
	}
	for _, option := range []string{"-ffast-math", "-DROUNDING=FE_UPWARD", "-DROUNDING=FE_TOWARDZERO", "-DLAIGE_NO_POSIX"} {
		command[2] = compile(t, []string{"cc", "-O2", option}, "testdata/values.c")
		if run(t, []byte("dump\n"), command...) != dump {
			t.Errorf("%s changes the dump", option)
		}
	}
}

// isShortest reports whether a decimal float has the fewest digits that, correctly
// rounded, give back its value.
func isShortest(printed string, width int) bool {
	f, err := strconv.ParseFloat(printed, width)
	if err != nil || f == 0 || math.IsInf(f, 0) || strings.Contains(printed, "0x") {
		return true
	}
	for precision := 0; ; precision++ {
		text := strconv.FormatFloat(f, 'e', precision, 64)
		if again, _ := strconv.ParseFloat(text, width); again == f {
			want, _ := new(big.Rat).SetString(text)
			got, _ := new(big.Rat).SetString(printed)
			return got.Cmp(want) == 0
		}
	}
}

// bitsOf reads a printed float. A wrong text gives wrong bits.
func bitsOf(printed string, width int) (bits uint64) {
	if _, err := fmt.Sscanf(printed, "NaN(0x%x)", &bits); err == nil {
		return bits
	}
	f, err := strconv.ParseFloat(printed, width)
	if err != nil {
		f = math.Pi
	}
	if width == 32 {
		return uint64(math.Float32bits(float32(f)))
	}
	return math.Float64bits(f)
}

// describe returns the line that logs.c should print for a file.
func describe(data []byte) string {
	log, err := replay.Parse(data)
	if err != nil {
		return "refused"
	}
	id := log.Identity()
	line := fmt.Appendln(nil, id.Seed, id.TickRate, id.SchemaHash, uint32(id.Backend), id.ConfigHash, log.Start() != nil)
	line = line[:len(line)-1]
	for input := range log.Inputs() {
		line = fmt.Appendf(line, ",%x", input)
	}
	return string(line)
}

func TestTheLogReaderAgreesWithOurs(t *testing.T) {
	program := compile(t, sanitized, "testdata/logs.c")
	corpus := parsefuzz.Log(replay.Parse).Corpus()
	logs := slices.Clone(corpus)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.Contains(path, "testdata") {
			return err
		}
		data, err := os.ReadFile(path)
		logs = append(logs, data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	// The save in a version 2 log is one that only Go can check.
	corpus = slices.DeleteFunc(corpus, func(log []byte) bool { return log[4] == 2 || len(log) > 4096 })
	r := prng.New(1)
	for i := range 20_000 {
		mutant := mutate.Bytes(&r, slices.Clone(corpus[i%len(corpus)]), []string{"LGRP", "\x00\x00\x10\x00", "\xff\xff\xff\xff"})
		// With a right checksum, a mutant gets past the first check.
		if end := len(mutant) - 16; end > 0 && i%4 != 0 {
			sum := fnv.New64a()
			sum.Write(mutant[:end])
			binary.LittleEndian.PutUint64(mutant[end+8:], sum.Sum64())
		}
		logs = append(logs, mutant)
	}

	var stdin []byte
	for _, log := range logs {
		stdin = append(binary.LittleEndian.AppendUint32(stdin, uint32(len(log))), log...)
	}
	lines := strings.Split(run(t, stdin, program), "\n")
	refused := 0
	for i, log := range logs {
		if want := describe(log); lines[i] != want {
			t.Fatalf("for %.200x\ngot  %.200s\nwant %.200s", log, lines[i], want)
		}
		if lines[i] == "refused" {
			refused++
		}
	}
	if refused < len(logs)/10 || refused > len(logs)*9/10 {
		t.Errorf("%d of %d logs were refused, so one outcome is hardly tested", refused, len(logs))
	}
}

// A dump that kept the steps of earlier ticks would outgrow the checker's limit in a long run.
func TestADumpHasOnlyItsOwnTick(t *testing.T) {
	program := compile(t, sanitized, root+"/examples/c/scenario.c")
	t.Setenv("LAIGE_STEP", "1")
	stepsAt := func(tick int) int {
		return strings.Count(run(t, []byte(strings.Repeat("next\n", tick)+"dump\n"), program), "\nstep ")
	}
	if first, late := stepsAt(1), stepsAt(90); first == 0 || late != first {
		t.Errorf("tick 1 has %d steps, and tick 90 has %d", first, late)
	}
}
