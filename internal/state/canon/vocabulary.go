package canon

import (
	"slices"

	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/layout"
)

// Impossible returns the patterns of a matcher that can match no field in any state of the game, as far as its
// types show that. An interface may come to hold any type of the game's program. So where there is one, it needs
// the members of all of those, as Type.Field. The function that lists them may return nil, and nothing is known then.
func (s *State) Impossible(m *fields.Matcher, programMembers func() []string) []fields.Miss {
	if s.Schema.HasCells || len(m.Unused()) == 0 {
		// A visit may name anything at any time.
		return nil
	}
	v := fields.Vocabulary{Roots: slices.Concat(s.Schema.Tracked, []string{"entity", "rng", "free", "archetype"})}
	if s.Schema.ECS != nil {
		v.Members = []string{"entity.generation", "rng.draws", "rng.state"}
		for _, c := range s.Schema.ECS.Components {
			v.Members = appendMembers(append(v.Members, "entity."+c.Name), c.Name, c.Type)
		}
	}
	var hasInterfaces bool
	if s.Schema.HasImage() {
		g, err := s.Graph()
		if err != nil {
			return nil
		}
		var members []string
		members, hasInterfaces = g.Vocabulary()
		v.Members = append(v.Members, members...)
	}
	impossible := v.Impossible(m.Unused())
	if len(impossible) > 0 && hasInterfaces {
		more := programMembers()
		if more == nil {
			return nil
		}
		v.Members = append(v.Members, more...)
		impossible = v.Impossible(impossible)
	}
	if len(impossible) == 0 {
		return nil
	}
	return slices.DeleteFunc(m.Misses(s.Fields()), func(miss fields.Miss) bool { return !slices.Contains(impossible, miss.Pattern) })
}

func appendMembers(all []string, owner string, t *layout.Type) []string {
	if t.Kind == layout.Array {
		return appendMembers(all, owner, t.Elem)
	}
	for _, f := range t.Fields {
		all = appendMembers(append(all, owner+"."+f.Name), owner, f.Type)
	}
	return all
}
