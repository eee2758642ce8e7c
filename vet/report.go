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

	"github.com/laige-go/laige/internal/check/vetrules"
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
	// doubt is added to that of its rule.
	doubt int
}

// A finding is less likely to be a fault if only Setup reaches it, and less again if it rests on a guess or lies in a dependency.
const (
	setupDoubt      = 1
	guessDoubt      = 3
	dependencyDoubt = 4
)

func (f finding) doubtOn(p *path) (doubt int) {
	if p.role == inSetup {
		doubt += setupDoubt
	}
	if f.IsGuess {
		doubt += guessDoubt
	}
	return doubt
}

// addUnreached adds a fault that counts wherever it is.
func (c *collector) addUnreached(pos token.Pos, r rule, message string) {
	c.diagnostics = append(c.diagnostics, diagnostic{c.placeOf(pos), r, message, 0})
}

// findReached adds what this package's roots reach. A finding in the user's module
// stands at its own line. Those in a dependency are summed up at the call that leaves the module.
func (c *collector) findReached() {
	reached := c.graph.reach(c.ownRoots())
	seen := map[string]bool{}
	places, messages := map[diagnostic][]string{}, map[diagnostic]string{}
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
				c.diagnostics = append(c.diagnostics, diagnostic{f.At, f.Rule, fmt.Sprintf("%s (%s)", f.Message, c.graph.Chains[key]), f.doubtOn(path)})
				continue
			}
			group := diagnostic{at: c.exit(path), rule: f.Rule, doubt: dependencyDoubt}
			places[group] = append(places[group], f.At.String())
			messages[group] = cmp.Or(messages[group], fmt.Sprintf("%s (%s)", f.Message, c.graph.describe(path)))
		}
	}
	for group, list := range places {
		group.message = listPlaces(list) + ": " + messages[group]
		c.diagnostics = append(c.diagnostics, group)
	}
}

// findSeeds adds the calls of rand.Seed in dependencies, as far as any code of this package leads to them or they run at startup.
func (c *collector) findSeeds() {
	if !c.isUsers() || len(c.graph.Seeds) == 0 {
		return
	}
	everything := map[string]role{}
	for id := range c.isOwn {
		everything[id] = inTick
	}
	reached := c.graph.reach(everything)
	for _, id := range slices.Sorted(maps.Keys(c.graph.Seeds)) {
		seed := c.graph.Seeds[id]
		d := diagnostic{rule: seedRule, message: fmt.Sprintf("%v: %s", seed.At, seedMessage)}
		if p := reached[id]; p != nil {
			d.at = c.exit(p)
		} else if seed.IsAtStartup {
			d.at = c.importOf(id)
		}
		if d.at.File != "" && !c.accepted[c.lineOfPlace(d.at)] {
			c.diagnostics = append(c.diagnostics, d)
		}
	}
}

// importOf returns the import by which the package leaves the user's module for a unit with a seed, if it has one.
func (c *collector) importOf(id string) place {
	for _, file := range c.Files {
		for _, spec := range file.Imports {
			var fact graph
			if name := c.TypesInfo.PkgNameOf(spec); name != nil && c.ImportPackageFact(name.Imported(), &fact) && !fact.IsUsers && fact.Seeds[id].IsAtStartup {
				return c.placeOf(spec.Pos())
			}
		}
	}
	return place{}
}

// lineOfPlace returns the zero line for a place in another package.
func (c *collector) lineOfPlace(p place) line {
	if !p.pos.IsValid() {
		return line{}
	}
	return c.lineOf(p.pos)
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
func (c *collector) report() (vetrules.Doubts, error) {
	doubts := vetrules.Doubts{}
	accepted := new(vetrules.Baseline)
	if baselineFlag != "" && c.isUsers() {
		var err error
		if accepted, err = vetrules.ReadBaseline(baselineFlag); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(c.diagnostics, func(a, b diagnostic) int {
		return cmp.Or(cmp.Compare(a.at.File, b.at.File), a.at.Line-b.at.Line, a.at.Column-b.at.Column, cmp.Compare(a.message, b.message))
	})
	for _, d := range c.diagnostics {
		if *ruleIsOn[d.rule] && !accepted.Take(vetrules.Finding{Rule: string(d.rule), File: d.at.File, Line: d.at.Line}) {
			pos := c.posOf(d.at)
			doubts[pos] = ruleDoubts[d.rule] + d.doubt
			c.Report(analysis.Diagnostic{Pos: pos, Category: string(d.rule), Message: fmt.Sprintf("%s [%s]", d.message, d.rule)})
		}
	}
	return doubts, nil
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
