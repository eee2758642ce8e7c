package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/state/canon"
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

const whyConstant = "To keep the page small, it has them only if they change or differ in its ticks."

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

// noteFiltered counts the fields of a state that the scene's matcher does not keep.
func (f *film) noteFiltered(state *canon.State) {
	if f.Filtered == "" {
		return
	}
	for field := range state.Fields() {
		if !f.Matcher.Keeps(field.Path) {
			f.leftOut.add(field.Path.String(), f.Filtered)
		}
	}
}

// SceneFor returns a scene that a filter narrows.
func SceneFor(filter fields.Filter, narrow string) Scene {
	scene := Scene{Matcher: fields.NewMatcher(filter), Narrow: narrow}
	if !filter.IsZero() {
		scene.Filtered = "The page was made with --only or --ignore, which did not keep them."
	}
	return scene
}
