package canon

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/internal/graph"
)

// A state with tracked values has the parts of their image as its last regions.

// HasTracked reports whether the game tracks any values.
func (s *Schema) HasTracked() bool { return len(s.Tracked) > 0 }

// FirstTracked returns the region after the last column.
func (s *Schema) FirstTracked() int { return FirstColumn + len(s.Components) }

// Image returns the image of the tracked values, which the state must have.
func (s *State) Image() *graph.Image { return (*graph.Image)(s.Regions[s.Schema.FirstTracked():]) }

// TrackedSize returns the bytes of that image, or 0 if there is none.
func (s *State) TrackedSize() int {
	size := 0
	for _, part := range s.Regions[s.Schema.FirstTracked():] {
		size += len(part)
	}
	return size
}

func (s *State) checkTracked() error {
	if !s.Schema.HasTracked() {
		return nil
	}
	if s.objects() > maxObjects {
		return fmt.Errorf("there are over %d tracked objects", maxObjects)
	}
	_, err := graph.Parse(*s.Image())
	return err
}

// maxObjects bounds the memory that it takes to find a fault in a file.
const maxObjects = 1 << 21

// objects returns the number of blocks in the image, or 0 if there is none.
func (s *State) objects() int {
	if !s.Schema.HasTracked() {
		return 0
	}
	return len(s.Image()[graph.Blocks]) / 8
}

// trackedFields lists the tracked values, if there are any.
func (s *State) trackedFields(yield func(fields.Field) bool) {
	// A copy that keeps only some regions may have no image.
	if !s.Schema.HasTracked() || s.TrackedSize() == 0 {
		return
	}
	g, err := graph.Parse(*s.Image())
	if err != nil {
		// No file gets this far, but a live world may have more types than a reader
		// accepts. A list without its tracked values would pass for complete.
		sum := xxh3.Hash(bytes.Join(s.Image()[:], nil))
		yield(fields.Field{Name: "unlisted", Value: strconv.Quote(fmt.Sprintf("%v (%016x)", err, sum))})
		return
	}
	g.Fields(yield)
}

// sameTracked reports whether two states have the same tracked values, or both none.
func sameTracked(a, b *State) bool {
	if a.Schema.HasTracked() && b.Schema.HasTracked() {
		return a.Image().Equal(b.Image())
	}
	return a.Schema.HasTracked() == b.Schema.HasTracked()
}

// CompareTracked is [Compare] for the tracked values alone.
func CompareTracked(step string, a, b *State, limit int) (fields.Finding, error) {
	if sameTracked(a, b) {
		return fields.NewFinding(step, limit), nil
	}
	if !a.Schema.HasTracked() || !b.Schema.HasTracked() {
		return fields.Diff(step, a.trackedFields, b.trackedFields, limit)
	}
	graphA, err := graph.Parse(*a.Image())
	if err != nil {
		return fields.Finding{}, err
	}
	graphB, err := graph.Parse(*b.Image())
	if err != nil {
		return fields.Finding{}, err
	}
	return graph.Diff(step, graphA, graphB, limit)
}
