// Package ecs is the part of a state that holds entities, their components and
// the systems' generators. It has them as plain bytes that are the same on every
// target, with a schema that names them.
package ecs

import (
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/state/layout"
	"github.com/laige-go/laige/sim/prng"
)

// The limits of every world.
const (
	MaxCapacity   = 1 << 16
	MaxComponents = 256
	MaxPerEntity  = 32
	MaxSystems    = 256
)

// An Edition is a set of rules, as sim.Game.Edition chooses it.
type Edition int

// The editions.
const (
	// Original follows the C++ engine, where components and systems go by number.
	Original Edition = 0
	// Named goes by their names, so adding one changes nothing about the others.
	Named Edition = 2
)

// MaxArchetypes returns how many sets of components a world may have, not
// counting the empty one.
func (e Edition) MaxArchetypes() int {
	if e == Named {
		return 8192
	}
	return 256
}

// TickRates returns the lowest and highest number of ticks in a second.
func (e Edition) TickRates() (lowest, highest int) {
	if e == Named {
		return 1, 1000
	}
	return 20, 120
}

// Generator returns a system's generator before its first draw. The index
// counts from 0, in the order in which the systems were added.
func (e Edition) Generator(seed uint64, index int, name string) prng.Rand {
	if e == Named {
		return prng.Substream(seed, xxh3.HashString(name))
	}
	return prng.Substream(seed, uint64(index)+1)
}

// key stands for a component or a system in the checksum. In the original
// edition names do not count, so renaming keeps the checksum as it does the hash.
func (e Edition) key(index int, name string) uint64 {
	if e == Named {
		return xxh3.HashString(name)
	}
	return xxh3.Hash(le.AppendUint64(nil, uint64(index)+1))
}

// Config mirrors sim.Config.
type Config struct {
	TickRate         int
	Capacity         int
	ChurnBudget      uint32
	Seed             uint64
	Backend          uint32
	Nondeterministic bool
}

// A Schema is what Setup fixes for good. Fill it in, and then call Seal.
type Schema struct {
	Edition    Edition
	Config     Config
	Components []Component

	// Systems are in the order they were added. Order holds their indexes in
	// the order they run.
	Systems []string
	Order   []int

	componentKeys, systemKeys []uint64

	// unused holds each system's generator as it is before its first draw.
	unused []generator
}

// A Component is one registered type.
type Component struct {
	Name      string
	Type      *layout.Type
	Singleton bool
}

// size returns the bytes that one value takes in its column. A tag takes none.
func (c *Component) size() int {
	if c.Type.Data == 0 {
		return 0
	}
	return c.Type.Size
}

func (c Component) equal(d Component) bool {
	return c.Name == d.Name && c.Singleton == d.Singleton && c.Type.Equal(d.Type)
}

// Seal works out what follows from the schema's fields, which must not change again.
func (s *Schema) Seal() *Schema {
	for i, c := range s.Components {
		s.componentKeys = append(s.componentKeys, s.Edition.key(i, c.Name))
	}
	for i, name := range s.Systems {
		s.systemKeys = append(s.systemKeys, s.Edition.key(i, name))
		r := s.Edition.Generator(s.Config.Seed, i, name)
		_, s0, s1 := r.State()
		s.unused = append(s.unused, generator{s0: s0, s1: s1})
	}
	return s
}

// sameEntities reports whether equal bytes mean equal entities in both schemas.
func (s *Schema) sameEntities(t *Schema) bool {
	return s == t || (s.Config.Capacity == t.Config.Capacity && slices.EqualFunc(s.Components, t.Components, Component.equal))
}

// sameGenerators reports whether equal bytes mean equal generators in both schemas.
func (s *Schema) sameGenerators(t *Schema) bool {
	return s == t || (s.Edition == t.Edition && slices.Equal(s.Systems, t.Systems) && slices.Equal(s.unused, t.unused))
}

// Differences lists how the components and systems of another schema differ from
// this one's. Each line calls the two by the given names.
func (s *Schema) Differences(t *Schema, sName, tName string) []string {
	tComponents := t.componentNames()
	lines := NameDifferences("component", s.componentNames(), tComponents, sName, tName)
	for _, c := range s.Components {
		if i := slices.Index(tComponents, c.Name); i >= 0 && !c.equal(t.Components[i]) {
			lines = append(lines, fmt.Sprintf("%s is %.200s in %s and %.200s in %s", c.Name, c.describe(), sName, t.Components[i].describe(), tName))
		}
	}
	return append(lines, NameDifferences("system", s.Systems, t.Systems, sName, tName)...)
}

// NameDifferences lists how two lists of one kind of thing differ.
func NameDifferences(kind string, a, b []string, aName, bName string) (lines []string) {
	for _, name := range missing(a, b) {
		lines = append(lines, fmt.Sprintf("only %s has the %s %s", aName, kind, name))
	}
	for _, name := range missing(b, a) {
		lines = append(lines, fmt.Sprintf("only %s has the %s %s", bName, kind, name))
	}
	if lines == nil && !slices.Equal(a, b) {
		lines = append(lines, fmt.Sprintf("the %ss were added in another order", kind))
	}
	return lines
}

func (c *Component) describe() string {
	if c.Singleton {
		return "the singleton " + c.Type.String()
	}
	return c.Type.String()
}

// RunningOrder returns the names of the systems in the order they run.
func (s *Schema) RunningOrder() []string {
	names := make([]string, len(s.Order))
	for i, index := range s.Order {
		names[i] = s.Systems[index]
	}
	return names
}

func (s *Schema) componentNames() []string {
	names := make([]string, len(s.Components))
	for i, c := range s.Components {
		names[i] = c.Name
	}
	return names
}

// missing returns the names that others lacks.
func missing(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// Differences lists the settings in which another config differs.
func (c Config) Differences(d Config, cName, dName string) []string {
	var lines []string
	ours, theirs := c.settings(), d.settings()
	for i, setting := range ours {
		if setting != theirs[i] {
			lines = append(lines, fmt.Sprintf("Config.%s is %s in %s and %s in %s", setting[0], setting[1], cName, theirs[i][1], dName))
		}
	}
	return lines
}

func (c Config) settings() [][2]string {
	return [][2]string{
		{"TickRate", fmt.Sprint(c.TickRate)},
		{"Capacity", fmt.Sprint(c.Capacity)},
		{"ChurnBudget", fmt.Sprint(c.ChurnBudget)},
		{"Seed", fmt.Sprintf("%#x", c.Seed)},
		{"Backend", fmt.Sprint(c.Backend)},
		{"Nondeterministic", fmt.Sprint(c.Nondeterministic)},
	}
}
