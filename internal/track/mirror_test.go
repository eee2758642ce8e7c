package track_test

import (
	"math/big"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/internal/track/shape"
	"github.com/laige-go/laige/internal/track/snapshot"
)

// A thicket has every kind of reference, and some memory that is left out.
type thicket struct {
	Nodes  []*twig
	Values []twig
	Any    []any
	ByID   map[int]*twig
	ByName map[string]twig
	Set    map[*float64]bool
	Mixed  map[int]any
	Seen   map[*twig]int
	Big    big.Int
}

type twig struct {
	Flag    bool
	skipped int `laige:"-"`
	N       int
	Lock    sync.Mutex
	Pairs   [2]struct {
		X    float32
		Next *twig
	}
	Name  string
	Path  []int16
	Inner *int
	Held  any
	When  time.Time
	Kids  []leaf
	Parts []any
	Twin  map[int]*twig
}

type leaf struct {
	Name string
	Up   *twig
	Held any
}

type ghost struct{ N int }

// edit makes one random change. Dropped twigs go to a pool, from which their memory is used again.
func (g *thicket) edit(r *rand.Rand, pool *[]*twig) {
	a, b := g.Nodes[r.IntN(len(g.Nodes))], g.Nodes[r.IntN(len(g.Nodes))]
	n := r.IntN(4)
	edits := []func(){
		func() { a.N++ },
		func() { a.Flag = !a.Flag },
		func() { a.skipped++ },
		func() { a.Pairs[n%2].X = r.Float32() },
		func() { a.Pairs[n%2].Next = b },
		func() { a.Name = strconv.Itoa(100 + r.IntN(900)) },
		func() { a.Path = append(a.Path, int16(n)) },
		func() { a.Path = b.Path[min(n, len(b.Path)):] },
		func() { clear(a.Path) },
		func() { a.Inner = &b.N },
		func() { a.Held = []any{nil, b, 1000 + r.IntN(9), new(ghost)}[n] },
		func() { a.When = time.Unix(int64(n), 0).In(time.FixedZone("here", 3600*n)) },
		func() { g.Values[n].N++ },
		func() { a.Pairs[0].Next = &g.Values[n] },
		func() { g.Any[n] = []any{a, "text", new(ghost), [2]int{n, r.IntN(3)}}[r.IntN(4)] },
		func() { g.ByID[n] = a },
		func() { delete(g.ByID, n) },
		func() {
			if g.ByName != nil {
				g.ByName[strconv.Itoa(n)] = twig{N: r.IntN(3), Path: a.Path}
			}
		},
		func() { a.Kids = append(a.Kids, leaf{Name: a.Name, Up: b, Held: a.Held}) },
		func() { a.Kids = slices.Delete(a.Kids, 0, min(n, len(a.Kids))) },
		func() { a.Kids = b.Kids[min(n%2, len(b.Kids)):] },
		func() { a.Kids = a.Kids[:len(a.Kids)/2] },
		func() { a.Kids = slices.Clone(a.Kids) },
		func() { a.Name, a.Path, a.Inner = "", nil, nil },
		func() { a.Parts = append(a.Parts, []any{b, new(ghost), n, leaf{Up: a}}[n]) },
		func() { a.Parts = slices.Delete(a.Parts, 0, min(1, len(a.Parts))) },
		func() { a.Parts = b.Parts[:min(n, len(b.Parts))] },
		func() { slices.Reverse(a.Parts) },
		func() { slices.Reverse(g.Nodes) },
		func() { g.Mixed[n] = []any{a, new(ghost), nil, "text"}[r.IntN(4)] },
		func() { delete(g.Mixed, n) },
		func() { a.Twin = g.ByID },
		func() { g.Big.Add(&g.Big, big.NewInt(1)) },
		func() {
			for key := range g.Set {
				*key = -*key
			}
		},
		func() {
			fresh := new(twig)
			if last := len(*pool) - 1; last >= 0 {
				fresh, *pool = (*pool)[last], (*pool)[:last]
			}
			i := r.IntN(len(g.Nodes))
			*pool, g.Nodes[i] = append(*pool, g.Nodes[i]), fresh
		},
	}
	edits[r.IntN(len(edits))]()
}

