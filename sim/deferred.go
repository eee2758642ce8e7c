package sim

import "github.com/laige-go/laige/internal/base/fault"

// stagedRoom is how many values of a type can wait before their queue grows.
const stagedRoom = 64

// A Value is a component's value on its way to a new entity. It comes from
// [Component.With] and is valid until Setup or the system returns.
type Value struct {
	handle handle
	index  int
	epoch  uint32
}

// With wraps a value for [World.Create] or [World.CreateLater].
func (c *Component[T]) With(value T) Value {
	w := c.loop.world
	if len(c.staged) == 0 {
		w.stagers = append(w.stagers, c)
	}
	c.staged = append(c.staged, value)
	return Value{handle: c, index: len(c.staged) - 1, epoch: w.epoch}
}

func (c *Component[T]) setStaged(e Entity, i int) error { return c.Set(e, c.staged[i]) }

func (c *Component[T]) dropStaged() { c.staged = c.staged[:0] }

func (v Value) set(e Entity) error { return v.handle.setStaged(e, v.index) }

// mustBeCurrent returns v, or panics unless it was staged in this world and
// this phase. Any other index would pick out some unrelated value.
func (w *World) mustBeCurrent(v Value) Value {
	if v.epoch != w.epoch || v.handle.owner() != w {
		panic("sim: this Value is from an earlier system or another world; call With where you create the entity")
	}
	return v
}

// A change is one step of a system's deferred work.
type change struct {
	kind changeKind
	// wasAlive says whether the entity was alive when the change was asked for.
	// If it was and has died since, the change is dropped; if it was not, the
	// change is a mistake and fails.
	wasAlive bool
	entity   Entity
	value    Value
}

type changeKind uint8

const (
	createEntity changeKind = iota
	// setOnCreated applies to the entity that the last createEntity made.
	setOnCreated
	setComponent
	removeComponent
	destroyEntity
)

// CreateLater is [World.Create] for use inside a loop.
//
// Deferred changes are made in order when the system, or Setup, returns, and
// one that fails there fails the tick. A change to an entity that has been
// destroyed in the meantime is dropped, as when two shots hit one target.
// Deferring at any other time panics.
func (w *World) CreateLater(values ...Value) {
	w.later(change{kind: createEntity})
	for _, v := range values {
		w.later(change{kind: setOnCreated, value: w.mustBeCurrent(v)})
	}
}

// DestroyLater is [World.Destroy], deferred as for [World.CreateLater].
func (w *World) DestroyLater(e Entity) { w.later(change{kind: destroyEntity, entity: e}) }

// SetLater is [Component.Set], deferred as for [World.CreateLater].
func (c *Component[T]) SetLater(e Entity, value T) {
	c.loop.world.later(change{kind: setComponent, entity: e, value: c.With(value)})
}

// RemoveLater is [Component.Remove], deferred as for [World.CreateLater].
func (c *Component[T]) RemoveLater(e Entity) {
	c.loop.world.later(change{kind: removeComponent, entity: e, value: Value{handle: c}})
}

func (w *World) later(c change) {
	w.mustAllowChange()
	if w.phase == betweenTicks {
		panic("sim: only a system or Setup can defer a change")
	}
	c.wasAlive = w.Alive(c.entity)
	w.deferred = append(w.deferred, c)
}

// applyDeferred makes the deferred changes in order, up to the first that fails.
func (w *World) applyDeferred() (err error) {
	var created Entity
	for _, c := range w.deferred {
		if c.wasAlive && !w.Alive(c.entity) {
			continue
		}
		switch c.kind {
		case createEntity:
			created, err = w.Create()
		case setOnCreated:
			err = c.value.set(created)
		case setComponent:
			err = c.value.set(c.entity)
		case removeComponent:
			err = c.value.handle.Remove(c.entity)
		case destroyEntity:
			err = w.Destroy(c.entity)
		}
		if err != nil {
			return fault.At("deferred change", err)
		}
	}
	return nil
}

// startPhase drops what the last phase left behind, even by panicking, and
// moves on to p.
func (w *World) startPhase(p phase) {
	for _, h := range w.stagers {
		h.dropStaged()
	}
	w.stagers = w.stagers[:0]
	w.deferred = w.deferred[:0]
	w.loops = w.loops[:0]
	w.epoch = max(w.epoch+1, 1)
	w.phase = p
}
