package ecs

import (
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/layout"
)

// sample returns a state with three slots. The first has an entity with the one
// component, the second is free, and the third has an entity without components.
func sample(t *testing.T) *State {
	health, err := layout.Of(reflect.TypeFor[struct{ Points uint16 }]())
	if err != nil {
		t.Fatal(err)
	}
	schema := &Schema{Edition: Named, Config: Config{TickRate: 60, Capacity: 8}, Components: []Component{{Name: "Health", Type: health.Type}}}
	archetypes := make([]byte, 2*ArchetypeSize)
	archetypes[ArchetypeSize] = 1
	return &State{Schema: schema.Seal(), Regions: [][]byte{
		Archetypes:  archetypes,
		FreeStack:   {6, 0},
		Generations: {1, 0, 2, 0, 1, 0},
		ArchetypeOf: {1, 0, 0xff, 0xff, 0, 0},
		FirstColumn: {9, 0, 0, 0, 0, 0},
	}}
}

func checksumOf(s *State) uint64 { return new(Hasher).Checksum(s, 0, nil) }

func listOf(s *State) map[string]string { return maps.Collect(fields.Printed(s.Fields(nil, true))) }

func TestAStateListsItsEntities(t *testing.T) {
	s := sample(t)
	if err := s.Check(); err != nil || s.Len() != 2 || s.Floor() != 5 {
		t.Fatalf("got %d entities from slot %d, and %v", s.Len(), s.Floor(), err)
	}
	if list := listOf(s); list["entity[5].Health.Points"] != "9" {
		t.Errorf("got %v", list)
	}
}

func TestOnlyTheValuesOfLiveComponentsCount(t *testing.T) {
	want := sample(t)
	for slot, counts := range []bool{true, false, false} {
		s := sample(t)
		s.Regions[FirstColumn][2*slot]++
		if differs := checksumOf(s) != checksumOf(want); differs != counts {
			t.Errorf("a value in slot %d changes the checksum: %t", slot, differs)
		}
		if differs := !maps.Equal(listOf(s), listOf(want)); differs != counts {
			t.Errorf("a value in slot %d changes the fields: %t", slot, differs)
		}
	}
}

func TestAHasherNeedsOnlyTheRegionsThatChanged(t *testing.T) {
	s := sample(t)
	var h Hasher
	h.Checksum(s, 0, nil)
	s.Regions[FirstColumn][0]++
	if got := h.Checksum(s, 0, []bool{FirstColumn: true}); got != checksumOf(s) {
		t.Errorf("got %x, want %x", got, checksumOf(s))
	}
}

func TestAnImpossibleStateIsRefused(t *testing.T) {
	for want, damage := range map[string]func(regions [][]byte){
		"region 5 has 4 bytes":         func(r [][]byte) { r[FirstColumn] = r[FirstColumn][:4] },
		"component 2, which does not":  func(r [][]byte) { r[Archetypes][ArchetypeSize] = 2 },
		"archetype 0 has 1 components": func(r [][]byte) { r[Archetypes][0] = 1 },
		"slot 5 has generation 0":      func(r [][]byte) { r[Generations][0] = 0 },
		"slot 7 has archetype 2":       func(r [][]byte) { r[ArchetypeOf][4] = 2 },
		"the free stack has 0":         func(r [][]byte) { r[FreeStack] = nil },
		"slot 5, which is not free":    func(r [][]byte) { r[FreeStack][0] = 5 },
	} {
		s := sample(t)
		damage(s.Regions)
		if err := s.CheckStructure(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyEdition2NamesItsGenerators(t *testing.T) {
	if Named.Generator(1, 0, "move") != Named.Generator(1, 3, "move") || Named.Generator(1, 0, "move") == Named.Generator(1, 0, "aim") {
		t.Error("a generator of edition 2 does not go by its system's name")
	}
	if Original.Generator(1, 0, "move") == Original.Generator(1, 3, "move") || Original.Generator(1, 0, "move") != Original.Generator(1, 0, "aim") {
		t.Error("a generator of the C++ edition does not go by its system's number")
	}
}
