package cli

import "github.com/laige-go/laige/sim"

// run is laige-run.
func (t *tool) run() error {
	f := newLiveFlags("run")
	f.path(&f.config, "headless")
	f.path(&f.hashes, "hashes")
	if err := t.parse(f.flags); err != nil {
		return err
	}
	if f.given["headless"] && f.given["config"] {
		return t.usageError("--headless and --config are the same flag; give one")
	}
	l, err := t.newLiveRun(f)
	if err != nil {
		return err
	}
	defer l.close()
	l.progress = t.stderr.progress("running")
	l.summarize = func(stats sim.RunStats, status string) {
		t.print("laige-run headless ticks=%d dropped_ticks=%d dropped_frames=%d status=%s\n",
			stats.Ticks, stats.DroppedTicks, stats.DroppedFrames, status)
		t.flush() // its error sticks
	}
	return l.play(nil, nil)
}
