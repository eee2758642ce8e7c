package track

import (
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/internal/track/shape"
	"github.com/laige-go/laige/internal/track/snapshot"
)

// An Audit follows tracked values as a tracker does, but goes on past whatever
// cannot be tracked, and notes what a game's author should know.
type Audit struct {
	// Refusals has one for each field that cannot be tracked.
	Refusals scan.Refusals

	// Media has a rule for each library of graphics or sound whose objects were tracked.
	// Other goroutines write those, so the audit goes on without them.
	Media []shape.Rule

	// Libraries has a rule for each other package whose insides cannot be tracked. It stands for the advice on those.
	Libraries []shape.Rule

	// Functions names, as Type.Field, those that were set or changed after Setup.
	Functions []string

	// Start is the image that Setup left, and Changed marks its blocks that have changed since.
	Start   graph.Image
	Changed []bool

	// First is the tracker that was made when Setup ended. Latest also leaves out what was refused later.
	First, Latest *Tracker

	plan  scan.Plan
	start snapshot.Snapshot
	types map[reflect.Type]bool

	// later is false for the objects of Setup, and true for others that were noted.
	later map[unsafe.Pointer]bool
}

// NewAudit starts an audit when Setup has ended. After an error, only its Refusals are of use.
func NewAudit(plan scan.Plan) (*Audit, error) {
	a := &Audit{plan: plan, types: map[reflect.Type]bool{}}
	if err := a.restart(); err != nil {
		return a, err
	}
	a.First = a.Latest
	// This lets a later check name the fields.
	a.First.ChangedConstant()
	a.First.Snapshot(&a.start)
	a.Start = a.start.Image
	a.Changed = make([]bool, len(a.First.Blocks))
	return a, nil
}

func (a *Audit) restart() error {
	v, refusals, err := scan.Start(a.plan)
	a.Refusals = append(a.Refusals, refusals...)
	if err != nil {
		return err
	}
	a.Latest, a.plan.Rules = trackerOf(v), v.Rules()
	if a.skipMedia() || a.skipLibrary() {
		return a.restart()
	}
	return nil
}

// skipMedia adds rules for the media libraries that the latest tracker has met, and reports whether there are any.
func (a *Audit) skipMedia() bool {
	found := a.Latest.MediaRules()
	a.Media, a.plan.Rules = append(a.Media, found...), slices.Concat(a.plan.Rules, found)
	return found != nil
}

// skipLibrary looks for a package with several refusals, such as a script interpreter. It leaves out all
// of that in their place, unless some type of another package would go too. It reports whether it has.
func (a *Audit) skipLibrary() bool {
	inside := map[string][]shape.Rule{}
	for _, r := range a.Refusals {
		if path := r.Package(); slices.Contains(a.plan.Rules, r.Advice()) && !slices.Contains(inside[path], r.Advice()) {
			inside[path] = append(inside[path], r.Advice())
		}
	}
	for _, path := range slices.Sorted(maps.Keys(inside)) {
		if len(inside[path]) < 2 || path == "" || shape.IsOfMainModule(path) {
			continue
		}
		rule, plan := shape.Rule{Verb: shape.SkipPackage, Text: path}, a.plan
		plan.Rules = append(slices.DeleteFunc(slices.Clone(plan.Rules), func(r shape.Rule) bool { return slices.Contains(inside[path], r) }), rule)
		if without, _, err := scan.Start(plan); err == nil && without.CountTypesOutside(path) >= a.Latest.CountTypesOutside(path) {
			a.plan, a.Libraries = plan, append(a.Libraries, rule)
			return true
		}
	}
	return false
}

// Look takes in the values as they are now, and returns their image.
func (a *Audit) Look() (*graph.Image, error) {
	known := len(a.Latest.Known)
	image, err := a.Latest.Peek()
	if err != nil || (len(a.Latest.Known) > known && a.skipMedia()) {
		if err := a.restart(); err != nil {
			return nil, err
		}
		image = &a.Latest.Image
	}
	for goType := range a.Latest.Boxed {
		a.types[goType] = true
	}
	a.Functions = a.Latest.AppendLaterFunctions(a.Functions, a.First.Values)
	var scratch shape.Arena
	for i := range a.start.Blocks {
		if b := &a.start.Blocks[i]; !a.Changed[b.Index] && b.HasChanged(&scratch) {
			a.Changed[b.Index] = true
		}
	}
	return image, nil
}

// Rules returns the game's own rules, and then those that the audit has added.
func (a *Audit) Rules() []shape.Rule { return a.plan.Rules }

// Undeclared returns the types that interfaces have held, and that a new process would not know.
func (a *Audit) Undeclared() (names []string) {
	for goType := range a.types {
		if a.First.AtStart[goType] == nil && !slices.Contains(scan.Builtins, goType) && shape.TypeRules(a.plan.Rules, goType) == nil {
			names = append(names, shape.TypeName(goType))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
