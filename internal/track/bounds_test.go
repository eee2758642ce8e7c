package track_test

import (
	oldrand "math/rand"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/internal/track/snapshot"
)

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// newPaths returns as many slices of one road as that has cells.
func newPaths(cells int, cut func(road []any, i int) []any) *[][]any {
	road, paths := make([]any, cells), make([][]any, cells)
	for i := range road {
		road[i] = new(i)
		paths[i] = cut(road, i)
	}
	return &paths
}

var cuts = map[string]func(road []any, i int) []any{
	"suffixes":         func(road []any, i int) []any { return road[i:] },
	"growing suffixes": func(road []any, i int) []any { return road[len(road)-1-i:] },
	"prefixes":         func(road []any, i int) []any { return road[: i+1 : i+1] },
	"windows": func(road []any, i int) []any {
		first := rand.New(rand.NewPCG(1, uint64(i))).IntN(len(road) / 2)
		return road[first : first+len(road)/2]
	},
}

func TestOverlappingSlicesCostWhatTheyHold(t *testing.T) {
	for name, cut := range cuts {
		cost := func(cells int) uint64 { return allocatedBy(func() { tracking(newPaths(cells, cut)) }) }
		if small, large := cost(1000), cost(10000); large > 20*small {
			t.Errorf("%s: ten times the state takes %d times the memory", name, large/small)
		}
		paths, loaded := newPaths(300, cut), new([][]any)
		join(t, tracking(paths), tracking(loaded))
		if !reflect.DeepEqual(paths, loaded) {
			t.Errorf("%s: the image has other values", name)
		}
	}
}

type fork struct{ Left, Right any }

func TestValuesThatInterfacesShareCannotExplode(t *testing.T) {
	tower := func(levels int, share bool) *any {
		var top any = 1
		for range levels {
			if share {
				top = fork{top, top}
			} else {
				top = fork{top, nil}
			}
		}
		return &top
	}
	var err error
	if cost := allocatedBy(func() { err = errorOf(tower(60, true)) }); cost > 16<<20 {
		t.Errorf("the refusal has taken %d bytes", cost)
	}
	wantError(t, err, "cannot track game, whose interfaces share their values", "put pointers in those interfaces")
	for _, fine := range []*any{tower(14, true), tower(20000, false)} {
		if err := errorOf(fine); err != nil {
			t.Error(err)
		}
	}
}

type event[T any] struct{ What T }

func TestTypesThatAnImageCannotTellApartAreRefused(t *testing.T) {
	type died struct{}
	first, firstEvent := died{}, event[died]{}
	{
		type died struct{}
		for name, pair := range map[string][2]any{"local": {first, died{}}, "pointer": {&first, &died{}}} {
			_, err := tryTracking(new(any), scan.Options{Game: name, Types: []reflect.Type{reflect.TypeOf(pair[0]), reflect.TypeOf(pair[1])}})
			wantError(t, err, "are both called", "track_test.died", "rename one")
		}

		// Two worlds of one game may each hold one of them. Worlds of two games do no harm.
		for game, want := range map[string]bool{"first": true, "second": false} {
			must(tryTracking(new(any(first)), scan.Options{Game: "first"}))
			if _, err := tryTracking(new(any(died{})), scan.Options{Game: game}); (err != nil) != want {
				t.Errorf("a world of the game %q gives %v", game, err)
			}
		}
	}
	{
		// The checksum does tell these apart.
		type died struct{ Cause int }
		if _, err := tryTracking(&[]any{first, died{}, firstEvent}, scan.Options{Game: "layouts"}); err != nil {
			t.Error(err)
		}
	}
}

func TestASnapshotCountsWhatIsLeftOut(t *testing.T) {
	type tile struct {
		Height int8
		Mesh   [1 << 16]byte `laige:"-"`
	}
	tracker := tracking(new(make([]tile, 100)))
	snapshot := new(snapshot.Snapshot)
	if taken := allocatedBy(func() { tracker.Snapshot(snapshot) }); uint64(tracker.SnapshotSize()) < taken {
		t.Errorf("a snapshot of %d bytes counts as %d", taken, tracker.SnapshotSize())
	}
}

func TestGenericTypesAreToldApartByArgumentsThatNoFieldUses(t *testing.T) {
	imageOf := func(value any) *graph.Image { return must(tryTracking(&value, scan.Options{Game: "generic"})).View() }
	if imageOf(event[[0]rand.Zipf]{}).Equal(imageOf(event[[0]oldrand.Zipf]{})) {
		t.Error("the images are equal")
	}
}
