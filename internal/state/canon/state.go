package canon

import (
	"errors"
	"slices"

	"github.com/laige-go/laige/internal/state/cells"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/state/layout"
)

// A State is a game at one moment.
type State struct {
	Schema *Schema
	Tick   uint64

	// Bot is the bot's generator, in a state with entities. A resumed run needs it,
	// but it is no field, because a replay runs without the bot.
	Bot [ecs.GeneratorSize]byte

	// Regions has the regions of each part in turn.
	Regions [][]byte

	// Hints help to load the tracked values, as package track describes. For cells, they are
	// the game's own save. They are no part of the state: nothing compares them, and a copy
	// does not have them.
	Hints []byte

	// ConstantNames is as Tracker.ConstantNames of package track. It is nil if the names are not known.
	ConstantNames func(wantsAll bool) []string

	// Revision is set only in the view of a running game, and may be nil there too.
	Revision *graph.Revision

	// checked is the graph that the latest check of the structure has made, until somebody takes it.
	checked parsedImage
}

// Entities returns that part of the state, or nil if it has none.
func (s *State) Entities() *ecs.State {
	if s.Schema.ECS == nil {
		return nil
	}
	return &ecs.State{Schema: s.Schema.ECS, Regions: s.Regions[:s.Schema.ECS.RegionCount()]}
}

// Image returns the image of the tracked values, which the state must have.
func (s *State) Image() *graph.Image { return (*graph.Image)(s.Regions[s.Schema.FirstTracked():]) }

// Cells returns the cells of a state that has any.
func (s *State) Cells() *cells.State { return (*cells.State)(s.Regions) }

// EntityCount returns the number of live entities.
func (s *State) EntityCount() int {
	if entities := s.Entities(); entities != nil {
		return entities.Len()
	}
	return 0
}

// IsEmpty reports whether the state holds nothing of the game's.
func (s *State) IsEmpty() bool {
	return !slices.ContainsFunc(s.Schema.parts, func(p part) bool { return !p.isEmpty(s) })
}

// Size returns the bytes of all regions together.
func (s *State) Size() int { return totalLen(s.Regions) }

// TrackedSize returns the bytes of the tracked values, or 0 if there are none.
func (s *State) TrackedSize() int { return totalLen(s.Regions[s.Schema.FirstTracked():]) }

func totalLen(regions [][]byte) (size int) {
	for _, region := range regions {
		size += len(region)
	}
	return size
}

// Clone returns a copy that shares nothing but the schema.
func (s *State) Clone() *State {
	clone := new(State)
	clone.CopyFrom(s)
	return clone
}

// CopyFrom makes s a copy of src, in its own memory where that is large enough.
func (s *State) CopyFrom(src *State) {
	s.Schema = src.Schema
	s.Tick = src.Tick
	s.Bot = src.Bot
	s.ConstantNames = src.ConstantNames
	s.Hints, s.Revision = nil, nil
	s.Regions = slices.Grow(s.Regions[:0], len(src.Regions))[:len(src.Regions)]
	for i, region := range src.Regions {
		s.Regions[i] = append(s.Regions[i][:0], region...)
	}
}

// maxObjects bounds the memory that it takes to find a fault in a file.
const maxObjects = 1 << 21

// Work says how much it takes to look at the state once, as a number of bytes that take as long to compare.
func (s *State) Work() int { return s.Size() + graph.ObjectWork*s.objects() }

// objects returns the number of blocks in the image, or 0 if there is none.
func (s *State) objects() int {
	if !s.Schema.HasImage() {
		return 0
	}
	return len(s.Image()[graph.Blocks]) / 8
}

// CheckStructure reports why a state from a file cannot be read safely. All
// other code may assume that it has passed.
func (s *State) CheckStructure() error {
	for _, p := range s.Schema.parts {
		if err := p.checkStructure(s); err != nil {
			return err
		}
	}
	return nil
}

// Check reports why no game could be in this state. It includes [State.CheckStructure].
func (s *State) Check() error {
	if err := s.CheckStructure(); err != nil || s.Schema.ECS == nil {
		return err
	}
	// The generator's state follows its seed.
	if layout.IsZero(s.Bot[8:24]) {
		return errors.New("the bot's generator is zero")
	}
	return s.Entities().Check()
}
