package vet

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// A graph is what is known of a package and of all that it imports. It is the
// analyzer's one fact, so its fields are exported for its encoding.
type graph struct {
	// Units has each unit by an ID that is the same in every package.
	Units map[string]*unit

	// Methods has the units that an interface's method may stand for, by its name and signature.
	Methods map[string][]string

	// Tracked has the variables that are given to sim.Track.
	Tracked map[string]bool

	// Chains has the chain of calls with which each finding was first reported.
	Chains map[string]string

	// Seeds has the calls of rand.Seed in dependencies, by their units.
	Seeds map[string]seed
	// IsUsers is set unless the package itself is a dependency.
	IsUsers bool
}

// A seed is a call of rand.Seed. One in an init function runs though nothing calls it.
type seed struct {
	At          place
	IsAtStartup bool
}

func (*graph) AFact()         {}
func (*graph) String() string { return "graph" }

// A fact must always give the same bytes. Package json sorts the keys of maps, and gob does not.
func (g *graph) GobEncode() ([]byte, error)  { return json.Marshal(g) }
func (g *graph) GobDecode(data []byte) error { return json.Unmarshal(data, g) }

func newGraph() *graph {
	return &graph{Units: map[string]*unit{}, Methods: map[string][]string{}, Tracked: map[string]bool{}, Chains: map[string]string{}, Seeds: map[string]seed{}}
}

// merge is needed because a package sees only the facts of its direct imports.
func (g *graph) merge(other *graph) {
	maps.Copy(g.Units, other.Units)
	maps.Copy(g.Tracked, other.Tracked)
	maps.Copy(g.Chains, other.Chains)
	maps.Copy(g.Seeds, other.Seeds)
	for method, units := range other.Methods {
		g.Methods[method] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(g.Methods[method], units))))
	}
}

// A unit is a function, a function literal, or the initial value of a package variable.
type unit struct {
	Name     string
	Calls    []call
	Findings []finding
	Effect   effect

	// IsUsers is set unless it lies in a dependency.
	IsUsers bool

	// Changed has the indexes of the parameters through which it writes, and -1 for its receiver.
	Changed []int

	// SetsUp is set if it declares a part of a world, or calls what does.
	SetsUp bool

	// Reads has the outer variables whose values matter to it, and Writes those that it changes.
	Reads, Writes map[string]bool
}

// A call is any mention of a unit, or a call of an interface's method.
type call struct {
	Unit, Method string
	At           place

	// Result says what becomes of the result.
	Result fate

	// Once is set for a call through package sync, which fills a table that then stays as it is.
	Once bool
}

// A finding is a fault, provided that a simulation reaches it.
type finding struct {
	Rule    rule
	At      place
	Message string

	// IsGuess is set if it rests on what a call or a computed key may do.
	IsGuess bool

	// Value says what becomes of the value that varies.
	Value fate

	// Variable is set for a write to one, and Owner is the unit that declares it, if
	// any does. Guards are the variables in the conditions around the write.
	Variable, Owner string
	Guards          []string
}

// A role says when a root runs.
type role uint8

// A unit that several roots reach takes the first of their roles.
const (
	inTick role = iota + 1
	inRestore
	inSetup
)

// A path is how a root reaches a unit.
type path struct {
	unit string
	role role
	from *path
	call call

	// restores is set if the AfterRestore hook reaches the unit, whatever else does.
	restores bool
}

// reach returns the shortest path to each unit that the roots reach.
func (g *graph) reach(roots map[string]role) map[string]*path {
	reached := map[string]*path{}
	for _, r := range []role{inTick, inRestore, inSetup} {
		var queue []*path
		for _, id := range slices.Sorted(maps.Keys(roots)) {
			if roots[id] == r {
				queue = append(queue, &path{unit: id, role: r})
			}
		}
		for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
			p := queue[0]
			if seen[p.unit] || g.Units[p.unit] == nil {
				continue
			}
			seen[p.unit] = true
			if reached[p.unit] == nil {
				reached[p.unit] = p
			}
			reached[p.unit].restores = reached[p.unit].restores || r == inRestore
			for _, c := range g.Units[p.unit].Calls {
				for _, id := range append([]string{c.Unit}, g.Methods[c.Method]...) {
					next := &path{unit: id, role: p.role, from: p, call: c}
					if c.Once {
						next.role = inSetup
					}
					queue = append(queue, next)
				}
			}
		}
	}
	return reached
}

// stands reports whether a finding is a fault, now that all that is reached is known.
func (g *graph) stands(f finding, p *path, reached map[string]*path) bool {
	if f.Variable == "" {
		return f.Value == toState || g.resultMatters(p.unit, reached, map[string]bool{})
	}
	// A variable of a function that runs in a tick does not outlive the tick.
	if owner := reached[f.Owner]; p.role != inTick || g.Tracked[f.Variable] || (owner != nil && owner.role == inTick) {
		return false
	}
	isRead := false
	for id, other := range reached {
		u := g.Units[id]
		// A cache is sound if the hook rebuilds it, or resets the flag that says to.
		if other.restores && (u.Writes[f.Variable] || slices.ContainsFunc(f.Guards, func(guard string) bool { return u.Writes[guard] })) {
			return false
		}
		isRead = isRead || (other.role == inTick && u.Reads[f.Variable])
	}
	return isRead
}

// resultMatters reports whether a unit is a root, or some reached caller takes its result to the state.
func (g *graph) resultMatters(id string, reached map[string]*path, seen map[string]bool) bool {
	if seen[id] || reached[id].from == nil {
		return !seen[id]
	}
	seen[id] = true
	for caller := range reached {
		for _, c := range g.Units[caller].Calls {
			calls := c.Unit == id || slices.Contains(g.Methods[c.Method], id)
			if calls && (c.Result == toState || (c.Result == toCaller && g.resultMatters(caller, reached, seen))) {
				return true
			}
		}
	}
	return false
}

// describe returns the chain of calls on a path.
func (g *graph) describe(p *path) string {
	var names []string
	for ; p != nil; p = p.from {
		names = append(names, g.Units[p.unit].Name)
	}
	slices.Reverse(names)
	if len(names) == 1 {
		return "in " + names[0]
	}
	return "reached by " + strings.Join(names, " -> ")
}
