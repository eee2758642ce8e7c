package candidates

import (
	"cmp"
	"go/types"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/callgraph"
	"golang.org/x/tools/go/callgraph/vta"
	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"

	"github.com/laige-go/laige/internal/check/vetrules"
)

// A reach says which functions run outside a tick, and which inside.
//
// Only the game's own packages have bodies here. So no call leads through the engine to a system, and none
// through a window library to the game's Update. What the game hands to a library counts as called by it.
type reach struct {
	graph *callgraph.Graph
	own   []*ssa.Package

	// outside has the functions in the order of their distance from a root. entries has the call that first led to each.
	outside []*ssa.Function
	depths  map[*ssa.Function]int
	entries map[*ssa.Function]ssa.CallInstruction

	// isGiven marks the functions that the engine is given, and isInTick all that those lead to.
	isGiven, isInTick map[*ssa.Function]bool
}

func newReach(program *ssa.Program, own []*ssa.Package) *reach {
	all := ssautil.AllFunctions(program)
	r := &reach{graph: vta.CallGraph(all, nil), own: own, entries: map[*ssa.Function]ssa.CallInstruction{}, isGiven: map[*ssa.Function]bool{}, isInTick: map[*ssa.Function]bool{}}
	functions := slices.SortedFunc(maps.Keys(all), func(a, b *ssa.Function) int {
		p, q := program.Fset.Position(a.Pos()), program.Fset.Position(b.Pos())
		return cmp.Or(cmp.Compare(p.Filename, q.Filename), cmp.Compare(p.Offset, q.Offset), cmp.Compare(a.String(), b.String()))
	})
	var roots, given []*ssa.Function
	for _, f := range functions {
		if f.Pkg != nil && f.Pkg.Pkg.Name() == "main" && f.Name() == "main" {
			roots = append(roots, f)
		}
		if takesEngine(f.Signature) && len(r.callers(f)) == 0 {
			given = append(given, f)
		}
		for instruction := range instructionsOf(f) {
			given = append(given, givenToEngine(instruction)...)
			// A goroutine may outlive the tick that starts it.
			if start, ok := instruction.(*ssa.Go); ok {
				roots = append(roots, r.callees(start)...)
			}
		}
	}
	for _, f := range given {
		r.isGiven[f] = true
	}
	inTick, _ := r.spread(given, map[*ssa.Function]ssa.CallInstruction{})
	for _, f := range inTick {
		r.isInTick[f] = true
	}
	r.outside, r.depths = r.spread(roots, r.entries)
	return r
}

func instructionsOf(f *ssa.Function) iter.Seq[ssa.Instruction] {
	return func(yield func(ssa.Instruction) bool) {
		for _, block := range f.Blocks {
			for _, instruction := range block.Instrs {
				if !yield(instruction) {
					return
				}
			}
		}
	}
}

// isOwn reports whether a function has its body here.
func (r *reach) isOwn(f *ssa.Function) bool {
	origin := cmp.Or(f.Origin(), f)
	return len(origin.Blocks) > 0 && (origin.Pkg == nil || slices.Contains(r.own, origin.Pkg))
}

func (r *reach) callers(f *ssa.Function) []*callgraph.Edge {
	if node := r.graph.Nodes[f]; node != nil {
		return node.In
	}
	return nil
}

// outsideCallers returns the calls of a function from outside a tick, the nearest to a root first.
func (r *reach) outsideCallers(f *ssa.Function) []*callgraph.Edge {
	edges := slices.DeleteFunc(slices.Clone(r.callers(f)), func(edge *callgraph.Edge) bool {
		_, isOutside := r.depths[edge.Caller.Func]
		return !isOutside
	})
	slices.SortFunc(edges, func(a, b *callgraph.Edge) int {
		return cmp.Or(cmp.Compare(r.depths[a.Caller.Func], r.depths[b.Caller.Func]), cmp.Compare(a.Caller.Func.String(), b.Caller.Func.String()), cmp.Compare(a.Pos(), b.Pos()))
	})
	return edges
}

