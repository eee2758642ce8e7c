package fnv1a

// A Memo remembers the effect of one fixed string on any state.
//
// The low byte of the state depends only on earlier low bytes. So a string of
// n bytes takes h to h*prime^n + T[h&255], and T can be filled as needed.
type Memo struct {
	// scale is prime^n.
	scale Hash
	// terms is T, and known says which of its entries are filled.
	known [256]bool
	terms [256]Hash
}

// Reset forgets the old string and prepares for one of n bytes.
func (m *Memo) Reset(n int) {
	m.scale = power(prime, n)
	m.known = [256]bool{}
}

// Apply returns the state after the string. It calls feed, which must add
// the string to the state it is given, only for a low byte that is new to it.
func (m *Memo) Apply(h Hash, feed func(Hash) Hash) Hash {
	low := uint8(h)
	if !m.known[low] {
		m.terms[low] = feed(h) - h*m.scale
		m.known[low] = true
	}
	return h*m.scale + m.terms[low]
}
