package page

import (
	"slices"
	"strconv"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/canon"
)

// A stepOfTick is a step's name, with the number of earlier steps that have it too.
type stepOfTick struct {
	name   string
	repeat int
}

// chooseSteps gives the film one list of steps for all its ticks.
func (f *film) chooseSteps(schema *canon.Schema) {
	f.addSteps(schema.Steps)
	// Without a list in the schema, each tick names its own steps.
	if len(schema.Steps) == 0 {
		for _, side := range f.Sides {
			f.addOwnSteps(side.Open)
		}
	}
	f.header.Systems = len(f.steps)
	f.steps = append(f.steps, stepOfTick{name: explain.StepWholeTick}, stepOfTick{name: explain.StepAfterRestore}, stepOfTick{name: explain.StepBetweenTicks})
	for _, step := range f.steps {
		if step.repeat > 0 {
			step.name += "#" + strconv.Itoa(step.repeat+1)
		}
		f.header.Steps = append(f.header.Steps, step.name)
	}
}

// addOwnSteps goes through a side whose ticks name their own steps. Filming that side will report any error.
func (f *film) addOwnSteps(open func() (source.Source, error)) {
	side, err := open()
	if err != nil {
		return
	}
	defer side.Close()
	var last []string
	for err = side.SkipTo(f.first); err == nil && side.State().Tick < f.last; {
		var tick *journal.Tick
		if tick, err = side.Next(); err == nil && !slices.Equal(tick.OwnSteps, last) {
			last = tick.OwnSteps
			f.addSteps(last)
		}
	}
}

// addSteps puts each new step of a tick after the one that ran before it.
func (f *film) addSteps(names []string) {
	next := 0
	for position, name := range names {
		step := stepOfTick{name, journal.Repeats(names, position)}
		if known := slices.Index(f.steps, step); known >= 0 {
			next = known + 1
		} else if len(f.steps) < journal.MaxSteps {
			f.steps = slices.Insert(f.steps, next, step)
			next++
		}
	}
}
