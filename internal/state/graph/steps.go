package graph

// Going through a value field by field takes most of the time of a comparison. So each
// struct that has been parsed has flat lists of its parts, with the structs within it taken apart.

// A step is a part of a struct. It is a leaf, an array, or a struct with many steps of its own.
type step struct {
	offset int
	// Type is nil for a row of numbers, which takes size bytes.
	*Type
	size int
}

// steps are the lists of one struct.
type steps struct {
	// refSteps cover its references, ruleSteps the parts that have rules, and valueSteps all of it.
	refSteps, ruleSteps, valueSteps []step
}

// maxTakenApart keeps a forged type from making lists that double with each level.
const maxTakenApart = 32

// findSteps comes after [Type.Measure].
func (t *Type) findSteps() {
	if t.valueSteps != nil {
		return
	}
	for _, f := range t.Fields {
		part := f.Type
		part.findSteps()
		if part.hasRefs {
			t.refSteps = appendSteps(t.refSteps, f, part.refSteps)
		}
		if part.hasRules {
			t.ruleSteps = appendSteps(t.ruleSteps, f, part.ruleSteps)
		}
		if part.isFlat() {
			t.valueSteps = appendSteps(t.valueSteps, f, []step{{size: part.Size}})
		} else {
			t.valueSteps = appendSteps(t.valueSteps, f, part.valueSteps)
		}
	}
}

// appendSteps adds a field, whose type has some steps of its own or none.
func appendSteps(all []step, f Field, own []step) []step {
	if len(own) == 0 || len(own) > maxTakenApart {
		return append(all, step{offset: f.Offset, Type: f.Type})
	}
	for _, s := range own {
		s.offset += f.Offset
		if last := len(all) - 1; s.Type == nil && last >= 0 && all[last].Type == nil {
			all[last].size += s.size
		} else {
			all = append(all, s)
		}
	}
	return all
}

// eachRef yields the references of the value at a place, and reports whether yield wanted them all.
func (t *Type) eachRef(p Place, yield func(leaf) bool) bool {
	if t.Kind.IsRef() {
		return yield(leaf{p, t})
	}
	for i := 0; i < t.Len && t.hasRefs; i++ {
		if !t.Elem.eachRef(p.Plus(i*t.Elem.Size), yield) {
			return false
		}
	}
	for _, s := range t.refSteps {
		if !s.eachRef(p.Plus(s.offset), yield) {
			return false
		}
	}
	return true
}
