// Package candidates lists the lines that could have written a field of the state between two ticks.
//
// It takes the functions that a program can reach without going through the engine (reach.go). For each store
// in those, and each pointer that they give to a library, it follows the address back through the SSA form
// (address.go). A store counts if the address leads to the field (target.go), in an object that is not a local one.
//
// This is neither sound nor complete. It knows a field by its type, and so takes any object of that type for
// one of the state. It misses what goes through reflection, through package unsafe, or through a
// pointer to the field that has been stored elsewhere. So its lines are candidates, and prove nothing.
package candidates

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"

	"github.com/laige-go/laige/internal/check/vetrules"
	"github.com/laige-go/laige/internal/locate/instrument"
)

// A Field is one of a report.
type Field struct {
	// Name is its path, as in game.Units[3].HP, and Kind its type and member, as in Unit.HP.
	Name, Kind string
}

// A Candidate is a line that could write a field.
type Candidate struct {
	Field string
	Write token.Position

	// Call leads there from outside a tick. It is not valid if the write is in a function that nothing calls.
	Call token.Position

	// IsShared is set if ticks run the write too, so that only the call can be at fault.
	IsShared bool

	depth int
}

// Find takes packages with their syntax and types. It returns first the lines that no tick runs, and then those nearest to main.
func Find(loaded []*packages.Package, fields []Field) (found []Candidate) {
	program, built := ssautil.Packages(loaded, ssa.InstantiateGenerics)
	program.Build()
	built = slices.DeleteFunc(built, func(pkg *ssa.Package) bool { return pkg == nil })
	r := newReach(program, built)
	var targets []*target
	for _, field := range fields {
		if !slices.ContainsFunc(targets, func(t *target) bool { return t.Kind == field.Kind }) {
			targets = append(targets, newTarget(field, loaded))
		}
	}
	for _, f := range r.outside {
		for instruction := range instructionsOf(f) {
			for _, t := range targets {
				if c, ok := r.candidate(instruction, t); ok && !slices.ContainsFunc(found, c.isSameLine) {
					found = append(found, c)
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Candidate) int {
		if a.IsShared != b.IsShared {
			return map[bool]int{true: 1, false: -1}[a.IsShared]
		}
		return cmp.Compare(a.depth, b.depth)
	})
	return found
}

func (c Candidate) isSameLine(other Candidate) bool {
	return c.Write.Filename == other.Write.Filename && c.Write.Line == other.Write.Line
}

func (r *reach) candidate(instruction ssa.Instruction, t *target) (Candidate, bool) {
	w := &walk{reach: r, target: t, writer: instruction.Parent(), seen: map[visit]bool{}}
	if !instruction.Pos().IsValid() || !w.writes(instruction) {
		return Candidate{}, false
	}
	f := instruction.Parent()
	c := Candidate{Field: t.Name, Write: f.Prog.Fset.Position(instruction.Pos()), IsShared: r.isInTick[f], depth: r.depths[f]}
	if call := cmp.Or(w.call, r.entries[f]); call != nil {
		c.Call = f.Prog.Fset.Position(call.Pos())
	}
	return c, true
}

// writes reports whether an instruction could write the target.
func (w *walk) writes(instruction ssa.Instruction) bool {
	switch instruction := instruction.(type) {
	case *ssa.Store:
		return w.leadsToTarget(instruction.Addr)
	case *ssa.MapUpdate:
		return w.leadsToTarget(instruction.Map)
	case ssa.CallInstruction:
		return w.isWrittenBy(instruction.Common())
	}
	return false
}

func (w *walk) isWrittenBy(call *ssa.CallCommon) bool {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return slices.Contains([]string{"copy", "clear", "delete"}, builtin.Name()) && w.leadsToTarget(call.Args[0])
	}
	callee := call.StaticCallee()
	if callee == nil {
		return false
	}
	function, ok := callee.Object().(*types.Func)
	switch {
	case !ok || w.isOwn(callee) || len(call.Args) == 0:
		return false
	case vetrules.ChangesWorld(function):
		return w.target.isOfEntity(call.Args[0].Type())
	}
	// A method changes its receiver, as a rule. So do the functions that change a slice, which is their first argument.
	return instrument.MayWrite(function) && w.leadsToTarget(call.Args[0]) && !onlyReads(function)
}

// onlyReads knows the methods that say what a value is.
func onlyReads(f *types.Func) bool {
	signature := f.Signature()
	if signature.Recv() == nil || signature.Results().Len() != 1 || vetrules.Draws(f) {
		return false
	}
	_, isBasic := signature.Results().At(0).Type().Underlying().(*types.Basic)
	return isBasic && slices.Contains([]string{"String", "Text", "Len", "Cmp", "Sign", "Int64", "Uint64", "BitLen"}, f.Name())
}
