package track_test

import (
	"testing"
	"unsafe"

	"github.com/laige-go/laige/internal/track/scan"
)

func TestMemoryOfAnotherTypeIsAnErrorThatNamesTheField(t *testing.T) {
	type event struct {
		Name   string
		Victim *int
	}
	type bus struct{ Latest *event }
	// None of these numbers is an address, and an ECS has put them where an event should be.
	for _, words := range []*[3]uintptr{{0, 0, 16}, {8, 5, 0}, {0, 0, 1 << 13}} {
		_, err := tryTracking(&bus{(*event)(unsafe.Pointer(words))}, scan.Options{})
		wantError(t, err, "game.Latest.", "not of its declared type")
	}
}
