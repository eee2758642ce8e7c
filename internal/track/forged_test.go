package track_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"sync"
	"testing"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/snapshot"
)

// forge sets a u32 of the first tracked value, which follows the pointer to it.
func forge(image *graph.Image, offset int, value uint32) graph.Image {
	binary.LittleEndian.PutUint32(image[graph.Data][8+offset:], value)
	return *image
}

func TestAForgedSliceCannotRunPastItsArray(t *testing.T) {
	type holder struct {
		Window []int64
		Array  [2]int64
		After  [2]int64
	}
	h := new(holder)
	h.Window = h.Array[:]
	tracker := tracking(h)
	wantError(t, tracker.Load(forge(imageOf(tracker), 8, 4), nil), "game.Window points to a value of another type")
}

type label int

func (label) String() string { return "" }

func TestForgedInterfacesAreRefused(t *testing.T) {
	type holder struct {
		Named fmt.Stringer
		Any   any
	}
	tracker := tracking(&holder{label(1), 2})
	// Blocks 2 and 3 are what the two hold.
	swapped := forge(imageOf(tracker), 0, 3)
	wantError(t, tracker.Load(forge(&swapped, 4, 2), nil), "game.Named holds a type that lacks its methods")
	_, err := graph.Parse(forge(imageOf(tracker), 4, 2))
	wantError(t, err, "has a reference that does not fit")
}

func TestASmallSaveCannotClaimMuchMemory(t *testing.T) {
	type small struct{ N uint8 }
	saved := imageOf(tracking(new(make([]small, 300))))
	{
		type small struct {
			N     uint8
			Cache [1 << 20]byte `laige:"-"`
		}
		wantError(t, tracking(new([]small)).Load(*saved, nil), "far more memory than its size explains")
	}
}

func TestKeysWithZeroBytesHaveAnOrder(t *testing.T) {
	m := map[[2]string]int{{"a\x00\x00", ""}: 1, {"a", "\x00\x00"}: 2}
	if !bytes.Equal(tracking(&m).View()[graph.Text], []byte("a\x00\x00a\x00\x00")) {
		t.Error("the keys are in another order")
	}
}

// The race detector sees it if a restore writes to what has not changed.
func TestWorldsMayShareATable(t *testing.T) {
	type game struct{ Rules *map[string][]int }
	rules := map[string][]int{"speed": {1, 2}}
	var wait sync.WaitGroup
	for range 2 {
		wait.Go(func() {
			tracker := tracking(&game{&rules})
			var snapshot snapshot.Snapshot
			for range 100 {
				tracker.Snapshot(&snapshot)
				if err := tracker.Restore(&snapshot); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wait.Wait()
}
