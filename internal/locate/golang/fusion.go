package golang

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/protocol"
)

// This file finds the product that one target fuses with a sum. The compiler names each such site by a hash,
// and has a flag that fuses only the sites with given hashes. So the sites can be halved, as Go's bisect does.

// errNotFusion says that the sides do not part because of a site in the game or its dependencies.
var errNotFusion = errors.New("it is not fusion")

// A fusedSite is an expression that the compiler fuses, as it is inlined in one place.
type fusedSite struct {
	pkg, hash string

	// places has file:line:column for the outermost call first, and for the expression last.
	places []string
}

func (s *search) bisectFusion() error {
	side := asInt(s.Sides[1].Build.Fuses())
	src, err := s.listSource(s.Sides[side])
	if err != nil {
		return err
	}
	goal, err := s.hashOf(1-side, s.Sides[1-side].Scenario.Path)
	if err != nil {
		return err
	}
	builds := 0
	differs := func(fused []fusedSite) (bool, error) {
		builds++
		s.Status(fmt.Sprintf("bisecting the fused products (build %d, with %d)", builds, len(fused)))
		hash, err := s.rebuiltHash(side, src.Build, fusionFlags(fused)...)
		return hash != goal, err
	}
	if isOther, err := differs(nil); isOther || err != nil {
		return cmp.Or(err, errNotFusion)
	}
	all, err := src.fusedSites()
	if err != nil {
		return err
	}
	suspects, isSure := all, false
	for len(suspects) > 1 && err == nil {
		half := len(suspects) / 2
		if isSure, err = differs(suspects[:half]); isSure {
			suspects = suspects[:half]
		} else {
			suspects = suspects[half:]
		}
	}
	if !isSure && err == nil && len(suspects) > 0 {
		isSure, err = differs(suspects)
	}
	if !isSure || err != nil {
		// The standard library fuses too, and the probes can name the call.
		return cmp.Or(err, errNotFusion)
	}
	s.blameFusion(src, suspects[0], side)
	others := slices.DeleteFunc(all, func(site fusedSite) bool { return site.hash == suspects[0].hash })
	if hasMore, err := differs(others); hasMore && err == nil {
		s.Note("other fused products also make the sides differ by this tick; this one does so alone")
	}
	return nil
}

// fusionFlags returns the flags for a build that fuses only some sites.
func fusionFlags(fused []fusedSite) []string {
	hashes := map[string][]string{}
	for _, site := range fused {
		hashes[site.pkg] = append(hashes[site.pkg], "x"+site.hash)
	}
	flags := []string{gobuild.NoFusion}
	for _, pkg := range slices.Sorted(maps.Keys(hashes)) {
		flags = append(flags, fusionFlag(pkg, "q"+strings.Join(hashes[pkg], "+")))
	}
	return flags
}

func fusionFlag(pkg, pattern string) string {
	if pkg == filesPackage {
		return "-gcflags=-d=fmahash=" + pattern
	}
	return "-gcflags=" + pkg + "=-d=fmahash=" + pattern
}

var fusionMatch = regexp.MustCompile(`^(.+:\d+:\d+) \[bisect-match 0x([0-9a-f]+)\]$`)

// fusedSites asks the compiler for all the sites outside the standard library.
func (src *codebase) fusedSites() (sites []fusedSite, err error) {
	flags := []string{gobuild.NoFusion}
	for _, pkg := range src.allPackages() {
		flags = append(flags, fusionFlag(pkg.PkgPath, "vy"))
	}
	output, err := src.Builder.CompilerOutput(src.ctx, src.Build, flags...)
	pkg, seen := "", map[string]bool{}
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if name, ok := strings.CutPrefix(line, "# "); ok {
			pkg = name
		} else if match := fusionMatch.FindStringSubmatch(line); match != nil && !seen[pkg+match[2]] {
			seen[pkg+match[2]] = true
			sites = append(sites, fusedSite{pkg, match[2], strings.Split(match[1], "; ")})
		}
	}
	return sites, err
}

var position = regexp.MustCompile(`^(.+):(\d+):(\d+)$`)

func (s *search) blameFusion(src *codebase, site fusedSite, side int) {
	var c proof.Draft
	for i, place := range site.places {
		parts := position.FindStringSubmatch(place)
		if parts == nil {
			continue
		}
		l := proof.Line{Kind: proof.Call, File: src.findFile(parts[1]), Meaning: "the line below is fused where this call inlines it"}
		l.Line, _ = strconv.Atoi(parts[2])
		if i == len(site.places)-1 {
			l.Kind = proof.Value
			l.Meaning = fmt.Sprintf("side %s fuses the sum in column %s with its product, and rounds only once; that causes the desync", protocol.SideName(side), parts[3])
		}
		c.Add(min(proof.Need(len(site.places)-1-i), proof.Spare), l)
	}
	s.Lines, s.Proof = c.Lines(), proof.Experiment
	s.Cause = "One target fuses a product with a sum. Convert the product, as in float64(a*b) + c, so that every target rounds it."
}
