package track_test

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/snapshot"
)

type point struct {
	X int8
	Y int
}

type node struct {
	ID       int
	flag     bool
	weight   float64
	name     string
	at       point
	corners  [3]point
	next     *node
	inner    *point
	number   *int
	children []*node
	window   []point
	held     any
	byPoint  map[point]*node
	byNode   map[*node]string
	byAny    map[any]int16
	byFloat  map[float64]struct{}
	Callback func()
}

// A web is a random graph. Some of its nodes are objects, and some are elements of pool.
type web struct {
	nodes  []*node
	pool   []node
	points []point
}

// newWeb returns the same graph for the same seed, at other addresses.
func newWeb(seed uint64) *web {
	r := rand.New(rand.NewPCG(seed, 1))
	w := &web{pool: make([]node, r.IntN(4)), points: make([]point, 8, 8+rand.IntN(4))}
	// The order of allocation is not seeded, so the order of addresses varies.
	objects := make([]*node, 1+r.IntN(6))
	for _, i := range rand.Perm(len(objects)) {
		objects[i] = new(node)
	}
	w.nodes = objects
	for i := range w.pool {
		w.nodes = append(w.nodes, &w.pool[i])
	}
	for i, n := range w.nodes {
		n.ID = i
	}
	for range r.IntN(80) {
		w.edit(r)
	}
	// Without these slices, only parts of their memory can be reached.
	if r.IntN(2) == 0 {
		w.pool = nil
	}
	if r.IntN(2) == 0 {
		w.points = make([]point, 8)
	}
	return w
}

// edit makes one random change that the image must show.
func (w *web) edit(r *rand.Rand) {
	pick := func() *node { return w.nodes[r.IntN(len(w.nodes))] }
	n, other := pick(), pick()
	switch r.IntN(15) {
	case 0:
		n.flag = !n.flag
	case 1:
		// These include both zeros and two NaNs.
		n.weight = math.Float64frombits(math.Float64bits(n.weight) ^ []uint64{1 << 63, 0x7ff8 << 48, 1}[r.IntN(3)])
	case 2:
		n.name += []string{"a", "\x00", " ", "é"}[r.IntN(4)]
	case 3:
		n.corners[r.IntN(3)].Y--
	case 4:
		n.next = another(n.next, other)
	case 5:
		n.inner = another(n.inner, []*point{&other.at, &other.corners[1], &w.points[r.IntN(8)], new(point)}[r.IntN(4)])
	case 6:
		n.number = another(n.number, []*int{&other.at.Y, &w.points[r.IntN(8)].Y, new(int)}[r.IntN(3)])
	case 7:
		switch {
		case n.children == nil:
			n.children = []*node{}
		case r.IntN(2) == 0:
			n.children = slices.Insert(slices.Clip(n.children), r.IntN(len(n.children)+1), other)
		default:
			n.children = append(slices.Clip(n.children), &node{ID: 100 + r.IntN(1<<30), next: n})
		}
	case 8:
		length := (len(n.window) + 1) % 4
		n.window = [][]point{w.points[r.IntN(5):], other.corners[:]}[r.IntN(2)][:length]
	case 9:
		values := []any{nil, other, (*node)(nil), other.at, 3, uint(3), "3", []any{other, 1.5}, struct{}{}, complex64(1), &other.at}
		before := reflect.TypeOf(n.held)
		for reflect.TypeOf(n.held) == before {
			n.held = values[r.IntN(len(values))]
		}
	case 10:
		toggle(&n.byPoint, point{int8(r.IntN(3) - 1), r.IntN(3) - 1}, other)
	case 11:
		toggle(&n.byNode, []*node{other, nil, {ID: 100 + r.IntN(1<<30)}}[r.IntN(3)], "x")
	case 12:
		toggle(&n.byAny, []any{nil, 1, "1", other, point{X: 1}, &other.at}[r.IntN(6)], 7)
	case 13:
		toggle(&n.byFloat, []float64{0, math.Copysign(0, -1), -2.5, math.Inf(1)}[r.IntN(4)], struct{}{})
	case 14:
		// Equal maps differ from one map that is shared.
		if n == other || other.byPoint == nil || reflect.ValueOf(n.byPoint).Pointer() == reflect.ValueOf(other.byPoint).Pointer() {
			n.at.X++
		} else {
			n.byPoint = other.byPoint
		}
	}
}

// another returns a pointer that differs from old in what it leads to, or in being nil.
func another[T any](old, candidate *T) *T {
	if old != nil {
		return nil
	}
	return candidate
}

func toggle[K comparable, V any](m *map[K]V, key K, value V) {
	if _, ok := (*m)[key]; ok {
		delete(*m, key)
	} else if *m == nil {
		*m = map[K]V{}
	} else {
		(*m)[key] = value
	}
}

func seeds() uint64 {
	if testing.Short() {
		return 60
	}
	return 600
}