func (r *reach) callees(call ssa.CallInstruction) (all []*ssa.Function) {
	if callee := call.Common().StaticCallee(); callee != nil {
		return []*ssa.Function{callee}
	}
	if node := r.graph.Nodes[call.Parent()]; node != nil {
		for _, edge := range node.Out {
			if edge.Site == call {
				all = append(all, edge.Callee.Func)
			}
		}
	}
	slices.SortFunc(all, func(a, b *ssa.Function) int { return cmp.Compare(a.String(), b.String()) })
	return all
}

// spread returns all that some roots lead to, nearest first, with their distances. It notes the call that first leads to each.
func (r *reach) spread(roots []*ssa.Function, entries map[*ssa.Function]ssa.CallInstruction) (reached []*ssa.Function, depths map[*ssa.Function]int) {
	depths = map[*ssa.Function]int{}
	add := func(f *ssa.Function, depth int, by ssa.CallInstruction) {
		if _, isKnown := depths[f]; !isKnown && f != nil && r.isOwn(f) {
			depths[f], entries[f], reached = depth, by, append(reached, f)
		}
	}
	for _, root := range roots {
		add(root, 0, nil)
	}
	for i := 0; i < len(reached); i++ {
		f := reached[i]
		for instruction := range instructionsOf(f) {
			if call, ok := instruction.(ssa.CallInstruction); ok {
				// The compiler's wrapper of a method has no line of its own.
				by := call
				if f.Synthetic != "" {
					by = entries[f]
				}
				for _, callee := range r.callees(call) {
					add(callee, depths[f]+1, by)
				}
			}
			for _, callback := range r.callbacks(instruction) {
				add(callback, depths[f]+1, nil)
			}
		}
	}
	return reached, depths
}

// callbacks returns the functions that an instruction lets a library call.
func (r *reach) callbacks(instruction ssa.Instruction) (all []*ssa.Function) {
	if box, ok := instruction.(*ssa.MakeInterface); ok {
		named, ok := types.Unalias(box.Type()).(*types.Named)
		program := box.Parent().Prog
		if !ok || named.Obj().Pkg() == nil || isEngine(named.Obj().Pkg()) || slices.Contains(r.own, program.Package(named.Obj().Pkg())) {
			return nil
		}
		for method := range named.Underlying().(*types.Interface).Methods() {
			if selection := program.MethodSets.MethodSet(box.X.Type()).Lookup(method.Pkg(), method.Name()); selection != nil {
				all = append(all, program.MethodValue(selection))
			}
		}
		return all
	}
	for _, operand := range instruction.Operands(nil) {
		if f, ok := (*operand).(*ssa.Function); ok && !r.isGiven[f] && len(r.callers(f)) == 0 {
			all = append(all, f)
		}
	}
	return all
}

func isEngine(pkg *types.Package) bool {
	return pkg != nil && (strings.HasPrefix(pkg.Path()+"/", vetrules.Engine+"/") || pkg.Path() == path.Dir(vetrules.Engine))
}

// takesEngine reports whether a function looks like a system or a Setup.
func takesEngine(signature *types.Signature) bool {
	return signature.Params().Len() == 1 && isOfEngine(signature.Params().At(0).Type())
}

// isOfEngine reports whether a type is a pointer to one of the engine's.
func isOfEngine(t types.Type) bool {
	pointer, ok := t.(*types.Pointer)
	if !ok {
		return false
	}
	named, ok := types.Unalias(pointer.Elem()).(*types.Named)
	return ok && isEngine(named.Obj().Pkg())
}

// givenToEngine returns the function that an instruction stores in a system, a game or the hooks.
func givenToEngine(instruction ssa.Instruction) []*ssa.Function {
	store, ok := instruction.(*ssa.Store)
	if !ok {
		return nil
	}
	if field, ok := store.Addr.(*ssa.FieldAddr); !ok || !isOfEngine(field.X.Type()) {
		return nil
	}
	value := store.Val
	if closure, ok := value.(*ssa.MakeClosure); ok {
		value = closure.Fn
	}
	if f, ok := value.(*ssa.Function); ok {
		return []*ssa.Function{f}
	}
	return nil
}
