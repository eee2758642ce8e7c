package hooks

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/locate"
)

// inBox changes what our side loads from outside the state, until the player's checksum comes out.
func (s *search) inBox() error {
	goal := s.Box.Result.Checksum
	r, err := s.openAlone(0, asGiven)
	switch {
	case err != nil:
		return err
	case s.blameUnsetField([]*server{r}, s.reportedNames()):
		return nil
	case goal == 0:
		return errors.New("the box has no checksum for that step")
	}
	s.Status("looking for a change that gives the player's state")
	suspects := s.suspects(r.base)
	var changes []locate.Suspect
	for _, events := range suspects {
		changes = append(changes, s.changesOf(r.base, events))
	}
	const runs = 3000
	subject := r.subject()
	if subject.Base.Outcome == goal {
		return errors.New("the replay gives the player's state in a build with hooks")
	}
	found, _, err := locate.Reproduce(subject, goal, changes, runs)
	if err == nil && len(found) > 0 {
		return s.describe(r, found[0].Patches)
	}
	if s.blameBadLoads([]*server{r}) || s.blameLeftover(r.base, s.reportedNames()) {
		return nil
	}
	return cmp.Or(err, errors.New("nothing that was tried, of what the tick takes from outside the state, gives the player's result"))
}

// suspects groups the loads of each piece of lasting memory outside the state, and the results of each call. Bad memory comes first.
func (s *search) suspects(t *trace) (all [][]event) {
	indexes := map[uint64]int{}
	isStored := map[uint64]bool{}
	for _, e := range t.events {
		identity := e.Address
		switch {
		case e.Kind == store:
			isStored[e.Address] = true
			continue
		case e.Key == 0 || e.Key == modeAtEnd || e.IsState || e.IsConstant || (e.Value.Kind != number && e.Value.Kind != variableText):
			continue
		case e.Kind != load:
			identity = uint64(e.Node)
		case isStored[e.Address] || e.IsLocal:
			continue
		}
		if _, ok := indexes[identity]; !ok {
			indexes[identity], all = len(all), append(all, nil)
		}
		all[indexes[identity]] = append(all[indexes[identity]], e)
	}
	slices.SortStableFunc(all, func(a, b []event) int { return asInt(b[0].Deed.isFault()) - asInt(a[0].Deed.isFault()) })
	return all
}

// changesOf guesses at a player's value. Some guesses come from the fields of the report.
func (s *search) changesOf(t *trace, events []event) locate.Suspect {
	own := events[0].Value
	n := own.signed()
	guesses := []int64{0, 1, n + 1, n - 1, 2, 3, 2 * n, n / 2}
	for _, field := range s.Report.Fields[:min(len(s.Report.Fields), 2)] {
		a, errA := strconv.ParseInt(field.A, 10, 64)
		b, errB := strconv.ParseInt(field.B, 10, 64)
		if errA == nil && errB == nil {
			guesses = append(guesses, b, n+b-a, n+a-b)
		}
	}
	switch events[0].Kind {
	case floatMode:
		// These are the bits for amd64, and then those for arm64.
		guesses = []int64{0x6000, 0x2000, 0x4000, 0x8040, 0x8000, 3 << 22, 1 << 22, 2 << 22, 4 << 22}
	case environment:
		guesses = []int64{0, 1<<56 | '0', 1<<56 | '1', 1<<56 | '2'}
	}
	return func(yield func([]locate.Event) bool) {
		for i, guess := range guesses {
			var patches []locate.Event
			for _, e := range events {
				e.Value.Bits = uint64(guess)
				patches = append(patches, s.asEvent(t, e))
			}
			if guess != n && !slices.Contains(guesses[:i], guess) && !yield(patches) {
				return
			}
		}
	}
}

func (s *search) describe(r *server, patches []locate.Event) error {
	changed, err := r.traceWithFields(patches)
	if err != nil {
		return err
	}
	d := proof.Draft{Cause: "The rules read something that is no part of the state. If the player had it otherwise, that would explain the desync."}
	for i, p := range patches {
		if i > 0 && p.Site == patches[i-1].Site {
			continue
		}
		e := r.base.find(p.Key)
		l := lineAt(r.base.place(e.Node), proof.Read, "another value here would explain it")
		l.A, l.B = e.Value.String(), unpack(p.Value).String()
		if e.Kind == floatMode {
			d.Cause = "Another rounding or denormal mode on the player's machine would explain the desync. Set the mode again before each tick."
		} else if e.Deed.isFault() {
			l.Meaning, d.Cause = addFault(&d, r.base, e.Deed)+", and "+l.Meaning, causeOfFault(e.Deed.Kind)
		} else if c := s.complaintAt(l); c != nil {
			l.Meaning, d.Cause = c.meaning()+", and "+l.Meaning, causeOfFault(c.kind)
		}
		d.Add(proof.Essential, l)
	}
	addFinalWrite(&d, [2]*trace{r.base, changed}, differingFields(r.base, changed))
	s.conclude(&d, proof.Reproduced)
	return nil
}