func TestEqualGraphsHaveOneImage(t *testing.T) {
	for seed := range seeds() {
		if a, b := imageOf(tracking(newWeb(seed))), imageOf(tracking(newWeb(seed))); !a.Equal(b) {
			t.Fatalf("seed %d:\n%s", seed, differences(a, b))
		}
	}
}

func TestAnyEditShows(t *testing.T) {
	for seed := range seeds() {
		w, r := newWeb(seed), rand.New(rand.NewPCG(seed, 2))
		tracker := tracking(w)
		for range 3 {
			before := imageOf(tracker)
			w.edit(r)
			after := imageOf(tracker)
			if before.Equal(after) || listing(before) == listing(after) || differences(before, after) == "" {
				t.Fatalf("seed %d: an edit does not show in:\n%s", seed, listing(after))
			}
		}
	}
}

func TestNoTwoFieldsHaveOneName(t *testing.T) {
	for seed := range seeds() {
		seen := map[string]bool{}
		for f := range must(graph.Parse(*imageOf(tracking(newWeb(seed))))).Fields {
			if seen[f.Path.String()] || strings.Contains(f.Path.String(), " ") {
				t.Fatalf("seed %d: %q comes twice, or has a space", seed, f.Path.String())
			}
			seen[f.Path.String()] = true
		}
	}
}

func TestRestoreUndoesAnything(t *testing.T) {
	var snapshot snapshot.Snapshot
	for seed := range seeds() {
		w, r := newWeb(seed), rand.New(rand.NewPCG(seed, 3))
		tracker := tracking(w)
		want, nodes := imageOf(tracker), slices.Clone(w.nodes)
		tracker.Snapshot(&snapshot)
		for range 2 {
			for range 30 {
				w.edit(r)
			}
			slices.Reverse(w.nodes)
			w.nodes = w.nodes[:1]
			if err := tracker.Restore(&snapshot); err != nil {
				t.Fatal(err)
			}
			if got := imageOf(tracker); !got.Equal(want) || !slices.Equal(w.nodes, nodes) {
				t.Fatalf("seed %d: a node has moved, or these differ:\n%s", seed, differences(want, got))
			}
		}
	}
}

func TestAnImageLoadsIntoAnyWorld(t *testing.T) {
	for seed := range seeds() {
		original, loaded := newWeb(seed), newWeb(seed+1)
		from, to := tracking(original), tracking(loaded)
		if err := to.Load(*imageOf(from), nil); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		// Both must go on alike, which they do only if they share the same memory.
		for edits := range uint64(10) {
			if a, b := imageOf(from), imageOf(to); !a.Equal(b) {
				t.Fatalf("seed %d, after %d edits:\n%s", seed, edits, differences(a, b))
			}
			original.edit(rand.New(rand.NewPCG(seed, edits)))
			loaded.edit(rand.New(rand.NewPCG(seed, edits)))
		}
	}
}

// tryForged loads an image with one number changed. It must fail and leave the
// world alone, or give a world that can be scanned.
func tryForged(t *testing.T, seed uint64, part uint8, offset uint16, change byte) (loaded bool) {
	forged := imageOf(tracking(newWeb(seed)))
	if b := forged[part%graph.Parts]; len(b) > 0 {
		b[int(offset)%len(b)] += change
	}
	tracker := tracking(newWeb(seed + 1))
	before := imageOf(tracker)
	if g, err := graph.Parse(*forged); err == nil {
		listing(forged)
		diff.Graphs(g, must(graph.Parse(*before)), 1) // A forged image may have a name twice.
	}
	err := tracker.Load(*forged, nil)
	if after := tracker.View(); err != nil && !after.Equal(before) {
		t.Fatalf("the world has changed in spite of %v", err)
	}
	return err == nil
}

func TestForgedImagesDoNoHarm(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	outcomes := map[bool]int{}
	for seed := range 3 * seeds() {
		outcomes[tryForged(t, seed, []uint8{graph.Types, graph.Blocks, graph.Data, graph.Data}[r.IntN(4)], uint16(r.Uint32()), []byte{1, 4, 8, 255}[r.IntN(4)])]++
	}
	if len(outcomes) != 2 {
		t.Errorf("the images were all loaded or all refused: %v", outcomes)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(uint64(1), uint8(graph.Data), uint16(8), byte(1))
	f.Fuzz(func(t *testing.T, seed uint64, part uint8, offset uint16, change byte) {
		tryForged(t, seed, part, offset, change)
	})
}

func TestLargeMapsAreInTheOrderOfTheirKeys(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	m := map[string]int{}
	for range 500 {
		m["unit-"+strings.Repeat("x", r.IntN(12))+string(rune('a'+r.IntN(26)))] = 0
	}
	var got []string
	for f := range must(graph.Parse(*imageOf(tracking(&m)))).Fields {
		got = append(got, strings.TrimSuffix(strings.TrimPrefix(f.Path.String(), `game["`), `"]`))
	}
	if want := slices.SortedFunc(maps.Keys(m), cmp.Compare); !slices.Equal(got[1:], want) {
		t.Errorf("got %v", got)
	}
}
