//go:build unix

package main

import "fmt"

// releaseTable holds today's programs against those of the latest release, on work that uses nothing new.
func (p programs) releaseTable() {
	fmt.Print("\n| Against the release | Time | The release | Ratio | Target |\n|---|---|---|---|---|\n")
	arena, short, simTick := p.record("arena", 60_000), p.record("arena", 2000), p.record("sim-tick", 4000)
	for _, row := range []struct {
		name    string
		target  float64
		command []string
	}{
		{"Destroy and create at random among 65,000, 5 million times", 1.1, []string{"churn"}},
		{"The meadow with a box", 1.0 / 6, []string{"loops", "box"}},
		{"The meadow with a box of whole ticks", 1 / 1.5, []string{"loops", "whole"}},
		{"The RTS world with a box, 21 steps", 1.1, []string{"loops", "rts"}},
		{"`Checksum` of the tracked structs", 1.1, []string{"loops", "checksum"}},
		{"`Snapshot` of them", 1.1, []string{"loops", "snapshot"}},
		{"`Restore` of them", 1.1, []string{"loops", "restore"}},
		{"Replay, `arena`", 1.1, []string{"laige-replay", "--log", arena}},
		{"Replay, `sim-tick`", 1.1, []string{"laige-replay", "--log", simTick}},
		{"Diff, `arena`", 1.1, []string{"laige-replay", "--diff", arena, arena}},
		{"Diff, `sim-tick`", 1.1, []string{"laige-replay", "--diff", simTick, simTick}},
		{"Sync test, `arena`", 1.1, []string{"laige-replay", "--log", short, "--sync-test"}},
		{"Detcheck, `arena`", 1.1, []string{"laige-detcheck", "--run-a", "", "--run-b", "", "--", "--log", arena}},
	} {
		var commands [2][]string
		for i, dir := range []string{"", "release/"} {
			commands[i] = []string{dir + row.command[0]}
			// An empty argument stands for that build's laige-replay.
			for _, argument := range row.command[1:] {
				if argument == "" {
					argument = p.path(dir + "laige-replay")
				}
				commands[i] = append(commands[i], argument)
			}
		}
		u := p.medians(5, func() {}, commands[:]...)
		ratio := u[0].wall.Seconds() / u[1].wall.Seconds()
		fmt.Printf("| %s | %.2f s | %.2f s | %.2fx the time | %.2gx: %s |\n", row.name, u[0].wall.Seconds(), u[1].wall.Seconds(), ratio, row.target, met(ratio <= row.target))
	}
}
