// Package canon holds a game's state in its canonical form: plain bytes that are
// the same on every target, with a schema that names them. The fields, the
// checksum, saves and the journal all work on this form, so none needs the game.
//
// A state has two parts, and each is optional: the entities of package ecs, and
// the tracked values. Those are an image of Go values, as package graph reads it, or
// the cells that laige.h makes. The bytes of each part lie in a few regions, which
// grow and change apart from each other.
package canon

import (
	"fmt"
	"sync"

	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/internal/state/graph"
)

// MaxTracked is the most tracked values that a state can have.
const MaxTracked = 256

// A Schema says which parts the states of one game have. Fill it in, and then call Seal.
type Schema struct {
	Game string

	// Steps names the steps of a tick in the order they run. With entities, those are the systems.
	Steps []string

	// ECS is nil for a state without entities.
	ECS *ecs.Schema

	// Tracked has the names of the values in the image, sorted. Without any, there is no image.
	Tracked []string

	// HasCells is set for an engine that uses laige.h. It has neither entities nor an
	// image, and each of its ticks names its own steps. Seed is only for such an engine.
	HasCells bool
	Seed     uint64

	// parts ends with tracked, unless that is nil.
	parts   []part
	tracked trackedPart

	// checkReadable is tryReading, which a game that saves often needs only once.
	checkReadable func() error
}

// Seal works out what follows from the schema's fields, which must not change again.
func (s *Schema) Seal() *Schema {
	s.checkReadable = sync.OnceValue(s.tryReading)
	if s.ECS != nil {
		s.Steps = s.ECS.Seal().RunningOrder()
		s.parts = append(s.parts, entityPart{s.ECS})
	}
	switch {
	case s.HasCells:
		s.tracked = cellPart{}
	case s.HasImage():
		s.tracked = imagePart{}
	default:
		return s
	}
	s.parts = append(s.parts, s.tracked)
	return s
}

// HasImage reports whether a state has an image.
func (s *Schema) HasImage() bool { return len(s.Tracked) > 0 }

// FirstTracked returns the index of the tracked values' first region. Those before it are the entities'.
func (s *Schema) FirstTracked() int {
	if s.ECS == nil {
		return 0
	}
	return s.ECS.RegionCount()
}

// RegionCount returns how many regions a state has.
func (s *Schema) RegionCount() (count int) {
	for _, p := range s.parts {
		count += p.regionCount()
	}
	return count
}

// GrowsAtStart reports whether a region grows and shrinks at its start, and not at its end.
func (s *Schema) GrowsAtStart(region int) bool {
	return region < s.FirstTracked() && s.ECS.BySlot(region)
}

// MaxSize returns the most bytes that a region can have.
func (s *Schema) MaxSize(region int) int64 {
	if region < s.FirstTracked() {
		return s.ECS.MaxSize(region)
	}
	return graph.MaxBytes
}

// Config returns the entities' config, or one with only the seed if there are none.
func (s *Schema) Config() ecs.Config {
	if s.ECS == nil {
		return ecs.Config{Seed: s.Seed}
	}
	return s.ECS.Config
}

// Edition returns the entities' edition. A state without any goes by names.
func (s *Schema) Edition() ecs.Edition {
	if s.ECS == nil {
		return ecs.Named
	}
	return s.ECS.Edition
}

// Differences lists how another schema differs from this one in anything but
// the config. Each line calls the two by the given names.
func (s *Schema) Differences(t *Schema, sName, tName string) (lines []string) {
	if s.Edition() != t.Edition() {
		lines = append(lines, fmt.Sprintf("%s has edition %d and %s edition %d", sName, s.Edition(), tName, t.Edition()))
	}
	if s.Edition() == ecs.Named && s.Game != t.Game {
		lines = append(lines, fmt.Sprintf("%s is of the game %q and %s of %q", sName, s.Game, tName, t.Game))
	}
	switch {
	case s.ECS != nil && t.ECS != nil:
		lines = append(lines, s.ECS.Differences(t.ECS, sName, tName)...)
	case s.ECS != t.ECS:
		lines = append(lines, fmt.Sprintf("only one of %s and %s was made by package sim", sName, tName))
	}
	return append(lines, ecs.NameDifferences("tracked value", s.Tracked, t.Tracked, sName, tName)...)
}
