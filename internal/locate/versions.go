package locate

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/locate/instrument"
)

// lineUp returns, for each site of version A, the one that stands for it in version B.
// A site that B lacks gets a copy that lies where it would be in B. It also marks the
// sites that the versions do not have alike.
func lineUp(a, b []*instrument.Site) ([]*instrument.Site, map[*instrument.Site]bool) {
	l := lineup{inB: map[*instrument.Site]*instrument.Site{}, changed: map[*instrument.Site]bool{}}
	functionsA, functionsB := byFunction(a), byFunction(b)
	for _, name := range slices.Sorted(maps.Keys(functionsA)) {
		// A declaration comes first, and then its literals, whose numbers may have shifted.
		for f, g := range pairByText(functionsA[name], functionsB[name], textOfAll) {
			if f != nil && g != nil && sameOperands(f[0], g[0]) {
				l.inB[f[0]] = g[0]
				l.lineUpSites(f[1:], g)
			}
		}
	}
	mapped := make([]*instrument.Site, len(a))
	for i, site := range a {
		// A function that B lacks stays as it is.
		mapped[i] = cmp.Or(l.inB[site], site)
	}
	return mapped, l.changed
}

type lineup struct {
	inB     map[*instrument.Site]*instrument.Site
	changed map[*instrument.Site]bool
}

// byFunction returns the sites of each function, with its own first, by the name of its declaration.
func byFunction(sites []*instrument.Site) map[string][][]*instrument.Site {
	bodies := map[*instrument.Site][]*instrument.Site{}
	for _, site := range sites {
		bodies[site.Function] = append(bodies[site.Function], site)
	}
	functions := map[string][][]*instrument.Site{}
	for _, site := range sites {
		if site.Kind == instrument.Function {
			declaration, _, _ := strings.Cut(site.Name, "$")
			functions[declaration] = append(functions[declaration], bodies[site])
		}
	}
	return functions
}

func textOf(s *instrument.Site) string {
	return fmt.Sprint(s.Kind, strings.Fields(strings.SplitN(s.Text, "//", 2)[0]))
}

func textOfAll(sites []*instrument.Site) string {
	var all strings.Builder
	for _, site := range sites[1:] {
		all.WriteString(textOf(site))
	}
	return all.String()
}

// lineUpSites pairs the sites of one function. Those of B start with the function's own.
func (l lineup) lineUpSites(a, b []*instrument.Site) {
	previous := b[0]
	for old, now := range pairByText(a, b[1:], textOf) {
		if old != nil && now != nil && old.Kind == now.Kind && len(old.Loops) == len(now.Loops) && sameOperands(old, now) {
			l.inB[old], l.changed[now] = now, textOf(old) != textOf(now)
		} else if old != nil {
			l.addCopy(old, previous, cmp.Or(now, previous))
		}
		if now != nil {
			l.changed[now] = l.changed[now] || old == nil || l.inB[old] != now
			previous = now
		}
	}
}

// addCopy places a site that B lacks right after one that it has, and on the line of another.
func (l lineup) addCopy(old, after, near *instrument.Site) {
	copied := *old
	l.inB[old], l.changed[&copied] = &copied, true
	copied.File, copied.Line, copied.Offset, copied.Function = near.File, near.Line, after.Offset+1, after.Function
	copied.Loops = nil
	for _, head := range old.Loops {
		copied.Loops = append(copied.Loops, l.inB[head])
	}
}

// sameOperands reports whether two sites record the same values.
func sameOperands(a, b *instrument.Site) bool {
	same := func(o, p instrument.Operand) bool {
		return o.Seen == p.Seen && (o.Text == p.Text || (o.IsLocal && p.IsLocal))
	}
	return slices.EqualFunc(a.Reads, b.Reads, same) && slices.EqualFunc(a.Writes, b.Writes, same)
}

// pairByText yields two lists side by side. It pairs as many with the same text as it can,
// and those between them in order. What has no partner comes with the zero value.
func pairByText[T any](a, b []T, text func(T) string) iter.Seq2[T, T] {
	return func(yield func(T, T) bool) {
		i, j := 0, 0
		for _, match := range append(commonTexts(a, b, text), [2]int{len(a), len(b)}) {
			for ; i < match[0] || j < match[1]; i, j = min(i+1, match[0]), min(j+1, match[1]) {
				if !yield(elementOr(a[:match[0]], i), elementOr(b[:match[1]], j)) {
					return
				}
			}
			if i == len(a) || !yield(a[i], b[j]) {
				return
			}
			i, j = i+1, j+1
		}
	}
}

func elementOr[T any](list []T, index int) (element T) {
	if index < len(list) {
		return list[index]
	}
	return element
}

// commonTexts returns the indexes of a longest common subsequence.
func commonTexts[T any](a, b []T, text func(T) string) (matches [][2]int) {
	var textsA, textsB []string
	for _, element := range a {
		textsA = append(textsA, text(element))
	}
	for _, element := range b {
		textsB = append(textsB, text(element))
	}
	// longest has the length of that subsequence for each two ends of the lists.
	longest := make([][]int32, len(a)+1)
	longest[len(a)] = make([]int32, len(b)+1)
	for i := len(a) - 1; i >= 0; i-- {
		longest[i] = make([]int32, len(b)+1)
		for j := len(b) - 1; j >= 0; j-- {
			if longest[i][j] = max(longest[i+1][j], longest[i][j+1]); textsA[i] == textsB[j] {
				longest[i][j] = longest[i+1][j+1] + 1
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case textsA[i] == textsB[j]:
			matches = append(matches, [2]int{i, j})
			i, j = i+1, j+1
		case longest[i+1][j] >= longest[i][j+1]:
			i++
		default:
			j++
		}
	}
	return matches
}
