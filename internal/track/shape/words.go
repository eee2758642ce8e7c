package shape

// A Word is eight bytes of a value's memory. Two of them may overlap.
type Word struct {
	Memory int32
	// Image is where the image has those very bytes, or -1 if they are not just numbers.
	Image int32
}

// maxWords keeps larger values to a comparison of their bytes, which is faster for them.
const maxWords = 24

// findWords returns the Words of a shape whose ops are known.
func (s *Shape) findWords() (words []Word) {
	if s.Bulk || s.Size.Memory > 8*maxWords {
		return nil
	}
	for _, o := range s.Ops {
		size := o.MemorySize()
		if o.Kind == OpArray && o.Shape.Partial {
			return nil
		}
		if 0 < size && size < 8 {
			// A whole word would take in its neighbours, which only a value without gaps may read.
			if s.Partial || s.Size.Memory < 8 {
				return nil
			}
			words = append(words, Word{int32(min(o.Offset.Memory, s.Size.Memory-8)), -1})
			continue
		}
		for offset := 0; offset < size; offset += 8 {
			w := Word{int32(o.Offset.Memory + min(offset, size-8)), -1}
			if o.Kind == OpBytes {
				w.Image = int32(o.Offset.Image + min(offset, size-8))
			}
			words = append(words, w)
		}
	}
	return words
}
