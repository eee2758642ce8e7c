package page

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/check/synctest"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/replay"
)

// This file makes the scene for each kind of check.

// OfReplay returns the scene of a box, and of one more replay of its window.
func OfReplay(box *boxfile.File, r boxcheck.Result, run boxcheck.Runner) (Scene, error) {
	tick := box.Last
	if r.Report != nil {
		tick = r.Report.Tick
	}
	from, to := around(tick, box.First, box.Last)
	scene := Scene{Sides: []source.Match{{}, source.OfBox(box)}}
	return scene, run(func(e engine.Engine) error {
		window, err := r.ReplayWindow(e, box.First)
		if err != nil {
			return err
		}
		defer window.Close()
		scene.Sides[0], err = source.Clip(window, from, to)
		return err
	})
}

// OfSyncTest returns the scene of a test that has wanted its sides.
func OfSyncTest(r synctest.Result) (Scene, error) {
	if r.Sides == nil {
		return Scene{}, errors.New("the later run has left no state to compare")
	}
	return Scene{Sides: r.Sides, IsFork: true}, nil
}

// OfWindows returns the scene of two programs that have parted, and have left their latest ticks in a folder. It takes those files away.
func OfWindows(dir string) (Scene, error) {
	var scene Scene
	for side := range 2 {
		path := filepath.Join(dir, protocol.SideName(side))
		window, err := clipOfBox(path)
		if err != nil {
			return scene, errors.New("that needs two programs on this machine, built with laige.Main or laige.h")
		}
		scene.Sides = append(scene.Sides, window)
		os.Remove(path)
	}
	return scene, nil
}

func clipOfBox(path string) (source.Match, error) {
	box, err := boxfile.Open(path, 0)
	if err != nil {
		return source.Match{}, err
	}
	defer box.Close()
	ticks, err := source.OfBox(box).Open()
	if err != nil {
		return source.Match{}, err
	}
	defer ticks.Close()
	return source.Clip(ticks, box.First, box.Last)
}

// OfLogs returns the scene of two logs around a tick. The function run starts the game for one of them.
func OfLogs(logs [2]*replay.Log, tick uint64, run func(side int, use func(engine.Engine) error) error) (Scene, error) {
	scene := Scene{Sides: make([]source.Match, len(logs))}
	for side, log := range logs {
		err := run(side, func(e engine.Engine) (err error) {
			from, to := around(tick, e.Tick(), lastTick(log))
			ticks := source.Replay(e, log.Inputs())
			defer ticks.Close()
			scene.Sides[side], err = source.Clip(ticks, from, to)
			return err
		})
		if err != nil {
			return scene, err
		}
	}
	return scene, nil
}
