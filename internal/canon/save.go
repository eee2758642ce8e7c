package canon

import (
	"io"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/packed"
	"github.com/laige-go/laige/internal/text"
)

// SaveFormat is the container of a save, whose content is one state.
var SaveFormat = packed.Format{Name: "save", Magic: text.SaveMagic, Version: 1}

// CheckFits reports a state that is too large for a reader to accept.
func (s *State) CheckFits() error {
	if size := s.Size(); size > MaxBytes {
		return fault.Budget.Errorf("the world's state takes %d bytes, and a file holds at most %d; make a large, rare component a singleton, or leave out tracked values that never change", size, MaxBytes)
	}
	if s.objects() > maxObjects {
		return fault.Budget.Errorf("the world has %d tracked objects, and a file holds at most %d; keep small values in slices, not behind pointers", s.objects(), maxObjects)
	}
	return nil
}

// Save returns the state as a save. Equal states give equal bytes.
func (s *State) Save() ([]byte, error) {
	if err := s.CheckFits(); err != nil {
		return nil, err
	}
	return SaveFormat.Pack(s.withoutLeftovers().Write), nil
}

// ReadSave reads and checks a save.
func ReadSave(source io.ReaderAt, size int64) (*State, error) {
	file, err := SaveFormat.Check(source, size)
	if err != nil {
		return nil, err
	}
	r := file.Open()
	defer r.Close()
	s := Read(r, MaxBytes)
	return s, r.End()
}

// withoutLeftovers returns a copy in which a column is zero wherever the entity
// lacks the component. It shares the regions that need no change.
func (s *State) withoutLeftovers() *State {
	clean := *s
	clean.Regions = append([][]byte(nil), s.Regions...)
	for i, c := range s.Schema.Components {
		if !c.Singleton {
			clean.Regions[FirstColumn+i] = make([]byte, len(s.Regions[FirstColumn+i]))
		}
	}
	for slot := s.Floor(); slot < s.Schema.Config.Capacity; slot++ {
		own := s.archetypeAt(slot)
		if own == nil {
			continue
		}
		for i := range own.components() {
			if !s.Schema.Components[i].Singleton {
				copy(clean.value(i, slot), s.value(i, slot))
			}
		}
	}
	return &clean
}
