package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/state/fields"
)

// An omission is some fields of one kind that a page lacks. A search that would have found them tells of it.
type omission struct {
	// Kind is their path without its indexes, and Why is a sentence.
	Kind  string `json:"kind"`
	Why   string `json:"why"`
	Count int    `json:"count"`
}

// A leftOut counts fields by omissions that have no count.
type leftOut map[omission]int

// maxOmissions bounds the kinds that a page names.
const maxOmissions = 2000

const whyConstant = "They neither change nor differ in its ticks."

const whyFiltered = "The page was made with --only or --ignore, which did not keep them."

func (f *film) whyTooLarge() string { return "The page would be too large with them. " + f.Narrow }

func (l leftOut) add(name, why string) { l[omission{Kind: fields.ParsePath(name).Kind(), Why: why}]++ }

// list returns the largest omissions first.
func (l leftOut) list() []omission {
	all := []omission{}
	for o, count := range l {
		all = append(all, omission{text.Printable(o.Kind), o.Why, count})
	}
	slices.SortFunc(all, func(a, b omission) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Why, b.Why))
	})
	return all[:min(len(all), maxOmissions)]
}

// summary counts the fields that are left out for one reason, and names the largest kinds.
func (l leftOut) summary(why string) (count int, kinds string) {
	for o, n := range l {
		if o.Why == why {
			count += n
		}
	}
	const most = 5
	var names []string
	for _, o := range l.list() {
		if o.Why == why {
			names = append(names, o.Kind)
		}
	}
	if len(names) > most {
		names = append(names[:most], "and others")
	}
	return count, strings.Join(names, ", ")
}

// countLeftOut counts the fields of the first state that have no reel.
func (f *film) countLeftOut() {
	for field := range f.start.Fields() {
		switch name := field.Path.String(); {
		case f.byName[name] != nil:
		case f.matcher.Keeps(field.Path):
			f.leftOut.add(name, whyConstant)
		default:
			f.leftOut.add(name, whyFiltered)
		}
	}
	if count, kinds := f.leftOut.summary(whyConstant); count > 0 {
		f.note("To keep the page small, it lacks %s that neither change nor differ in its ticks: %s.", text.Plural(count, "field"), kinds)
	}
}
