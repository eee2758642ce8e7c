package replay

import (
	"bytes"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

// keys returns one input for each character, and none for a dot.
func keys(s string) (inputs [][]byte) {
	for _, key := range s {
		inputs = append(inputs, []byte(strings.Trim(string(key), ".")))
	}
	return inputs
}

// planted returns a game with an innocent first system, and then whatever plant adds.
func planted(plant func(w *sim.World, sum *total)) sim.Game {
	return gameOf(func(w *sim.World) {
		type Clock uint32
		clock := sim.Singleton[Clock](w)
		addSystem(w, "innocent", func(*sim.Tick) { *clock++ })
		plant(w, sim.Singleton[total](w))
	})
}

// Each fault gets the step and the cause that it deserves, and its twin passes.
func TestSyncTestCauses(t *testing.T) {
	for _, c := range []struct {
		name, step, advice string
		cause              explain.Cause
		game               func(faulty bool) sim.Game
	}{
		{"a memo of a guess", "steer", "guessed input", explain.Misprediction, func(faulty bool) sim.Game {
			return planted(func(w *sim.World, sum *total) {
				memo := map[uint64]int{}
				addSystem(w, "steer", func(t *sim.Tick) {
					if _, known := memo[t.Number]; !known || !faulty {
						memo[t.Number] = bytes.Count(t.Input, []byte("b"))
					}
					sum.N += uint64(memo[t.Number])
				})
			})
		}},
		{"a flag that only another tick's input sets", "fire", "guessed input", explain.Misprediction, func(faulty bool) sim.Game {
			return planted(func(w *sim.World, sum *total) {
				var firedAt uint64
				addSystem(w, "fire", func(t *sim.Tick) {
					if string(t.Input) == "b" {
						firedAt = t.Number
					} else if faulty && firedAt == t.Number && t.Number < 4 {
						sum.N++
					}
				})
			})
		}},
		{"a hook that writes", explain.StepAfterRestore, "Hooks.AfterRestore wrote", explain.FreshWorld, func(faulty bool) sim.Game {
			return planted(func(w *sim.World, sum *total) {
				w.SetHooks(sim.Hooks{AfterRestore: func() {
					if faulty {
						sum.N++
					}
				}})
			})
		}},
		{"a variable that only the first match sets", "loot", "Only the first match", explain.Unstable, func(faulty bool) sim.Game {
			opened := false
			return planted(func(w *sim.World, sum *total) {
				addSystem(w, "loot", func(t *sim.Tick) {
					if t.Number == 5 && (!opened || !faulty) {
						opened = true
						sum.N += 100
					}
				})
			})
		}},
		{"a variable that the first match leaves to the next", "start", "Only the first match", explain.Unstable, func(faulty bool) sim.Game {
			veteran := false
			return planted(func(w *sim.World, sum *total) {
				addSystem(w, "start", func(t *sim.Tick) {
					if t.Number == 2 && veteran && faulty {
						sum.N++
					}
					veteran = veteran || t.Number == 9
				})
			})
		}},
		{"a tag whose owner a restore changes", "give", "a snapshot does not hold", explain.FreshWorld, func(faulty bool) sim.Game {
			return planted(func(w *sim.World, _ *total) {
				type Shield struct{}
				shield, players := sim.Register[Shield](w), []sim.Entity{must(w.Create()), must(w.Create())}
				ticks := 0
				addSystem(w, "give", func(t *sim.Tick) {
					ticks++
					if t.Number == 2 {
						shield.SetLater(players[map[bool]int{true: ticks % 2}[faulty]], Shield{})
					}
				})
			})
		}},
	} {
		log := logOf(c.game(false), 1, keys("aa.aab.aab")...)
		got := must(SyncTest(c.game(true), log, SyncOptions{}))
		if got == nil || got.Step != c.step || got.Cause != c.cause || got.Count == 0 || !strings.Contains(got.Advice, c.advice) {
			t.Errorf("%s: got %#v", c.name, got)
		}
		if twin := must(SyncTest(c.game(false), log, SyncOptions{})); twin != nil {
			t.Errorf("%s: the twin gives %v", c.name, twin)
		}
	}
}

// The seeds stand for chance. The fault strikes in the reference, in each of the
// passes, or never, and however often, it is not called a matter of snapshots.
func TestAFlakySystemIsAlwaysUnstable(t *testing.T) {
	caught := 0
	for seed := range uint64(150) {
		chance, odds := prng.New(seed), []int{2, 30, 300}[seed%3]
		game := planted(func(w *sim.World, sum *total) {
			addSystem(w, "flaky", func(*sim.Tick) {
				if chance.Index(odds) == 0 {
					sum.N++
				}
			})
		})
		got := must(SyncTest(game, logOf(game, 1, keys("ab.ab.ab.ab.")...), SyncOptions{}))
		if got != nil {
			caught++
		}
		if got != nil && (got.Step != "flaky" || got.Cause != explain.Unstable) {
			t.Errorf("seed %d: %v", seed, got)
		}
	}
	if caught < 100 {
		t.Errorf("only %d were caught", caught)
	}
}

func TestAGuessThatFailsIsNoDivergence(t *testing.T) {
	failures := 0
	game := planted(func(w *sim.World, _ *total) {
		addSystem(w, "strict", func(t *sim.Tick) {
			if string(t.Input) != "ab"[t.Number%2:][:1] {
				failures++
				panic("out of turn")
			}
		})
	})
	if got, err := SyncTest(game, logOf(game, 1, keys("bababa")...), SyncOptions{}); got != nil || err != nil || failures == 0 {
		t.Errorf("got %v and %v after %d failed guesses", got, err, failures)
	}
}

func TestDiffFindsTheOrigin(t *testing.T) {
	game := planted(func(w *sim.World, sum *total) {
		type Shield struct{}
		shield, players := sim.Register[Shield](w), []sim.Entity{must(w.Create()), must(w.Create())}
		var queued uint64
		addSystem(w, "command", func(t *sim.Tick) {
			switch string(t.Input) {
			case "d":
				t.Rand.Uint64()
			case "q":
				queued = 7
			case "0", "1":
				shield.SetLater(players[t.Input[0]-'0'], Shield{})
			}
			if t.Number == 6 {
				queued += t.Rand.Uint64()
			}
		})
		addSystem(w, "show", func(t *sim.Tick) {
			if t.Number == 6 {
				sum.N = queued
			}
		})
	})
	for _, c := range []struct {
		a, b             string
		tick, originTick uint64
		step, originStep string
	}{
		{"......", ".d....", 6, 2, "show", "command"},
		{"......", "..q...", 6, 3, "show", explain.StepStart},
		{"x..0..", "...1..", 4, 4, "command", "command"},
	} {
		got := must(Diff(game, logOf(game, 1, keys(c.a)...), logOf(game, 1, keys(c.b)...), DiffOptions{}))
		if got.Verdict != Divergent || got.Tick != c.tick || got.Explanation.Step != c.step || got.Origin.Tick != c.originTick || got.Origin.Step != c.originStep {
			t.Errorf("%s against %s: got %+v from %v", c.a, c.b, got, got.Origin)
		}
	}
}

func TestAChecklessCheckSaysSo(t *testing.T) {
	for want, game := range map[string]sim.Game{
		"the state is empty":      gameOf(func(*sim.World) {}),
		"the state never changes": gameOf(func(w *sim.World) { sim.Singleton[total](w) }),
		"":                        planted(func(*sim.World, *total) {}),
	} {
		var events, hashes bytes.Buffer
		game.Logger = slog.New(slog.NewTextHandler(&events, nil))
		log, path := logOf(game, 1, idle(3)...), tempPath(t)
		ok(Play(game, log, PlayOptions{Hashes: &hashes}))
		ok(os.WriteFile(path, hashes.Bytes(), 0o666))
		baseline := must(OpenBaseline(path, 0))
		ok(Play(game, log, PlayOptions{Baseline: baseline}))
		baseline.Close()
		must(SyncTest(game, log, SyncOptions{}))
		must(Diff(game, log, log, DiffOptions{}))
		if (want == "" && events.Len() > 0) || (want != "" && strings.Count(events.String(), want) != 3) {
			t.Errorf("want %q from each check, got %s", want, &events)
		}
	}
}
