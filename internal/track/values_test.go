package track_test

import (
	"container/heap"
	"container/list"
	"fmt"
	"log"
	"math"
	"math/big"
	oldrand "math/rand"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	_ "time/tzdata"
	"unique"
	"unsafe"

	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/internal/track/snapshot"
	"github.com/laige-go/laige/sim/fpx"
)

type unit struct {
	Name string
	HP   int
	Path []point
}

type circle struct{ R float32 }

func TestNamesReadLikeGo(t *testing.T) {
	ann := &unit{Name: "ann b", HP: -3, Path: []point{{1, 2}}}
	game := struct {
		Target *unit
		Units  []*unit
		Owners map[string]*unit
		Seen   map[point]struct{}
		Shape  any
		Speed  fpx.Scalar
		Health *int
		None   []int
		Empty  []int
	}{ann, []*unit{ann, nil}, map[string]*unit{"ann": ann}, map[point]struct{}{{-1, 0}: {}}, circle{0.5}, fpx.FromRaw(3 << 15), &ann.HP, nil, []int{}}
	wantLines(t, listing(imageOf(tracking(&game))), `
game.Target &game.Units[0]
game.Units len=2
game.Owners len=1
game.Seen len=1
game.Shape.(type) track_test.circle
game.Speed 1.5
game.Health &game.Units[0].HP
game.None nil
game.Empty len=0
game.Units[0] &track_test.unit
game.Units[0].Name "ann\x20b"
game.Units[0].HP -3
game.Units[0].Path len=1
game.Units[0].Path[0].X 1
game.Units[0].Path[0].Y 2
game.Units[1] nil
game.Owners["ann"] &game.Units[0]
game.Seen[{-1,0}] present
game.Shape.R 0.5
`)
}

type link struct {
	Value int
	Next  *link
}

func chain(values ...int) *link {
	var head *link
	for _, v := range slices.Backward(values) {
		head = &link{v, head}
	}
	return head
}

func upTo(n int) []int {
	values := make([]int, n)
	for i := range values {
		values[i] = i
	}
	return values
}

func TestAMillionNodesNeedNoDeepStackAndNoLongNames(t *testing.T) {
	n := 1_000_000
	if testing.Short() {
		n = 10_000
	}
	a, b := chain(upTo(n)...), chain(0)
	tracker, other := tracking(a), tracking(b)
	if err := other.Load(*tracker.View(), nil); err != nil {
		t.Fatal(err)
	}
	for ; b.Next != nil; b = b.Next {
	}
	b.Value = -1
	wantLines(t, differences(tracker.View(), other.View()), fmt.Sprintf("game.Next{%d}.Value a=%[1]d b=-1\n", n-1))
}

// Each node is met only as a key, so the scan waits for one map after another.
func TestAChainOfMapsTakesLinearTime(t *testing.T) {
	type town struct {
		ID    int
		Roads map[*town]int
	}
	newChain := func() *town {
		last := &town{}
		for id := range 20_000 {
			next := &town{ID: id + 1, Roads: map[*town]int{last: 1}}
			if last.Roads != nil {
				last.Roads[next] = 2
			}
			last = next
		}
		return last
	}
	if !tracking(newChain()).View().Equal(tracking(newChain()).View()) {
		t.Error("equal chains differ")
	}
}

func TestAnInsertedElementIsAllThatDiffers(t *testing.T) {
	values := upTo(1000)
	more := slices.Insert(slices.Clone(values), 3, -7)
	wantLines(t, differences(tracking(&values).View(), tracking(&more).View()), `
game a=len=1000 b=len=1001
game[3] a= b=-7
`)
	wantLines(t, differences(tracking(chain(more...)).View(), tracking(chain(values...)).View()), `
game.Next{3}.Value a=-7 b=
game.Next{3}.Next a=&track_test.link b=
`)
	units := func(values []int) *[]*unit {
		var all []*unit
		for _, v := range values {
			all = append(all, &unit{HP: v})
		}
		return &all
	}
	if got := differences(tracking(units(values)).View(), tracking(units(more)).View()); strings.Count(got, "\n") != 5 {
		t.Errorf("got:\n%s", got)
	}
	queue := func(values []int) *list.List {
		l := list.New()
		for _, v := range values {
			l.PushBack(v)
		}
		return l
	}
	if got := differences(tracking(queue(values)).View(), tracking(queue(more)).View()); strings.Count(got, "\n") > 10 || !strings.Contains(got, "b=-7") {
		t.Errorf("got:\n%s", got)
	}
}

type intHeap []int

