package locate

import (
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/locate/instrument"
)

// A callGraph says which functions may call which. A call through an interface may
// lead to any method of that name.
type callGraph struct {
	// byName has the functions that a name in a site's calls stands for, and bodies the sites of each.
	byName map[string][]*instrument.Site
	bodies map[*instrument.Site][]*instrument.Site

	// callers has the sites that call or mention each function.
	callers map[*instrument.Site][]*instrument.Site
}

func newCallGraph(sites []*instrument.Site) *callGraph {
	g := &callGraph{byName: map[string][]*instrument.Site{}, bodies: map[*instrument.Site][]*instrument.Site{}, callers: map[*instrument.Site][]*instrument.Site{}}
	for _, site := range sites {
		g.bodies[site.Function] = append(g.bodies[site.Function], site)
		if site.Kind != instrument.Function {
			continue
		}
		g.byName[site.Name] = append(g.byName[site.Name], site)
		if _, method, ok := strings.Cut(site.Name, ")"); ok && !strings.Contains(method, "$") {
			g.byName[method] = append(g.byName[method], site)
		}
	}
	for _, site := range sites {
		for _, callee := range g.callees(site, true) {
			g.callers[callee] = append(g.callers[callee], site)
		}
	}
	return g
}

// callees returns the functions that a site calls, and perhaps those that it mentions.
// Only the engine calls a system, a Setup or a bot that is mentioned.
func (g *callGraph) callees(site *instrument.Site, withMentions bool) (all []*instrument.Site) {
	for _, name := range site.Calls {
		all = append(all, g.byName[name]...)
	}
	for _, name := range site.Mentions {
		for _, f := range g.byName[name] {
			if withMentions && f.Role == 0 {
				all = append(all, f)
			}
		}
	}
	return all
}

// reach returns the functions that some lead to, themselves included.
func (g *callGraph) reach(from []*instrument.Site, withMentions bool) map[*instrument.Site]bool {
	reached := map[*instrument.Site]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if f := queue[0]; !reached[f] {
			reached[f] = true
			for _, site := range g.bodies[f] {
				queue = append(queue, g.callees(site, withMentions)...)
			}
		}
	}
	return reached
}

// leadsTo reports whether a site may come to call a function.
func (g *callGraph) leadsTo(site, function *instrument.Site) bool {
	return g.reach(g.callees(site, true), true)[function]
}

// A simulation is a call graph that knows which functions the engine runs.
type simulation struct {
	*callGraph
	inTick, inSetup map[*instrument.Site]bool

	// inMain has what the program's main function leads to.
	inMain map[*instrument.Site]bool
}

func newSimulation(sites []*instrument.Site) *simulation {
	g := newCallGraph(sites)
	where := func(keep func(*instrument.Site) bool) []*instrument.Site {
		return slices.DeleteFunc(slices.Clone(sites), func(f *instrument.Site) bool { return f.Kind != instrument.Function || !keep(f) })
	}
	return &simulation{
		callGraph: g,
		inTick:    g.reach(where(func(f *instrument.Site) bool { return f.Role == instrument.System }), true),
		// A closure that Setup makes may well be a button's.
		inSetup: g.reach(where(func(f *instrument.Site) bool { return f.Role == instrument.Setup || strings.HasSuffix(f.Name, ".init") }), false),
		inMain:  g.reach(where(func(f *instrument.Site) bool { return strings.HasSuffix(f.Name, ".main") || f.Role == instrument.Bot }), true),
	}
}

func (s *simulation) isOutside(function *instrument.Site) bool {
	return !s.inTick[function] && !s.inSetup[function]
}

// An entry is a site outside the simulation that leads to a write, which may be itself.
type entry struct {
	site, write *instrument.Site

	// distance counts the calls between them. One through an interface is less sure, and counts for more.
	distance int
}

// entriesTo returns the ways in which code outside the simulation comes to a write, the nearest first.
func (s *simulation) entriesTo(write *instrument.Site) (found []entry) {
	seen := map[*instrument.Site]bool{}
	for queue := []entry{{write, write, 0}}; len(queue) > 0; queue = queue[1:] {
		e, function := queue[0], queue[0].site.Function
		if s.isOutside(function) {
			found = append(found, e)
			continue
		}
		if seen[function] {
			continue
		}
		seen[function] = true
		for _, caller := range s.callers[function] {
			cost := 3
			if slices.Contains(caller.Calls, function.Name) {
				cost = 1
			}
			queue = append(queue, entry{caller, write, e.distance + cost})
		}
	}
	slices.SortStableFunc(found, func(a, b entry) int { return a.distance - b.distance })
	return found
}
