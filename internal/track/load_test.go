package track_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"
	"weak"

	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/track"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/internal/track/snapshot"
)

// join loads the host's values into the guest as a save does, and returns what that lost.
func join(t *testing.T, host, guest *track.Tracker) []fields.Loss {
	t.Helper()
	var save snapshot.Snapshot
	host.Snapshot(&save)
	if err := guest.Load(save.Image, save.Hints); err != nil {
		t.Fatal(err)
	}
	if got := imageOf(guest); !got.Equal(&save.Image) {
		t.Fatalf("the load has changed:\n%s", differences(&save.Image, got))
	}
	return guest.FinishLoad()
}

func wantLosses(t *testing.T, got []fields.Loss, want ...string) {
	t.Helper()
	var lines []string
	for _, loss := range got {
		lines = append(lines, loss.Field+" "+loss.Reason)
	}
	if !slices.Equal(lines, want) {
		t.Errorf("got the losses %q, want %q", lines, want)
	}
}

type actor struct {
	Score int
	Act   func()
}

func (a *actor) score() { a.Score++ }

func newActor(score int) *actor {
	a := &actor{Score: score}
	a.Act = a.score
	return a
}

// A stage has objects with bound methods in every kind of container.
type stage struct {
	List    []*actor
	Values  []actor
	ByName  map[string]*actor
	Held    any
	Tally   map[string]int
	Table   [2]func()
	Chain   []func()
	Named   map[string]func()
	Current func()
}

func newStage() *stage {
	s := &stage{
		List: []*actor{newActor(1), newActor(2), newActor(3)}, Values: make([]actor, 1, 8),
		ByName: map[string]*actor{"a": newActor(4)}, Held: newActor(5), Tally: map[string]int{},
	}
	s.Values[0].Act = s.Values[0].score
	tally := s.Tally
	s.Table = [2]func(){s.List[1].score, func() { tally["calls"]++ }}
	s.Chain = []func(){s.List[2].score}
	s.Named = map[string]func(){"a": s.ByName["a"].score}
	s.Current = s.Table[0]
	return s
}

func (s *stage) play() {
	for _, a := range append([]*actor{&s.Values[0], s.ByName["a"], s.Held.(*actor)}, s.List...) {
		a.Act()
	}
	s.Current()
	s.Chain[0]()
	s.Named["a"]()
	s.Table[1]()
}

func TestFunctionsStayBoundThroughALoad(t *testing.T) {
	host, guest := newStage(), newStage()
	from, to := tracking(host), tracking(guest)
	host.play()
	host.List = host.List[1:]
	host.Values = append(host.Values, actor{Act: host.Table[1]})
	host.Current = host.Table[1]
	// The guest has guessed, and dropped objects that the host still has.
	guest.play()
	guest.List, guest.Held, guest.ByName = []*actor{newActor(9)}, nil, nil

	for range 2 {
		wantLosses(t, join(t, from, to))
		for _, s := range []*stage{host, guest} {
			s.play()
			s.Values[1].Act()
		}
		wantLines(t, differences(imageOf(from), imageOf(to)), "")
		// Whoever has joined can be joined in turn.
		from, host = to, guest
		guest = newStage()
		to = tracking(guest)
	}
}

func TestALostFunctionIsNamed(t *testing.T) {
	const never = " is a function, which no save brings back"
	for field, change := range map[string]func(s *stage){
		"game.List[3].Act":     func(s *stage) { s.List = append(s.List, newActor(0), newActor(0)) },
		"game.Values[0].Act":   func(s *stage) { s.Values[0].Act = newActor(0).score },
		`game.ByName["b"].Act`: func(s *stage) { s.ByName["b"] = newActor(0) },
		"game.Held":            func(s *stage) { s.Held = newActor(0).score },
		"game.Table[1]":        func(s *stage) { s.Table[1] = newActor(0).score },
		"game.Chain":           func(s *stage) { s.Chain[0] = newActor(0).score },
		"game.Named":           func(s *stage) { s.Named["b"] = s.Current },
	} {
		host := newStage()
		from := tracking(host)
		change(host)
		wantLosses(t, join(t, from, tracking(newStage())), field+never)
	}
}

