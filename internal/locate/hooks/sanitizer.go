package hooks

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/native"
)

// This file replays under ASan and UBSan. They know the bounds of a table in a struct or a variable, which the hooks do not.
// A real game has many faults that do no harm, so one counts only if it is at a cause's line, or is new in the guilty tick.

// A complaint is a bad use of memory that a sanitizer has seen.
type complaint struct {
	place native.Frame
	kind  deedKind
	words string
}

func (c complaint) meaning() string { return readingOf(c.kind) + " (" + text.Printable(c.words) + ")" }

var (
	boundsComplaint  = regexp.MustCompile(`(?m)^(.+?):(\d+):\d+: runtime error: (index -?\d+ out of bounds.*)$`)
	addressComplaint = regexp.MustCompile(`(?m)AddressSanitizer: ([a-z-]+-(?:flow|overflow|underflow|free|poison)) on .*\nREAD of .*\n((?: +#\d+ .*\n)+)`)
	stackOffset      = regexp.MustCompile(`\(.*scenario\+0x([0-9a-f]+)\)`)
)

// complaints replays side a up to a tick. It returns nothing if there is no sanitizer.
func (s *search) complaints(tick uint64) (all []complaint) {
	s.Status("replaying under ASan and UBSan")
	const flags = "-fsanitize=address,bounds"
	path, err := s.Sides[0].Toolchain.Rebuild(s.ctx, locate.Variant{Name: "sanitizers", Flags: flags + " -fsanitize-recover=all -fno-omit-frame-pointer", LinkFlags: flags})
	if err != nil {
		return nil
	}
	symbols, err := native.Open(path)
	log, errLog := os.CreateTemp(s.dir, "")
	if err != nil || errLog != nil {
		return nil
	}
	defer log.Close()
	command := s.Command(0, path).With("ASAN_OPTIONS=halt_on_error=0:detect_leaks=0:symbolize=0:verify_asan_link_order=0", "UBSAN_OPTIONS=")
	command.Stderr = log
	shorter := *s
	shorter.tick = tick
	// What it has said before any failure still counts.
	_ = shorter.play(command, 0)
	printed, _ := os.ReadFile(log.Name())
	return parseComplaints(string(printed), symbols.Frames)
}

func parseComplaints(printed string, framesAt func(offset uint64) []native.Frame) (all []complaint) {
	for _, match := range boundsComplaint.FindAllStringSubmatch(printed, -1) {
		line, _ := strconv.Atoi(match[2])
		if !native.IsSystem(match[1]) {
			all = append(all, complaint{native.Frame{File: match[1], Line: line}, outOfBounds, match[3]})
		}
	}
	for _, match := range addressComplaint.FindAllStringSubmatch(printed, -1) {
		c := complaint{kind: freed, words: match[1]}
		if strings.HasSuffix(c.words, "flow") {
			c.kind = outOfBounds
		}
		var frames []native.Frame
		for _, address := range stackOffset.FindAllStringSubmatch(match[2], -1) {
			offset, _ := strconv.ParseUint(address[1], 16, 64)
			// ASan gives the address within the call.
			frames = append(frames, framesAt(offset+1)...)
		}
		if at := slices.IndexFunc(frames, func(f native.Frame) bool { return f.Line > 0 && !native.IsSystem(f.File) }); at >= 0 {
			c.place = frames[at]
			all = append(all, c)
		}
	}
	return all
}

// complaintAt returns nil unless a sanitizer has one for a line, by the end of the guilty tick.
func (s *search) complaintAt(line proof.Line) *complaint {
	if s.known == nil {
		s.known = append([]complaint{}, s.complaints(s.tick)...)
	}
	for _, c := range s.known {
		// UBSan names a file as the build command did.
		if c.place.Line == line.Line && filepath.Base(c.place.File) == filepath.Base(line.File) {
			return &c
		}
	}
	return nil
}

// blameSanitizer gives the complaints that first come in the report's tick.
func (s *search) blameSanitizer() bool {
	s.tick = s.Report.Tick
	all := s.complaints(s.Report.Tick)
	if len(all) > 0 && s.Report.Tick > 0 {
		earlier := s.complaints(s.Report.Tick - 1)
		for _, c := range earlier[:min(len(earlier), 2)] {
			s.Note("a sanitizer has seen a fault in an earlier tick, which may be another: at %s:%d, %s", filepath.Base(c.place.File), c.place.Line, c.meaning())
		}
		all = slices.DeleteFunc(all, func(c complaint) bool {
			return slices.ContainsFunc(earlier, func(e complaint) bool { return e.place == c.place })
		})
	}
	var d proof.Draft
	for _, c := range all {
		d.Add(proof.Essential, lineAt(c.place, proof.Read, "%s, for the first time in this tick", c.meaning()))
		d.Cause = cmp.Or(d.Cause, causeOfFault(c.kind))
	}
	if len(all) > 0 {
		s.conclude(&d, proof.Observed)
	}
	return len(all) > 0
}