func (h intHeap) Len() int           { return len(h) }
func (h intHeap) Less(i, j int) bool { return h[i] < h[j] }
func (h intHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *intHeap) Push(x any)        { *h = append(*h, x.(int)) }
func (h *intHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

type ordinary struct {
	Old         *oldrand.Rand
	PCG, ChaCha *rand.Rand
	List        list.List
	Heap        intHeap
	Sorted      *[]int
	Gold        big.Int
	Prices      map[string]*big.Int
	Share       *big.Rat
	Exact       *big.Float
	Elapsed     time.Duration
	Times       [4]time.Time
	Zone        *time.Location
	Text        strings.Builder
	Latest      atomic.Pointer[unit]
	Count       atomic.Int64
	Once        sync.Once
	mu          sync.Mutex
}

func newOrdinary() *ordinary {
	paris := must(time.LoadLocation("Europe/Paris"))
	o := &ordinary{
		Old: oldrand.New(oldrand.NewSource(1)), PCG: rand.New(rand.NewPCG(1, 2)), ChaCha: rand.New(rand.NewChaCha8([32]byte{})),
		Prices: map[string]*big.Int{"ore": big.NewInt(-3)}, Share: big.NewRat(1, 3), Exact: big.NewFloat(1.5).SetPrec(100), Zone: paris,
	}
	o.Sorted = (*[]int)(&o.Heap)
	o.Gold.SetInt64(3)
	start := time.Unix(1e9, 5)
	o.Times = [4]time.Time{start.UTC().AddDate(20000, 0, 0), start.In(paris), start.In(time.FixedZone("a, b", -60)), start}
	return o
}

// play changes everything, and returns what a game would see.
func (o *ordinary) play() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	n := o.Old.Intn(100) + o.PCG.IntN(100) + o.ChaCha.IntN(100)
	o.List.PushFront(n)
	o.List.MoveToFront(o.List.Back())
	heap.Push(&o.Heap, n)
	o.Gold.Mul(&o.Gold, &o.Gold)
	o.Prices["ore"].Lsh(o.Prices["ore"], 2000)
	o.Share.Add(o.Share, big.NewRat(1, int64(n+1)))
	o.Exact.Quo(o.Exact, big.NewFloat(3))
	o.Elapsed += time.Second
	for i := range o.Times {
		o.Times[i] = o.Times[i].AddDate(0, 2, 0)
	}
	o.Text.WriteString("x")
	o.Latest.Store(&unit{HP: n})
	o.Once.Do(func() { o.Count.Add(10) })
	return fmt.Sprint(n, o.List.Front().Value, *o.Sorted, &o.Gold, o.Prices, o.Share, o.Exact, o.Elapsed, o.Times, o.Zone, o.Text.String(), o.Count.Add(1))
}

func TestOrdinaryValuesJustWork(t *testing.T) {
	o := newOrdinary()
	tracker := tracking(o)
	var snapshot snapshot.Snapshot
	for range 5 {
		tracker.Snapshot(&snapshot)
		want := o.play()
		after := imageOf(tracker)

		fresh := newOrdinary()
		other := tracking(fresh)
		for name, restore := range map[*ordinary]func() error{
			o:     func() error { return tracker.Restore(&snapshot) },
			fresh: func() error { return other.Load(snapshot.Image, snapshot.Hints) },
		} {
			if err := restore(); err != nil {
				t.Fatal(err)
			}
			if got := name.play(); got != want {
				t.Fatalf("got %.300s, want %.300s", got, want)
			}
		}
		wantLines(t, differences(after, tracker.View())+differences(after, other.View()), "")
	}
}

func TestTimesAndBigNumbersCountByValue(t *testing.T) {
	type values struct {
		When time.Time
		Gold *big.Int
	}
	now := time.Now()
	used := new(big.Int).Lsh(big.NewInt(1), 200)
	wantLines(t, differences(tracking(&values{now, new(big.Int)}).View(), tracking(&values{now.Round(0), used.Sub(used, used)}).View()), "")
	wantLines(t, listing(tracking(&values{time.Unix(86400, 5e8).UTC(), big.NewInt(-12)}).View()), `
game.When 1970-01-02T00:00:00.5Z
game.Gold &big.Int
game.Gold[0] -12
`)
}

type sprite struct {
	HP      int
	Texture *string `laige:"-"`
	Timer   float64
	OnHit   func() int
	Done    chan bool
}

func TestARestoreLeavesAloneWhatIsLeftOut(t *testing.T) {
	type scene struct {
		All    []sprite
		ByName map[string]sprite
	}
	newScene := func(timer float64) *scene {
		s := sprite{HP: 1, Texture: new("grass"), Timer: timer, OnHit: func() int { return 7 }}
		return &scene{append(make([]sprite, 0, 50), s), map[string]sprite{"a": s, "b": s}}
	}
	s, fresh := newScene(1), newScene(2)
	tracker := tracking(s, "sprite.Timer")
	var snapshot snapshot.Snapshot
	tracker.Snapshot(&snapshot)
	s.All[0].HP, s.All[0].Timer = 5, 9
	s.ByName["a"] = s.All[0]
	delete(s.ByName, "b")
	fresh.All[0].HP = 6
	if err := tracker.Restore(&snapshot); err != nil {
		t.Fatal(err)
	}
	if err := tracking(fresh, "track_test.sprite.Timer").Restore(&snapshot); err != nil {
		t.Fatal(err)
	}
	for i, got := range []sprite{s.All[0], s.ByName["a"], s.ByName["b"], fresh.All[0], fresh.ByName["a"]} {
		if got.HP != 1 || got.Timer != []float64{9, 9, 1, 2, 2}[i] || *got.Texture != "grass" || got.OnHit() != 7 {
			t.Errorf("sprite %d is %+v", i, got)
		}
	}
	if cap(fresh.All) != 50 {
		t.Errorf("the capacity from Setup has become %d", cap(fresh.All))
	}
}