func TestWhatALoadDoesWithOtherFunctions(t *testing.T) {
	type client struct {
		Hero    *actor
		Sound   func()
		Skipped func() `laige:"-"`
	}
	played := 0
	play := func() { played++ }

	// A server's Setup leaves a callback nil, and a client's sets it.
	server, guest := &client{Hero: newActor(0)}, &client{Hero: newActor(0), Sound: play}
	from, to := tracking(server), tracking(guest)
	server.Skipped = play
	wantLosses(t, join(t, from, to))
	guest.Sound()

	// A callback that the UI has set since Setup outlasts the load.
	guest.Sound = func() { played += 10 }
	wantLosses(t, join(t, from, to), "game.Sound is a function that was set after Setup, which no load replaces")
	if guest.Sound(); played != 11 {
		t.Errorf("the callbacks have counted %d", played)
	}

	// A game may mend a function before the load is over.
	server.Hero = newActor(7)
	var save snapshot.Snapshot
	from.Snapshot(&save)
	guest.Sound = nil
	if err := to.Load(save.Image, save.Hints); err != nil {
		t.Fatal(err)
	}
	guest.Hero.Act = guest.Hero.score
	wantLosses(t, to.FinishLoad())

	if err := to.Load(save.Image, nil); err != nil {
		t.Fatal(err)
	}
	wantLosses(t, to.FinishLoad()[:1], "game.Sound is a function, and the save does not say which")
	wantLosses(t, join(t, tracking(newActor(1)), tracking(newActor(2))), "game.Act is a function, and the saved world's Setup made other values than this one's")
}

func TestARollbackNamesTheFunctionsThatItLeavesAlone(t *testing.T) {
	s := newStage()
	tracker := tracking(s)
	var snapshot snapshot.Snapshot
	tracker.Snapshot(&snapshot)
	for _, want := range [][]string{nil, {"game.Current is a function, which no rollback brings back"}} {
		if err := tracker.Restore(&snapshot); err != nil {
			t.Fatal(err)
		}
		wantLosses(t, tracker.Losses(), want...)
		s.Current = s.Table[1]
	}
}

func TestAFailedLoadChangesNothing(t *testing.T) {
	type game struct {
		Bad  []*actor
		Hero *actor
	}
	create := func() *game { return &game{Hero: newActor(1), Bad: []*actor{nil}} }
	host, guest := create(), create()
	from, to := tracking(host), tracking(guest)
	host.Hero.Score = 5
	var save snapshot.Snapshot
	from.Snapshot(&save)
	// The root is decoded last. Its slice now claims to be of the hero's block.
	wantError(t, to.Load(forge(&save.Image, 0, 3), save.Hints), "damaged")
	if guest.Hero.Score != 1 {
		t.Error("the load has filled an object")
	}
}

type rules struct {
	Ranges map[[2]float32]any
	Limits []any
	Spare  []int
	Next   *rules
}

func newRules() *rules {
	nan := float32(math.NaN())
	return &rules{
		Ranges: map[[2]float32]any{{0, 1}: "near", {nan, 0}: []int{1}}, Limits: []any{point{1, 2}, [1]any{"deep"}},
		Spare: make([]int, 0, 4), Next: &rules{},
	}
}

// The race detector sees any write, and so does the map's own check.
func TestWorldsMayShareAConstantTable(t *testing.T) {
	type game struct {
		Rules *rules
		Tick  int
	}
	table := newRules()
	var wait sync.WaitGroup
	for range 2 {
		wait.Go(func() {
			g := &game{Rules: table}
			tracker := tracking(g)
			var snapshot snapshot.Snapshot
			for range 200 {
				tracker.Snapshot(&snapshot)
				g.Tick++
				if tracker.Restore(&snapshot) != nil || tracker.Load(snapshot.Image, snapshot.Hints) != nil || len(tracker.FinishLoad()) > 0 || g.Rules != table {
					t.Error("a restore has failed, or has copied the table")
					return
				}
			}
		})
	}
	wait.Wait()
}

func TestALoadChangesNoSharedTable(t *testing.T) {
	type game struct{ Rules *rules }
	table := newRules()
	host, guest := &game{table}, &game{table}
	from, to := tracking(host), tracking(guest)

	// The host turns to a changed copy.
	host.Rules = newRules()
	host.Rules.Limits[0] = 7
	wantLosses(t, join(t, from, to))

	// The host changes the table itself, saves, and changes it back.
	host.Rules = table
	table.Next.Limits = []any{8}
	var save snapshot.Snapshot
	from.Snapshot(&save)
	table.Next.Limits = nil
	if err := to.Load(save.Image, save.Hints); err != nil || !imageOf(to).Equal(&save.Image) {
		t.Errorf("the load has failed, or given another state: %v", err)
	}
	wantLosses(t, to.FinishLoad(), "game.Rules.Next is shared with another world and differs in the save, so this world now has a copy")

	// The host's Setup has another table.
	other := newRules()
	other.Limits[0] = 9
	wantLosses(t, join(t, tracking(&game{other}), tracking(&game{table})))
	wantLines(t, differences(imageOf(tracking(newRules())), imageOf(tracking(table))), "")
	runtime.KeepAlive(from)
}

