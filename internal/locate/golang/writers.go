package golang

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/check/vetrules"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/instrument"
	"github.com/laige-go/laige/internal/locate/probe"
	"github.com/laige-go/laige/internal/protocol"
)

// This file follows a cause back. A load that differs has read what something wrote earlier, so both
// sides run again, and keep a history of the stores that could have done that. The latest in which they
// differ is the writer. The experiments are then repeated in the writer's own step.

// mostHops bounds the steps that a chain goes back through.
const mostHops = 3

// addOrigins adds the causes of a trial, each after what it stems from.
func (s *search) addOrigins(c *proof.Draft, t *trial, hops int) {
	isLastStep := hops == mostHops
	writers := s.findWriters(t, hops)
	for i, d := range t.Causes {
		site := s.site(d.Site)
		if found := writers[i]; len(found) > 0 {
			s.addWriter(c, found[0], site, hops)
			c.Add(proof.Near, s.writerLine(found[len(found)-1], site))
		}
		if site.Alias != 0 && site.Hazard == vetrules.MapOrder {
			c.Add(proof.Origin, proof.Line{Kind: proof.Value, File: site.File, Line: site.Alias, Meaning: "this takes the order of a map, which the line below gets"})
		}
		c.Cause = cmp.Or(c.Cause, s.causeAt(site))
		if isLastStep {
			c.Add(proof.Essential, s.eventLine(t, d, "%s causes the desync"))
		} else {
			c.Add(proof.Origin, s.eventLine(t, d, "%s causes a write in this chain to differ"))
		}
		if declared := s.table.Variables[site.Variable]; declared != nil && len(writers[i]) == 0 {
			c.Add(proof.Helpful, lineAt(declared, proof.Value, "%s gets its first value here", declared.Text))
		}
	}
}

// causeAt is [causeOf], which also knows a restore.
func (s *search) causeAt(site *instrument.Site) string {
	if s.Sync != nil && site.Kind == instrument.Load {
		return "No restore brings back " + site.Text + ", and the rules depend on it. Track it, or rebuild it in Hooks.AfterRestore; in place of a function, store a kind."
	}
	return causeOf(site)
}

func (s *search) writerLine(w sidedWrite, reader *instrument.Site) proof.Line {
	site := s.site(w.Site)
	l := lineAt(site, proof.Write, "this wrote to %s, %s", reader.Text, when(w.Tick, w.Step))
	if reader.Kind == instrument.Result {
		l.Meaning = fmt.Sprintf("this wrote what %s is given, %s", reader.Text, when(w.Tick, w.Step))
	}
	l.Line = cmp.Or(site.Fields[reader.Field], l.Line)
	if w.isOneSided {
		l.Meaning += ", on side " + protocol.SideName(w.side) + " only"
	}
	return l
}

// addWriter adds the write whose result a site has read, and what that stems from.
func (s *search) addWriter(c *proof.Draft, w sidedWrite, reader *instrument.Site, hops int) {
	l := s.writerLine(w, reader)
	var earlier proof.Draft
	var t *trial
	if w.Spawn != nil && w.Spawn.Site != 0 {
		s.addSpawn(&earlier, w.Write)
		earlier.Cause = causeOfGoroutine
	} else if t = s.retry(w); t != nil {
		s.addOrigins(&earlier, t, hops-1)
	}
	if !w.isOneSided || w.Spawn != nil {
		c.Links, c.Cause = append(c.Links, earlier.Links...), cmp.Or(c.Cause, earlier.Cause)
		c.Add(proof.Origin, l)
		return
	}
	// One side may well do things that the other does not. So the write comes first, and not the reason for it.
	c.Add(proof.Origin, l)
	s.addCallers(c, w, t)
	for _, reason := range earlier.Links {
		c.Add(proof.Helpful, reason.Line)
	}
}

// retry runs the experiments in the step of a write. It returns nil if they prove nothing.
func (s *search) retry(w sidedWrite) *trial {
	at := window{w.Tick, w.Step}
	switch {
	case s.Pair == nil || (w.Step == "" && w.Tick > 0):
		return nil
	case w.Step == "":
		at.step = probe.Startup
	case w.Step == probe.Bot:
		at.tick++
	}
	runners, err := s.open(at, probe.Order{Watch: []int{w.Site}, Goal: &probe.Goal{Site: w.Site, Ordinal: w.Ordinal, Part: w.Read}}, 0, 1)
	if err != nil {
		return nil
	}
	t := newTrial(runners[0], runners[1])
	if t.bases[0].Outcome == t.bases[1].Outcome || s.isolate(t) != nil {
		return nil
	}
	return t
}

// findWriters returns those of each cause of a trial. A failure leaves them unknown, since the causes stand without them.
func (s *search) findWriters(t *trial, hops int) [][]sidedWrite {
	writers := make([][]sidedWrite, len(t.Causes))
	var order probe.Order
	for _, d := range t.Causes {
		if stores := s.storesFor(d); len(stores) > 0 {
			order.Watch, order.Inspect = append(order.Watch, stores...), append(order.Inspect, d.Key)
		}
	}
	attempts := 1
	if s.Report.Cause == explain.Unstable {
		attempts = 4
	}
	for ; attempts > 0 && hops > 0 && len(order.Watch) > 0 && s.Box == nil; attempts-- {
		runners, err := s.open(t.window(), order, 0, 1)
		if err != nil {
			break
		}
		for i, d := range t.Causes {
			// Chance may have been kinder in these runs.
			if a, b := valueOf(runners[0].first, d.Key), valueOf(runners[1].first, d.Key); a != b && a != "" && b != "" {
				writers[i], attempts = s.writersIn([2][]probe.Write{runners[0].first.Histories[d.Key], runners[1].first.Histories[d.Key]}), 0
			}
		}
	}
	return writers
}

