package canon

import (
	"cmp"
	"io"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/packed"
	"github.com/laige-go/laige/internal/base/text"
)

// SaveFormat is the container of a save, whose content is one state.
var SaveFormat = packed.Format{Name: "save", Magic: text.SaveMagic}

// HintsSection is the section of a save or a box that has the hints of its first state.
const HintsSection = 1

// PackHints returns that section. Hints that a reader would refuse are left out,
// and a load then says what it lacks.
func (s *State) PackHints() packed.Section {
	if len(s.Hints) > packed.MaxSections/2 {
		return packed.Section{}
	}
	return packed.Section{Number: HintsSection, Data: s.Hints}
}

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

// Save returns the state as a save. Equal states with equal hints give equal bytes.
func (s *State) Save() ([]byte, error) {
	if err := cmp.Or(s.CheckFits(), s.Schema.checkReadable()); err != nil {
		return nil, err
	}
	clean := *s
	if entities := s.Entities(); entities != nil {
		clean.Regions = append(entities.WithoutLeftovers().Regions, s.Regions[len(entities.Regions):]...)
	}
	return SaveFormat.Pack(clean.Write, s.PackHints()), nil
}

// A SaveFile is a save that has been read.
type SaveFile struct {
	*State
	Version uint16
	Size    int64
}

// ReadSave reads and checks a save.
func ReadSave(source io.ReaderAt, size int64) (SaveFile, error) {
	file, err := SaveFormat.Check(source, size)
	if err != nil {
		return SaveFile{}, err
	}
	r := file.Open()
	defer r.Close()
	sections := r.Sections()
	s := Read(r, MaxBytes)
	if err := r.End(); err != nil {
		return SaveFile{}, err
	}
	s.Hints = sections[HintsSection]
	return SaveFile{State: s, Version: file.Version, Size: size}, nil
}