func TestARollbackRestoresTheSignOfAKey(t *testing.T) {
	m := map[any]int{0.0: 1, "other": 2}
	tracker := tracking(&m)
	var snapshot snapshot.Snapshot
	tracker.Snapshot(&snapshot)
	m[math.Copysign(0, -1)] = 1
	if err := tracker.Restore(&snapshot); err != nil {
		t.Fatal(err)
	}
	wantLines(t, differences(&snapshot.Image, imageOf(tracker)), "")
}

func TestCapacitySurvivesALoad(t *testing.T) {
	type game struct {
		Hero           *int
		Pool, Grown    []int
		Head, Tail     []int
		Empty, InArray []int
		Array          [6]int
		After          int
	}
	create := func() *game {
		g := &game{Pool: make([]int, 1, 64), Empty: make([]int, 0, 5)}
		g.Hero = &g.Pool[0]
		return g
	}
	capacities := func(g *game) []int {
		return []int{cap(g.Pool), cap(g.Grown), cap(g.Head), cap(g.Tail), cap(g.Empty), cap(g.InArray)}
	}
	host, guest, old := create(), create(), create()
	from := tracking(host)
	host.Pool = append(host.Pool, 1, 2)
	host.Grown = make([]int, 5, 11)
	host.Head, host.Tail, host.InArray = host.Grown[:2:3], host.Grown[3:], host.Array[1:3]
	wantLosses(t, join(t, from, tracking(guest)))
	if !slices.Equal(capacities(guest), capacities(host)) {
		t.Errorf("the capacities are %v, want %v", capacities(guest), capacities(host))
	}
	if err := tracking(old).Load(*imageOf(from), nil); err != nil || cap(old.Pool) != 64 || cap(old.Empty) != 5 {
		t.Errorf("without hints, the capacities are %v: %v", capacities(old), err)
	}
	host.Empty = make([]int, 0, 20<<20)
	wantLosses(t, join(t, from, tracking(guest)), "game.Empty had more spare capacity than a load may allocate")
}

func TestASaveLoadsIntoAWorldOfTheSameSetup(t *testing.T) {
	for seed := range seeds() {
		host, guest := newWeb(seed), newWeb(seed)
		from, to, nodes := tracking(host), tracking(guest), slices.Clone(guest.nodes)
		for edits := range uint64(20) {
			host.edit(rand.New(rand.NewPCG(seed, edits)))
			guest.edit(rand.New(rand.NewPCG(seed, 100+edits)))
		}
		wantLosses(t, join(t, from, to))
		if !slices.Equal(guest.nodes, nodes) {
			t.Fatalf("seed %d: a node of Setup's has moved", seed)
		}
		for edits := range uint64(10) {
			host.edit(rand.New(rand.NewPCG(seed, 200+edits)))
			guest.edit(rand.New(rand.NewPCG(seed, 200+edits)))
		}
		wantLines(t, differences(imageOf(from), imageOf(to)), "")
	}
}

func TestForgedHintsDoNoHarm(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for seed := range 3 * seeds() {
		host := newWeb(seed)
		from, to := tracking(host), tracking(newWeb(seed))
		host.edit(r)
		var save snapshot.Snapshot
		from.Snapshot(&save)
		for range 1 + r.IntN(3) {
			save.Hints[16+r.IntN(len(save.Hints)-16)] += []byte{1, 2, 8, 128, 255}[r.IntN(5)]
		}
		before := imageOf(to)
		want := &save.Image
		if to.Load(save.Image, save.Hints[:len(save.Hints)-r.IntN(2)*r.IntN(len(save.Hints))]) != nil {
			want = before
		}
		to.FinishLoad()
		if got := imageOf(to); !got.Equal(want) {
			t.Fatalf("seed %d:\n%s", seed, differences(want, got))
		}
	}
}

func TestWorldsThatTakeTurnsKeepTheirOwnClosures(t *testing.T) {
	var root struct {
		Hero *actor
		Act  func()
	}
	setUp := func() *track.Tracker {
		root.Hero = newActor(0)
		root.Act = root.Hero.score
		return tracking(&root)
	}
	first := setUp()
	first.Park(nil)
	setUp().Park(first)
	if _, err := first.Resume(); err != nil {
		t.Fatal(err)
	}
	if root.Act(); root.Hero.Score != 1 {
		t.Error("the closure is that of the other world")
	}
}

func TestATrackerThatItsValuesLeadToIsCollected(t *testing.T) {
	type game struct {
		Score int
		World *track.Tracker `laige:"-"`
	}
	g := new(game)
	g.World = must(track.New([]scan.Root{{Name: "game", Pointer: reflect.ValueOf(g)}}, scan.Options{}))
	tracker := weak.Make(g.World)
	runtime.GC()
	if tracker.Value() != nil {
		t.Error("something keeps it alive")
	}
}
