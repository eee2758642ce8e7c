package hooks

import (
	"cmp"
	"fmt"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/locate"
)

// openBoth returns two servers whose bases part at their last boundary. Hooks can move a desync to another tick, which it then goes to.
func (s *search) openBoth(f flavour) (sides [2]*server, err error) {
	const attempts = 4
	for attempt := range attempts {
		s.closeServers()
		if attempt > 0 {
			if err := s.findTick(f); err != nil {
				return sides, err
			}
		}
		for side := range sides {
			if sides[side], err = s.openServer(side, f); err != nil {
				return sides, err
			}
		}
		if last := partingBoundary(sides[0].base, sides[1].base); last > 0 || (last == 0 && s.tick == 0) {
			if err := cmp.Or(sides[0].endAt(last), sides[1].endAt(last)); err != nil || partingBoundary(sides[0].base, sides[1].base) == last {
				return sides, err
			}
		}
		if s.Pair == nil || len(s.Pair.Options.Only)+len(s.Pair.Options.Ignore) > 0 {
			break
		}
	}
	if sides[0].threads > 1 {
		return sides, sides[0].whyNoFork()
	}
	return sides, errGone
}

// partingBoundary returns the first with different checksums, or -1.
func partingBoundary(a, b *trace) int {
	for i := range min(len(a.boundaries), len(b.boundaries)) {
		if a.boundaries[i].Checksum != b.boundaries[i].Checksum {
			return i
		}
	}
	return -1
}

// findTick compares the builds with hooks.
func (s *search) findTick(f flavour) error {
	var scenarios [2]detcheck.Scenario
	for side := range scenarios {
		path, err := s.buildWithHooks(s.Sides[side], f)
		if err != nil {
			return err
		}
		scenarios[side] = detcheck.Scenario(s.Command(side, path).Scenario)
	}
	given := s.Pair.Options
	result, err := detcheck.Run(s.ctx, scenarios[0], scenarios[1], detcheck.Options{MaxTicks: given.MaxTicks, Timeout: given.Timeout, Repeat: given.Repeat})
	if err != nil || !result.Diverged {
		return cmp.Or(err, errGone)
	}
	s.tick = result.Tick
	return nil
}

func (s *search) inPair() error {
	sides, err := s.openBoth(asGiven)
	if err != nil {
		return err
	}
	differing := differingFields(sides[0].base, sides[1].base)
	if s.blameUnsetField(sides[:], differing) {
		return nil
	}
	s.Status(fmt.Sprintf("experimenting on tick %d", s.tick))
	found, err := locate.Isolate([2]*locate.Subject{sides[0].subject(), sides[1].subject()})
	switch {
	case err != nil && (s.blameBadLoads(sides[:]) || s.blameLeftover(sides[1].base, differing)):
		return nil
	case err == locate.ErrUnsteady && sides[0].threads > 1:
		return sides[0].whyNoFork()
	case err != nil:
		return err
	}
	t := &trial{search: s, Finding: found, bases: [2]*trace{sides[0].base, sides[1].base}}
	for _, cause := range found.Causes {
		t.addCause(cause)
	}
	t.addLinks()
	if t.hasLocalCause && s.blameLocals() {
		return nil
	}
	addFinalWrite(&t.draft, t.bases, differing)
	s.conclude(&t.draft, proof.Experiment)
	return nil
}
