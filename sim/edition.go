package sim

import (
	"slices"

	"github.com/laige-go/laige/internal/state/ecs"
)

// EditionCPP is the [Game.Edition] that follows the C++ engine to the bit. Its
// hash cannot see which entity has which components, so use it only for a game that
// must agree with a C++ version.
const EditionCPP = 1

// edition returns the rules for a new match.
func (g *Game) edition() ecs.Edition {
	if g.Edition == EditionCPP {
		return ecs.Original
	}
	return ecs.Named
}

// schemaFor returns the schema under which the world can take a state of an edition.
// That is its present one, unless the game has set no edition and fits the other.
func (e *Engine) schemaFor(edition ecs.Edition) *schema {
	w := e.world
	lowest, highest := edition.TickRates()
	fits := w.tracker == nil && lowest <= w.config.TickRate && w.config.TickRate <= highest
	if edition == w.edition || e.game.Edition != 0 || !fits {
		return w.schema
	}
	// Snapshots share the present schema, so it must stay as it is.
	other := *w.schema
	other.edition, other.components = edition, nil
	for _, c := range w.components {
		c.name = other.nameFor(c.typ)
		other.components = append(other.components, c)
	}
	other.canonical = other.describe()
	return &other
}

// TryEditionCPP implements [engine.Local]. Setup does the same under both editions,
// so the world needs only other names and generators.
func (d *driver) TryEditionCPP(fits func() bool) {
	w := d.world
	before, cpp := w.schema, d.engine.schemaFor(ecs.Original)
	isInUse := w.tick > 0 || len(w.observers.all()) > 0 || d.engine.feed.IsFollowed()
	if cpp == before || isInUse || len(w.archetypes)-1 > ecs.Original.MaxArchetypes() {
		return
	}
	rands := slices.Clone(w.rands)
	w.schema = cpp
	for i, name := range w.systemNames {
		w.rands[i] = cpp.edition.Generator(w.config.Seed, i, name)
	}
	if !fits() {
		w.schema = before
		copy(w.rands, rands)
		return
	}
	d.engine.game.Edition = EditionCPP
	d.setupChecksum = w.Checksum()
}
