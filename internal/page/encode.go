package page

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/text"
)

func (r *reel) differs() bool {
	return r.sides[0].initial != r.sides[1].initial || !bytes.Equal(r.sides[0].entries, r.sides[1].entries)
}

// encode returns the film as film.js reads it. If that is too large, it leaves out
// the fields that matter least.
func (f *film) encode(report *explain.Report) []byte {
	inAnswer := map[string]bool{}
	if report != nil {
		f.header.Answer = &answer{Tick: report.Tick, Step: report.Step}
		for _, field := range slices.Backward(report.Fields) {
			inAnswer[field.Name] = true
			if f.byName[field.Name] != nil {
				f.header.Answer.Field = text.Printable(field.Name)
			}
		}
	}
	rank := func(r *reel) int {
		switch {
		case inAnswer[r.name]:
			return 0
		case len(f.Sides) > 1 && r.differs():
			return 1
		}
		return 2
	}
	ranked := slices.SortedStableFunc(slices.Values(f.reels), func(a, b *reel) int { return cmp.Compare(rank(a), rank(b)) })
	for {
		kept := map[*reel]bool{}
		for _, r := range ranked {
			kept[r] = true
		}
		f.header.LeftOut = f.leftOut.list()
		encoded := f.compress(slices.DeleteFunc(slices.Clone(f.reels), func(r *reel) bool { return !kept[r] }))
		if len(encoded) <= maxEncoded || len(ranked) == 0 {
			if count, kinds := f.leftOut.summary(f.whyTooLarge()); count > 0 {
				f.note("%d more fields are left out, because the page would be too large: %s. Those that differ came first. %s", count, kinds, f.Narrow)
			}
			return encoded
		}
		fitting := int(0.95 * float64(len(ranked)) * maxEncoded / float64(len(encoded)))
		for _, r := range ranked[fitting:] {
			f.leftOut.add(r.name, f.whyTooLarge())
		}
		ranked = ranked[:fitting]
	}
}

// compress returns gzip of the header and the reels. Each part has its length first.
// A reel is the initial value and the entries of each side, or for side b only a 0
// if it is as side a.
func (f *film) compress(reels []*reel) []byte {
	h := f.header
	h.Names = make([]string, len(reels))
	for i, r := range reels {
		h.Names[i] = text.Printable(r.name)
	}
	description, _ := json.Marshal(h) // It is plain data.
	part := func(out, b []byte) []byte { return append(binary.AppendUvarint(out, uint64(len(b))), b...) }
	content := part(nil, description)
	for _, r := range reels {
		for side, s := range r.sides {
			if side == 1 && (len(f.Sides) == 1 || !r.differs()) {
				content = append(content, 0)
				continue
			}
			content = part(part(append(content, 1), []byte(text.Printable(s.initial))), s.entries)
		}
	}
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	// Writing to a buffer cannot fail.
	w.Write(content)
	w.Close()
	return out.Bytes()
}
