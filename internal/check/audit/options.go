package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/internal/track/shape"
)

// An Option is one that the game should add to sim.Track.
type Option struct {
	// Rule is zero for a field that only a tag can leave out. Reason then names that field.
	shape.Rule
	Reason string
	// Package is the path of the package whose field it names, if it names one.
	Package string
}

// listOptions orders the options by package, verb and type.
func (a *auditor) listOptions() {
	v := a.values
	add := func(o Option) {
		if o.Rule == (shape.Rule{}) || !slices.ContainsFunc(a.Options, func(other Option) bool { return other.Rule == o.Rule }) {
			a.Options = append(a.Options, o)
		}
	}
	for _, rule := range v.Libraries {
		add(Option{Rule: rule, Reason: "a library whose insides cannot be tracked"})
	}
	for _, r := range a.Refusals {
		switch rule := r.Advice(); {
		case rule == shape.Rule{}:
			add(Option{Reason: r.Path})
		case !slices.Contains(v.Libraries, shape.Rule{Verb: shape.SkipPackage, Text: r.Package()}):
			add(Option{rule, r.Reason(), r.Package()})
		}
	}
	for _, rule := range v.Media {
		add(Option{Rule: rule, Reason: "graphics or sound"})
	}
	for _, share := range a.Constants {
		reason := fmt.Sprintf("%s in %s that no tick changed", text.Plural(share.Bytes, "byte"), text.Plural(share.Objects, "object"))
		add(Option{share.rule(), reason, v.First.PackageOf(share.Field)})
	}
	slices.SortStableFunc(a.Options, func(a, b Option) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(b.Verb, a.Verb), cmp.Compare(a.Text, b.Text))
	})
}

func (s Share) rule() shape.Rule { return shape.Rule{Verb: shape.Const, Text: s.Field} }

// keepFreezable drops the constants that a Setup would refuse, as it does one that leads back to the game.
func (a *auditor) keepFreezable(plan scan.Plan) {
	accepts := func(shares []Share) bool {
		plan := plan
		for _, share := range shares {
			plan.Rules = append(slices.Clip(plan.Rules), share.rule())
		}
		_, _, err := scan.Start(plan)
		return err == nil
	}
	if len(a.Constants) == 0 || accepts(a.Constants) {
		return
	}
	var kept []Share
	for _, share := range a.Constants {
		if accepts(append(kept, share)) {
			kept = append(kept, share)
		}
	}
	a.Constants = kept
}