// findClobber looks at the first link that is a load. If only one side has written that memory, in this very step, it notes the write.
func (s *search) findClobber(t *trial) {
	at := slices.IndexFunc(t.Links, func(d locate.Difference) bool { return s.site(d.Site).Kind == instrument.Load })
	if at < 0 || t.window().step == probe.Startup {
		return
	}
	load := t.Links[at]
	var histories [2][]probe.Write
	for side, r := range t.runners {
		order := r.order
		r.order.Watch, r.order.Inspect = s.storesFor(load), []uint64{load.Key}
		// Its own values make the side repeat its base, whatever chance does.
		run, err := r.Rerun(runOf(t.bases[side]).Events, false)
		if r.order = order; err != nil || run.IsBroken {
			return
		}
		histories[side] = r.latest.Histories[load.Key]
	}
	if writers := s.partingWrites(histories); len(writers) > 0 && writers[0].isOneSided {
		t.clobber, t.clobbered = writers[0], s.site(load.Site)
	}
}

// storesFor returns the sites that could have written what a cause has read.
func (s *search) storesFor(cause locate.Difference) (stores []int) {
	reader := s.site(cause.Site)
	// Two orders of the same keys are chance, and nothing has written that.
	if reader.Kind == instrument.Order && slices.Equal(sortedKeys(cause.Own), sortedKeys(cause.Value)) {
		return nil
	}
	for number, site := range s.table.Sites {
		if site.Stores() && site.MayOverlap(reader) {
			stores = append(stores, number)
		}
	}
	return stores
}

func sortedKeys(order string) []string {
	return slices.Sorted(slices.Values(probe.Leaves(order)[0].Elements()))
}

func valueOf(report probe.Report, key uint64) string {
	if at := slices.IndexFunc(report.Events, func(e probe.Event) bool { return e.Key == key }); at >= 0 {
		return report.Events[at].Value
	}
	return ""
}

// writersIn returns the writes that have made some memory differ, given its histories.
func (s *search) writersIn(histories [2][]probe.Write) []sidedWrite {
	if s.Sync != nil {
		return s.lostWrite(histories)
	}
	return s.partingWrites(histories)
}

// isEffective is false for a write that has changed nothing. A literal is seen only once it has been made, so it always counts.
func (s *search) isEffective(w probe.Write) bool {
	return w.Old != w.New || s.site(w.Site).Kind == instrument.Literal
}

// partingWrites returns the write with which two histories have parted, and the last one of that tick.
func (s *search) partingWrites(histories [2][]probe.Write) (writers []sidedWrite) {
	for len(histories[0])+len(histories[1]) > 0 {
		var latest [2][]probe.Write
		histories, latest = cutLatestTick(histories)
		found := s.unmatched(latest)
		own := found[asInt(len(found[1]) > len(found[0]))]
		if len(own) == 0 {
			continue
		}
		at := len(own) - 1
		for at > 0 && (s.handsOn(own[at]) || (own[at].isOneSided && own[at-1].isOneSided && s.site(own[at-1].Site).Kind != instrument.Hand)) {
			at--
		}
		if writers = []sidedWrite{own[at], own[len(own)-1]}; !s.handsOn(own[at]) {
			break
		}
	}
	return writers
}

// handsOn reports whether both sides make a write that updates memory which differed already.
func (s *search) handsOn(w sidedWrite) bool {
	hadSameStart := slices.ContainsFunc(w.others, func(other probe.Write) bool { return other.Site == w.Site && other.Old == w.Old })
	return !w.isOneSided && s.site(w.Site).Updates && !hadSameStart
}

func cutLatestTick(histories [2][]probe.Write) (earlier, latest [2][]probe.Write) {
	var tick uint64
	for _, writes := range histories {
		if len(writes) > 0 {
			tick = max(tick, writes[len(writes)-1].Tick)
		}
	}
	for side, writes := range histories {
		at := len(writes)
		for at > 0 && writes[at-1].Tick == tick {
			at--
		}
		earlier[side], latest[side] = writes[:at], writes[at:]
	}
	return earlier, latest
}

// unmatched returns the writes of each side that the other has not made alike.
func (s *search) unmatched(writes [2][]probe.Write) (found [2][]sidedWrite) {
	type deed struct {
		site  int
		step  string
		value uint64
	}
	for side, own := range writes {
		others := writes[1-side]
		made := map[deed]bool{}
		for _, w := range others {
			made[deed{w.Site, w.Step, w.New}], made[deed{w.Site, w.Step, 0}] = true, true
		}
		for _, w := range own {
			if s.isEffective(w) && !made[deed{w.Site, w.Step, w.New}] {
				found[side] = append(found[side], sidedWrite{w, side, !made[deed{w.Site, w.Step, 0}], others})
			}
		}
	}
	return found
}
