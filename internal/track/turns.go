package track

import (
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/track/snapshot"
)

// A game may keep its state in package variables. Two of its worlds then track
// the same memory, and would always agree. So each root has one owner: the world
// that was last set up or restored. No other may step, unless it has been parked.

// owners has the owner for the address of each root. It must keep nothing alive,
// because a root may lead back to its tracker through a handle of the world.
var owners = struct {
	sync.Mutex
	byAddress map[uintptr]weak.Pointer[Tracker]
}{byAddress: map[uintptr]weak.Pointer[Tracker]{}}

// register claims the roots of a new tracker, until it is collected.
func (t *Tracker) register() {
	t.claim()
	var addresses []uintptr
	for _, p := range t.Pointers {
		addresses = append(addresses, uintptr(p))
	}
	runtime.AddCleanup(t, func(owner weak.Pointer[Tracker]) {
		owners.Lock()
		defer owners.Unlock()
		for _, address := range addresses {
			if owners.byAddress[address] == owner {
				delete(owners.byAddress, address)
			}
		}
	}, t.self)
}

// claim makes the tracker the owner of its roots.
func (t *Tracker) claim() {
	t.isParked = false
	owners.Lock()
	defer owners.Unlock()
	for _, p := range t.Pointers {
		if owner := owners.byAddress[uintptr(p)].Value(); owner != nil {
			owner.displaced.Store(true)
		}
		owners.byAddress[uintptr(p)] = t.self
	}
	t.displaced.Store(false)
}

// Displaced reports whether another tracker has taken over a root.
func (t *Tracker) Displaced() bool { return t.displaced.Load() }

// Park saves the values, so that another tracker may use their memory until
// [Tracker.Resume]. That may be nil, if it is not known yet.
func (t *Tracker) Park(other *Tracker) {
	if !t.isParked {
		t.Snapshot(&t.parked)
	}
	t.isParked, t.other = true, other
}

var (
	errDisplaced = fault.Invalid.Errorf("another world has been set up with the same tracked memory, such as a package variable, and has replaced this one's state; " +
		"make the state anew in Setup, or restore a snapshot of this world before you step it")
	errCrossed = fault.Invalid.Errorf("the systems of one world have written to the tracked values of another, as they do if Setup stores them in a package variable; " +
		"track the address of that variable")
)

// Resume must come before each tick. It reports whether it had to restore the values.
func (t *Tracker) Resume() (restored bool, err error) {
	switch {
	case t.isParked:
		return t.unpark()
	case t.Displaced():
		return false, errDisplaced
	}
	return false, t.Check()
}

func (t *Tracker) unpark() (restored bool, err error) {
	if t.parked.Err != nil {
		return false, t.parked.Err
	}
	t.claim()
	changed := t.parked.RestoreInPlace(&t.Scratch)
	// The other world's Setup has put its own closures in the memory that both use.
	t.parked.RestoreFunctions()
	if !t.HasExporters() {
		if changed != nil && t.other != nil && !slices.ContainsFunc(t.other.parked.Blocks, func(b snapshot.SavedBlock) bool { return b.Overlaps(changed) }) {
			return false, errCrossed
		}
		return changed != nil, nil
	}
	// What an exporter stands for shows only in a new export.
	if t.View().Equal(&t.parked.Image) {
		return changed != nil, nil
	}
	if err := t.Restore(&t.parked); err != nil {
		return false, fault.At("two worlds share their state, and must take turns", err)
	}
	return true, t.Import()
}

// Reclaim is for values that the game has restored by itself. It makes the tracker their owner again.
func (t *Tracker) Reclaim() {
	t.claim()
	t.restored, t.loading, t.losses = nil, nil, nil
}