func TestLoadingOverwritesNoSharedTable(t *testing.T) {
	kinds := []*unit{{Name: "archer"}, {Name: "knight"}}
	type game struct{ Kind *unit }
	fresh := game{kinds[0]}
	if err := tracking(&fresh).Load(*tracking(&game{kinds[1]}).View(), nil); err != nil || fresh.Kind.Name != "knight" || kinds[0].Name != "archer" {
		t.Errorf("got %v, %v and %v", err, fresh.Kind, kinds[0])
	}
}

func errorOf[T any](value *T, skips ...string) error {
	_, err := tryTracking(value, scan.Options{Rules: skipRules(skips)})
	return err
}

func TestWhatCannotBeDoneRightIsAnError(t *testing.T) {
	type column struct{ data unsafe.Pointer }
	type ecs struct{ Tables map[int][]*column }
	wantError(t, errorOf(&ecs{map[int][]*column{0: {{data: nil}}}}), "game.Tables[...][...].data", "unsafe.Pointer", "sim.TrackVia", `sim.Skip("ecs.Tables")`)
	wantError(t, errorOf(&struct{ Any []any }{[]any{1, struct{ handle uintptr }{}}}), "game.Any[1].(struct).handle", `laige:"-"`)
	wantError(t, errorOf(&unit{}, "unit.Hp"), `"unit.Hp") names nothing`, "HP, Name, Path")
	wantError(t, errorOf(&unit{}, "Hp"), "names nothing", "Type.Field")
	wantError(t, errorOf(&struct{ M map[float64]int }{map[float64]int{math.NaN(): 1, math.NaN(): 2}}), "game.M, whose keys have no order", "by an ID")
	wantError(t, errorOf(&map[*unit]bool{{}: true, {}: true}), "no order")
	wantError(t, errorOf(&map[chan int]bool{}), "no order")
	wantError(t, errorOf(new(func())), "holds no state")
	type service struct {
		Cache sync.Map
		Log   *log.Logger
		Peer  unique.Handle[string]
	}
	wantError(t, errorOf(&service{}), "game.Cache, which is a sync.Map", `sim.Skip("service.Cache")`)
	wantError(t, errorOf(&service{}, "service.Cache"), "game.Peer", `sim.Skip("service.Peer")`)
	wantError(t, errorOf(&service{Log: log.Default()}, "service.Cache", "service.Peer"), "game.Log.out", `sim.Skip("service.Log")`)

	type scratch struct {
		Cursor *int
		Buffer [4]int `laige:"-"`
	}
	s := new(scratch)
	s.Cursor = &s.Buffer[1]
	wantError(t, errorOf(s), "game.Cursor, which points into a part of game that is left out")
}

func TestALaterErrorNeverPassesForAState(t *testing.T) {
	var held any
	tracker := tracking(&held)
	held = unsafe.Pointer(nil)
	first := listing(tracker.View())
	if !strings.Contains(first, "game.(unsafe.Pointer)") || first == listing(tracker.View()) {
		t.Errorf("got %s both times", first)
	}
	wantError(t, tracker.Check(), "unsafe.Pointer")
	var snapshot snapshot.Snapshot
	tracker.Snapshot(&snapshot)
	held = nil
	wantError(t, tracker.Restore(&snapshot), "unsafe.Pointer")
	if err := tracker.Check(); err != nil {
		t.Error(err)
	}
}

func TestAnImageOfOtherTypesIsRefused(t *testing.T) {
	saved := imageOf(tracking(&unit{}))
	type unit struct {
		Name string
		HP   int32
		Path []point
	}
	wantError(t, tracking(&unit{}).Load(*saved, nil), "game.HP is a int in the save and a int32 in this game")

	// Other skips give another planner, which stands for another process.
	type stranger struct{ N int }
	type holder struct {
		Held   any
		Unused int
	}
	saved = imageOf(tracking(&holder{Held: stranger{4}}, "holder.Unused"))
	wantError(t, tracking(&holder{}, "track_test.holder.Unused").Load(*saved, nil), "game.Held holds a track_test.stranger", "sim.Types")
}

func TestAScanAndASnapshotAllocateNothing(t *testing.T) {
	tracker := tracking(newWeb(7))
	var snapshot snapshot.Snapshot
	for range 8 {
		tracker.Snapshot(&snapshot)
	}
	if n := testing.AllocsPerRun(10, func() { tracker.Snapshot(&snapshot) }); n != 0 {
		t.Errorf("got %v allocations", n)
	}
}
