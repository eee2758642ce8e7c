package mutate

import "testing"

func TestShardsCoverEachRunOnce(t *testing.T) {
	for runs := range uint64(20) {
		for shards := uint64(1); shards < 25; shards++ {
			seen := map[uint64]bool{}
			for shard := range shards {
				s := Sweep{Seed: 5, Runs: runs, Shard: shard, Shards: shards}
				for i := range s.Len() {
					run, rand := s.Run(i)
					if _, whole := (Sweep{Seed: 5, Runs: runs, Shards: 1}).Run(run); seen[run] || run >= runs || *rand != *whole {
						t.Fatalf("%+v: run %d is repeated, extra or different", s, run)
					}
					seen[run] = true
				}
			}
			if uint64(len(seen)) != runs {
				t.Fatalf("%d shards cover %d of %d runs", shards, len(seen), runs)
			}
		}
	}
}
