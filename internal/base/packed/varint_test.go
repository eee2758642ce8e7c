package packed

import "testing"

func TestReadingUndoesAppending(t *testing.T) {
	r := Cursor{Rest: append(AppendInt(nil, 300, 2), "abc"...)}
	if r.Int(300) != 300 || string(r.Bytes(r.Int(2))) != "ab" || string(r.Rest) != "c" || r.Failed() {
		t.Errorf("the reader ends as %+v", r)
	}
}

func TestAFailureSticks(t *testing.T) {
	for name, read := range map[string]func(*Cursor){
		"over the limit":    func(r *Cursor) { r.Int(4) },
		"a negative limit":  func(r *Cursor) { r.Int(-1) },
		"too many bytes":    func(r *Cursor) { r.Bytes(4) },
		"a negative length": func(r *Cursor) { r.Bytes(-1) },
		"a cut-off number": func(r *Cursor) {
			r.Bytes(2)
			r.Uint64()
		},
	} {
		r := Cursor{Rest: []byte{5, 1, 0x80}}
		read(&r)
		if !r.Failed() || r.Uint64() != 0 {
			t.Errorf("%s: the reader ends as %+v", name, r)
		}
	}
}
