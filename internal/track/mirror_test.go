package track_test

import (
	"math/big"
	"math/rand/v2"
	"reflect"
	"runtime"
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
		g := &thicket{Nodes: []*twig{{}, {}, {}, {}, {}}, Values: make([]twig, 4), Any: make([]any, 4), ByID: map[int]*twig{}, ByName: map[string]twig{}}
		if seed%4 == 0 {
			g.Set = map[*float64]bool{new(1.0): true, new(2.0): false}
		}
		var pool []*twig
		followed := must(tryTracking(g, opts))
		followed.SetFollowed(true)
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
			if revision.IsEdit && revision.Number == number+1 {
				edited++
				for _, edit := range revision.Edits {
					copy(before[graph.Data][edit.From:edit.To], image[graph.Data][edit.From:])
				}
			}
			if (revision.Number == number || revision.IsEdit) && !before.Equal(image) {
				t.Fatalf("seed %d, step %d: the revision %+v lacks a change", seed, step, revision)
			}
			before.CopyFrom(image)
			number = revision.Number
		}
	}
	if edited < 400 {
		t.Errorf("only %d images came without a scan", edited)
	}
}

// The race detector fails this test if the mirror reads what is left out.
// A new tracker always scans, so its image is the truth.
func TestASnapshotFromAnEditedImageIsWhole(t *testing.T) {
	opts := scan.Options{Rules: []shape.Rule{{Verb: shape.SkipType, Type: reflect.TypeFor[ghost]()}}}
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 1))
		g := &thicket{Nodes: []*twig{{}, {}, {}}, Values: make([]twig, 4), Any: make([]any, 4), ByID: map[int]*twig{}, ByName: map[string]twig{}}
		tracker := must(tryTracking(g, opts))
		var pool []*twig
		var snapshot snapshot.Snapshot
		for step := range 100 {
			g.edit(r, &pool)
			if seed%2 == 0 {
				// Without these entries, which have locks, the mirror has no blind spot.
				g.ByName = nil
			}
			for range 8 {
				tracker.View()
			}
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

func TestAMirrorDoesNotReadWhatOtherGoroutinesWrite(t *testing.T) {
	g := &thicket{Nodes: []*twig{{}}, Values: make([]twig, 2)}
	tracker := tracking(g)
	tracker.SetFollowed(true)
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
