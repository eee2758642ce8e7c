
func TestSpliceAgreesWithCopying(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		old := make([]byte, r.IntN(40))
		for i := range old {
			old[i] = byte(i + 1)
		}
		var shifts []graph.Shift
		var want []byte
		for at := 0; at <= len(old); {
			if by := r.IntN(9) - 4; by > 0 && r.IntN(3) == 0 {
				shifts, want = append(shifts, graph.Shift{At: at, By: by}), append(want, make([]byte, by)...)
			} else if by < 0 && at-by <= len(old) && r.IntN(3) == 0 {
				shifts, at = append(shifts, graph.Shift{At: at, By: by}), at-by
				continue
			}
			want = append(want, old[at:min(at+1, len(old))]...)
			at++
		}
		if got := graph.Splice(old, shifts); !bytes.Equal(got, want) {
			t.Fatalf("%v gives %v, not %v", shifts, got, want)
		}
	}
}