func TestAnEditedImageIsThatOfAFullScan(t *testing.T) {
	opts := scan.Options{Rules: []shape.Rule{{Verb: shape.SkipType, Type: reflect.TypeFor[ghost]()}}}
	edited := 0
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		g := &thicket{Nodes: []*twig{{}, {}, {}, {}, {}}, Values: make([]twig, 4), Any: make([]any, 4), ByID: map[int]*twig{}, ByName: map[string]twig{}, Mixed: map[int]any{}}
		if seed%4 == 0 {
			g.Set = map[*float64]bool{new(1.0): true, new(2.0): false}
		}
		if seed%4 == 1 {
			g.Seen = map[*twig]int{g.Nodes[0]: 1, g.Nodes[1]: 2, g.Nodes[2]: 3}
		}
		var pool []*twig
		followed := must(tryTracking(g, opts))
		before := imageOf(followed)
		number := followed.Revision(followed.View()).Number
		for step := range 300 {
			for range r.IntN(3) {
				g.edit(r, &pool)
			}
			if step%100 == 99 {
				runtime.GC()
			}
			image := followed.View()
			if want := imageOf(must(tryTracking(g, opts))); !image.Equal(want) {
				t.Fatalf("seed %d, step %d:\n%s", seed, step, differences(image, want))
			}
			// The revision must not hide a change from a journal.
			revision := followed.Revision(image)
			if revision.Number != number {
				if !revision.IsOnlyEdited {
					data := graph.Splice(slices.Clone(before[graph.Data]), revision.Shifts[graph.Data])
					before.CopyFrom(image)
					before[graph.Data] = data
				} else {
					edited++
				}
				for _, edit := range revision.Edits {
					copy(before[graph.Data][edit.From:edit.To], image[graph.Data][edit.From:])
				}
			}
			if revision.Number > number+1 || (revision.IsFirst && revision.Number != number) || !before.Equal(image) {
				t.Fatalf("seed %d, step %d: the revision %+v lacks a change", seed, step, revision)
			}
			before.CopyFrom(image)
			number = revision.Number
		}
	}
	if edited < 100 {
		t.Errorf("only %d images came without a scan", edited)
	}
}

// A new tracker always scans, so its image is the truth.
func TestASnapshotFromAnEditedImageIsWhole(t *testing.T) {
	opts := scan.Options{Rules: []shape.Rule{{Verb: shape.SkipType, Type: reflect.TypeFor[ghost]()}}}
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 1))
		g := &thicket{Nodes: []*twig{{}, {}, {}}, Values: make([]twig, 4), Any: make([]any, 4), ByID: map[int]*twig{}, ByName: map[string]twig{}, Mixed: map[int]any{}}
		tracker := must(tryTracking(g, opts))
		var pool []*twig
		var snapshot snapshot.Snapshot
		for step := range 100 {
			g.edit(r, &pool)
			tracker.View()
			g.Nodes[0].N++
			tracker.Snapshot(&snapshot)
			want := imageOf(must(tryTracking(g, opts)))
			g.edit(r, new([]*twig))
			if err := tracker.Restore(&snapshot); err != nil {
				t.Fatal(err)
			}
			if got := imageOf(must(tryTracking(g, opts))); !got.Equal(want) || !snapshot.Image.Equal(want) {
				t.Fatalf("seed %d, step %d:\n%s", seed, step, differences(got, want))
			}
		}
	}
}

// A function in a map's entry can change while the entry's tracked memory does not.
func TestASnapshotSeesAFunctionChangeInAMap(t *testing.T) {
	type timer struct {
		N    int
		Fire func() int
	}
	timers := map[int]timer{1: {Fire: func() int { return 1 }}}
	tracker := tracking(&timers)
	for range 20 {
		tracker.View()
	}
	timers[1] = timer{Fire: func() int { return 2 }}
	var snapshot snapshot.Snapshot
	tracker.Snapshot(&snapshot)
	delete(timers, 1)
	if err := tracker.Restore(&snapshot); err != nil || timers[1].Fire() != 2 {
		t.Errorf("the restore gives %v, and brings back the function that returns %d", err, timers[1].Fire())
	}
}

// The race detector fails this test if the mirror reads what is left out.
func TestAMirrorDoesNotReadWhatOtherGoroutinesWrite(t *testing.T) {
	g := &thicket{Nodes: []*twig{{}}, Values: make([]twig, 2)}
	tracker := tracking(g)
	want := imageOf(tracker)
	var others sync.WaitGroup
	for _, busy := range []*twig{g.Nodes[0], &g.Values[1]} {
		others.Go(func() {
			for range 1000 {
				busy.Lock.Lock()
				busy.skipped++
				busy.Lock.Unlock()
			}
		})
	}
	for range 1000 {
		if !tracker.View().Equal(want) {
			t.Error("the image has changed")
		}
	}
	others.Wait()
}
