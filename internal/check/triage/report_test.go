package triage

import (
	"maps"
	"testing"
)

func TestAGroupKeepsOnlyTheFactsThatAllItsBoxesShare(t *testing.T) {
	key := &Key{Step: "move", Cause: "live", Field: "Unit.X"}
	whole, shard := NewReport("game"), NewReport("game")
	whole.Add("cat.lgbox", Outcome{Key: key, Facts: map[string]string{"arch": "arm64", "os": "linux", "map": "isle"}})
	whole.Add("bob.lgbox", Outcome{Key: key, Facts: map[string]string{"arch": "arm64", "os": "darwin", "map": "isle"}})
	shard.Add("ann.lgbox", Outcome{Key: key, Facts: map[string]string{"arch": "arm64"}})
	if err := whole.Merge(shard); err != nil || len(whole.Groups) != 1 {
		t.Fatalf("got %+v and %v", whole.Groups, err)
	}
	if g := whole.Groups[0]; g.Boxes != 3 || g.Example != "ann.lgbox" || !maps.Equal(g.Common, map[string]string{"arch": "arm64"}) {
		t.Errorf("got %+v", g)
	}
}

func TestBoxesWithOneGuiltyDrawAreOneGroup(t *testing.T) {
	r := NewReport("mine")
	r.Add("b", Outcome{Key: &Key{Step: "move", Field: "rng", Draw: "mine.c:39"}})
	r.Add("a", Outcome{Key: &Key{Step: "move", Field: "rock", Draw: "mine.c:39"}})
	r.Add("c", Outcome{Key: &Key{Step: "move", Field: "rock", Draw: "mine.c:40"}})
	if len(r.Groups) != 2 || r.Groups[0].Boxes != 2 || r.Groups[0].Field != "rock" {
		t.Errorf("got %+v", r.Groups)
	}
}
