package locate

import (
	"cmp"

	"github.com/laige-go/laige/internal/locate/instrument"
)

// This file says what a ranking has found out, and where it stops short.

// cause returns a sentence on the first line, or "" if the line itself says all that is known.
func (r *ranking) cause() string {
	d := cmp.Or(r.first, r.write)
	switch site := d.site; {
	case r.changed[site]:
		return "The versions play differently because of the first line below. If that is meant, they cannot share a match or a log."
	case d.role == calling:
		return "A call that only one machine makes writes to the state. Let it work on a copy."
	case site.Spawns || site.Varies:
		return causeOfVarying(site)
	case d.role == reading && len(d.causes) == 0:
		return "The rules read " + d.operand + ", which is no part of the state and differs between the sides."
	case r.write.site.Draws && r.write.oneSided:
		return "Only one side drew from the game's generator, because of the first line below. Let what is cosmetic draw from a generator of its own."
	}
	return ""
}

// causeOfVarying returns a sentence on a site that asks for something which differs between runs.
func causeOfVarying(site *instrument.Site) string {
	switch {
	case site.Spawns || site.Kind == instrument.Choice:
		return "The result depends on the timing of goroutines. Do that work in a fixed order."
	case site.Kind == instrument.Pass || site.Kind == instrument.Loop:
		return "The result depends on the order of a map. Range over its sorted keys, or keep the items in a slice."
	}
	return "The result depends on something that differs between runs or machines. Keep that out of the rules, or pass it in as input."
}

// varies reports whether the first line asks for something that differs between runs.
func (r *ranking) varies() bool { return r.first != nil && r.first.site.Varies }

// ran reports whether an event may be one of the traced step.
func (r *ranking) ran(e event) bool { return r.sites[e.site] }

// suspects returns the operands that must have differed before the step, the likeliest first.
func (r *ranking) suspects() (all []instrument.Operand) {
	if len(r.origins) == 0 || r.varies() || (r.first != nil && r.changed[r.first.site]) {
		return nil
	}
	d := r.origins[0]
	isShared := func(o instrument.Operand) bool { return (!o.IsLocal || o.IsOuter) && !o.IsEngines }
	if d.read != nil && isShared(*d.read) {
		return []instrument.Operand{*d.read}
	}
	// No probe has shown the difference, so it lies in something that is large, or behind a call.
	for _, site := range append([]*instrument.Site{d.site}, d.feeders...) {
		for _, o := range site.Reads {
			if o.Seen && o.IsPlain {
				continue
			}
			if isShared(o) && (site != d.site || !o.Seen || o.Handed) && !(o.IsHandle && o.Key == o.Variable && !o.Handed) {
				all = append(all, o)
			}
		}
	}
	return all
}

// leadsIntoDependency reports whether the difference begins, or is written, in a module without probes.
func (r *ranking) leadsIntoDependency() bool {
	begins := func(d *difference) bool { return d.site.CallsDependency && !d.site.Varies && d.role != reading }
	if !r.isSure {
		for site := range r.sites {
			if site.CallsDependency {
				return true
			}
		}
	}
	return len(r.origins) > 0 && begins(r.origins[0])
}
