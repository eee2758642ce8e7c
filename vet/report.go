package vet

import (
	"cmp"
	"fmt"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/laige-go/laige/internal/vetrules"
)

// A place is a position that means the same in the analysis of every package.
type place struct {
	File         string
	Line, Column int

	// pos is set only while the place's own package is analyzed.
	pos token.Pos
}

func (c *collector) placeOf(pos token.Pos) place {
	position := c.Fset.Position(pos)
	return place{position.Filename, position.Line, position.Column, pos}
}

func (p place) String() string { return fmt.Sprintf("%s:%d", filepath.Base(p.File), p.Line) }

// A diagnostic is a finding that stands, with its whole message.
type diagnostic struct {
	at      place
	rule    rule
	message string
}

// addUnreached adds a fault that counts wherever it is.
func (c *collector) addUnreached(pos token.Pos, r rule, message string) {
	c.diagnostics = append(c.diagnostics, diagnostic{c.placeOf(pos), r, message})
}

// findReached adds what this package's roots reach. A finding in the user's module
// stands at its own line. Those in a dependency are summed up at the call that leaves the module.
func (c *collector) findReached() {
	reached := c.graph.reach(c.ownRoots())
	seen := map[string]bool{}
	places, chains := map[diagnostic][]string{}, map[diagnostic]string{}
	for _, id := range slices.Sorted(maps.Keys(reached)) {
		path, u := reached[id], c.graph.Units[id]
		for _, f := range u.Findings {
			// One write of a variable stands for all.
			key := cmp.Or(f.Variable, fmt.Sprint(id, f.At.Line, f.Message))
			if seen[key] || !c.graph.stands(f, path, reached) {
				continue
			}
			seen[key] = true
			if u.IsUsers || c.isOwn[id] {
				// A driver prints a finding once if each package gives it in the same words.
				c.graph.Chains[key] = cmp.Or(c.graph.Chains[key], c.graph.describe(path))
				c.diagnostics = append(c.diagnostics, diagnostic{f.At, f.Rule, fmt.Sprintf("%s (%s)", f.Message, c.graph.Chains[key])})
				continue
			}
			group := diagnostic{c.exit(path), f.Rule, f.Message}
			places[group] = append(places[group], f.At.String())
			chains[group] = cmp.Or(chains[group], c.graph.describe(path))
		}
	}
	for group, list := range places {
		c.diagnostics = append(c.diagnostics, diagnostic{group.at, group.rule, fmt.Sprintf("%s: %s (%s)", listPlaces(list), group.message, chains[group])})
	}
}

// listPlaces is short, because a physics library has hundreds.
func listPlaces(places []string) string {
	const most = 4
	if len(places) <= most {
		return strings.Join(places, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(places[:most], ", "), len(places)-most)
}

// exit returns the last call on a path that lies in the user's module.
func (c *collector) exit(p *path) place {
	for ; p.from != nil; p = p.from {
		if c.isOwn[p.from.unit] || c.graph.Units[p.from.unit].IsUsers {
			return p.call.At
		}
	}
	return c.placeOf(c.handovers[p.unit])
}

// report gives the driver all that neither a rule's flag nor the baseline turns off.
func (c *collector) report() error {
	accepted := new(vetrules.Baseline)
	if baselineFlag != "" && c.isUsers() {
		var err error
		if accepted, err = vetrules.ReadBaseline(baselineFlag); err != nil {
			return err
		}
	}
	slices.SortFunc(c.diagnostics, func(a, b diagnostic) int {
		return cmp.Or(cmp.Compare(a.at.File, b.at.File), a.at.Line-b.at.Line, a.at.Column-b.at.Column, cmp.Compare(a.message, b.message))
	})
	for _, d := range c.diagnostics {
		if *ruleIsOn[d.rule] && !accepted.Take(vetrules.Finding{Rule: string(d.rule), File: d.at.File, Line: d.at.Line}) {
			c.Report(analysis.Diagnostic{Pos: c.posOf(d.at), Category: string(d.rule), Message: fmt.Sprintf("%s [%s]", d.message, d.rule)})
		}
	}
	return nil
}

// posOf returns a position that the driver prints as a place. Under go vet it has
// not read other packages' files, so an empty file stands in for such a one.
func (c *collector) posOf(p place) token.Pos {
	if p.pos.IsValid() {
		return p.pos
	}
	file := c.Fset.AddFile(p.File, -1, 1)
	file.AddLineColumnInfo(0, p.File, p.Line, p.Column)
	return file.Pos(0)
}

// isUsers reports whether the package is of the main module or the workspace, which have no version.
func (c *collector) isUsers() bool {
	return !isStandard(c.Pass) && (c.Module == nil || c.Module.Version == "")
}
