package locate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/locate/instrument"
)

// A goroutine that outlives its system writes while some other step runs. The trace
// of that step has nothing of it, so each run also logs who writes the differing fields.

// goroutineSuspects returns the sites to log for that, which are none in a program without goroutines.
func (s *search) goroutineSuspects(fields []explain.Field) map[*instrument.Site]bool {
	if len(s.withSpawns(nil)) == 0 {
		return nil
	}
	return s.withSpawns(s.writersNamed(fields))
}

// writersNamed returns the sites that write something with the name of one of the fields.
func (s *search) writersNamed(fields []explain.Field) map[*instrument.Site]bool {
	writers := map[*instrument.Site]bool{}
	for _, field := range fields {
		name := newTarget(field).name
		for _, site := range slices.Concat(s.sites[:]...) {
			if slices.ContainsFunc(site.Writes, func(o instrument.Operand) bool {
				return slices.Contains(o.Names, name) || (o.IsOuter && o.Text == name)
			}) {
				writers[site] = true
			}
		}
	}
	return writers
}

func (s *search) withSpawns(sites map[*instrument.Site]bool) map[*instrument.Site]bool {
	all := map[*instrument.Site]bool{}
	maps.Copy(all, sites)
	for _, site := range slices.Concat(s.sites[:]...) {
		if site.Spawns {
			all[site] = true
		}
	}
	return all
}

// hasGoroutineWrite reports whether another goroutine wrote in or just before a tick.
func hasGoroutineWrite(traces [2]*trace, tick uint64) bool {
	return slices.ContainsFunc(slices.Concat(traces[0].events, traces[1].events), func(e event) bool { return e.isOther && !e.site.Spawns && e.tick+1 >= tick })
}

// spawnOf returns the event that started the goroutine of a write, if that was in another step.
func (s *search) spawnOf(write event, t *trace) (spawn event, ok bool) {
	if !write.isOther || write.site.Spawns {
		return spawn, false
	}
	calls := newCallGraph(s.table.Sites)
	leads := false
	for _, e := range t.events {
		if e.site == write.site && e.tick == write.tick && e.step == write.step {
			break
		}
		// One that cannot lead to the write will do only if none can.
		if e.site.Spawns && (!leads || e.site == spawn.site || calls.leadsTo(e.site, write.site.Function)) {
			spawn, ok, leads = e, true, leads || calls.leadsTo(e.site, write.site.Function)
		}
	}
	return spawn, ok && (spawn.tick != write.tick || spawn.step != write.step)
}

func spawnLine(spawn event) Line {
	return lineAt(spawn.site, Call, "this starts a goroutine "+spawn.when()+", which is still running after that")
}

// blameGoroutine sets the lines, if a goroutine that outlived its step was the last to write a field.
func (s *search) blameGoroutine(traces [2]*trace, fields []explain.Field) bool {
	for _, t := range traces {
		for _, e := range slices.Backward(t.events) {
			if e.site.Spawns {
				continue
			}
			if spawn, ok := s.spawnOf(e, t); ok && len(fields) > 0 {
				write := lineAt(e.site, Write, "that goroutine wrote "+fields[0].Name+" here")
				write.A, write.B = fields[0].A, fields[0].B
				s.setLines(write, []Line{spawnLine(spawn)})
				s.Cause = fmt.Sprintf("A goroutine that was started %s writes to the state at a time of its own. The step in the report only ran meanwhile. "+
					"Wait for the goroutine before its system returns, or pass its result to a later tick as input.", spawn.when())
				return true
			}
			break
		}
	}
	return false
}
