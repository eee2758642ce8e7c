package fields

import (
	"slices"
	"strconv"
	"strings"
)

// This file chooses fields by their names. In a pattern, * stands for any
// text, and every other character for itself. A pattern such as Unit.HP, which has
// neither a star nor a bracket, also stands for all the fields of that [Path.Kind].

// A Filter keeps the names that match one of Only, or all if there is none, and
// that match none of Ignore.
type Filter struct {
	Only   []string `json:"only,omitempty"`
	Ignore []string `json:"ignore,omitempty"`
}

// IsZero reports whether the filter has no patterns.
func (f Filter) IsZero() bool { return len(f.Only)+len(f.Ignore) == 0 }

// A Matcher applies a filter. It reads a name in parts, so that what many names
// start with is read once, and a start that rules them all out saves the rest.
type Matcher struct {
	// patterns has the patterns of Only, and from firstIgnored on the patterns of Ignore.
	patterns     []string
	firstIgnored int

	// kinds has the patterns of Only that may be a kind.
	kinds []string

	start  *MatchState
	states map[string]*MatchState

	// used marks the patterns that have matched a field.
	used []bool

	// keptAny is set once a field has been kept.
	keptAny bool
}

// A MatchState is how far each pattern has come after some text. States are made as
// they are needed, and remember where each byte leads.
type MatchState struct {
	matcher *Matcher

	// reached has, for each pattern, whether each of its prefixes matches the text.
	reached [][]bool
	next    [256]*MatchState

	// keeps is the verdict on the text as a whole name. hopeless is set if no
	// name that starts with it is kept.
	keeps, hopeless bool
}

// NewMatcher returns a matcher for a filter.
func NewMatcher(f Filter) *Matcher {
	m := &Matcher{patterns: slices.Concat(f.Only, f.Ignore), firstIgnored: len(f.Only), states: map[string]*MatchState{}}
	m.used = make([]bool, len(m.patterns))
	m.kinds = slices.DeleteFunc(slices.Clone(f.Only), func(p string) bool { return !mayBeKind(p) })
	m.start = m.state(func(_, length int) bool { return length == 0 })
	return m
}

// state returns the state in which the given prefixes match, and all that stars add to those.
func (m *Matcher) state(matches func(pattern, length int) bool) *MatchState {
	s := &MatchState{matcher: m, keeps: m.firstIgnored == 0, hopeless: m.firstIgnored > 0}
	var key []byte
	for i, p := range m.patterns {
		reached := make([]bool, len(p)+1)
		for length := range reached {
			reached[length] = matches(i, length) || (length > 0 && p[length-1] == '*' && reached[length-1])
			key = strconv.AppendBool(key, reached[length])
		}
		s.reached = append(s.reached, reached)
		if whole := reached[len(p)]; i < m.firstIgnored {
			s.keeps = s.keeps || whole
			s.hopeless = s.hopeless && !slices.Contains(reached, true)
		} else if whole {
			s.keeps = false
			s.hopeless = s.hopeless || strings.HasSuffix(p, "*")
		}
	}
	if m.states[string(key)] == nil {
		m.states[string(key)] = s
	}
	return m.states[string(key)]
}

// Start returns the state before any text.
func (m *Matcher) Start() *MatchState { return m.start }

// After returns the state after some more text.
func (s *MatchState) After(text string) *MatchState {
	for i := range len(text) {
		c := text[i]
		if s.next[c] == nil {
			s.next[c] = s.step(c)
		}
		s = s.next[c]
	}
	return s
}

func (s *MatchState) step(c byte) *MatchState {
	return s.matcher.state(func(pattern, length int) bool {
		p, reached := s.matcher.patterns[pattern], s.reached[pattern]
		if length > 0 && p[length-1] == '*' {
			return reached[length]
		}
		return length > 0 && p[length-1] == c && reached[length-1]
	})
}

// MayKeep reports whether some name that starts with the text so far is kept.
func (s *MatchState) MayKeep() bool {
	if s.hopeless {
		s.markUsed(s.matcher.firstIgnored)
	}
	return !s.hopeless
}

// Keeps reports whether the text so far is a name that is kept. It may be a name
// that a field could have, and none has.
func (s *MatchState) Keeps() bool {
	if !s.keeps {
		s.markUsed(s.matcher.firstIgnored)
	}
	return s.keeps
}

func mayBeKind(pattern string) bool { return !strings.ContainsAny(pattern, "*[") }

// Kinds returns the patterns that may keep fields by their kind, whatever their names are.
func (m *Matcher) Kinds() []string { return m.kinds }

// NamesKind reports whether one of those may be the kind of a path, or of one that only adds indexes to it.
func (m *Matcher) NamesKind(path Path) bool {
	return slices.ContainsFunc(m.kinds, func(kind string) bool { return path.owner == "" || path.HasKind(kind) })
}

// MayKeep reports whether some field is kept by a name that starts with a text.
func (m *Matcher) MayKeep(start string) bool { return m.start.After(start).MayKeep() }

// Mentions reports whether some pattern has a text in it.
func (m *Matcher) Mentions(text string) bool {
	return slices.ContainsFunc(m.patterns, func(p string) bool { return strings.Contains(p, text) })
}

// WouldKeep is Keeps for a field that may not exist.
func (m *Matcher) WouldKeep(path Path) bool { return m.judge(path, false) }

// Keeps reports whether a field that exists is kept.
func (m *Matcher) Keeps(path Path) bool { return m.judge(path, true) }

func (m *Matcher) judge(path Path, exists bool) bool {
	s := m.start.After(path.String())
	matches := func(pattern int) bool {
		p := m.patterns[pattern]
		return s.reached[pattern][len(p)] || path.HasKind(p) || (path.owner == "" && mayBeKind(p) && path.Kind() == p)
	}
	isWanted, isIgnored := m.firstIgnored == 0, false
	for i := range m.patterns {
		switch {
		case !matches(i):
		case i < m.firstIgnored:
			isWanted = true
		default:
			isIgnored, m.used[i] = true, true
		}
	}
	for i := 0; i < m.firstIgnored && exists && isWanted && !isIgnored; i++ {
		m.used[i] = m.used[i] || matches(i)
	}
	m.keptAny = m.keptAny || (exists && isWanted && !isIgnored)
	return isWanted && !isIgnored
}

// markUsed marks the patterns, from one on, that match the text so far.
func (s *MatchState) markUsed(first int) {
	for i := first; i < len(s.reached); i++ {
		s.matcher.used[i] = s.matcher.used[i] || s.reached[i][len(s.reached[i])-1]
	}
}

// Unused returns the patterns that have kept or ignored nothing so far.
func (m *Matcher) Unused() (unused []string) {
	for i, p := range m.patterns {
		if !m.used[i] {
			unused = append(unused, p)
		}
	}
	// A filter that leaves nothing would pass any check.
	if unused == nil && !m.keptAny {
		return m.patterns
	}
	return unused
}
