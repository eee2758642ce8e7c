package vet

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/check/vetrules"
)

// An effect says how much a function may change, besides what people see.
type effect uint8

const (
	changesNothing effect = iota
	changesArguments
	changesAnything
)

// logging lists the packages, with all below them, that only make logs, figures or pictures.
var logging = []string{
	"log", "image", "expvar", "runtime/pprof", "runtime/trace", "go.uber.org/zap", "github.com/rs/zerolog", "github.com/sirupsen/logrus", "github.com/prometheus",
}

// onlyShows reports whether a package only draws, plays or logs.
func onlyShows(path string) bool {
	return platform.MediaLibrary(path) != "" || slices.ContainsFunc(logging, func(prefix string) bool { return strings.HasPrefix(path+"/", prefix+"/") })
}

// shows reports whether a call only draws or logs.
func (c *collector) shows(call *ast.CallExpr) bool {
	callee := typeutil.Callee(c.TypesInfo, call)
	switch {
	case callee == nil:
		return false
	case callee.Pkg() == nil:
		return strings.HasPrefix(callee.Name(), "print")
	case callee.Pkg().Path() == "fmt" && strings.HasPrefix(callee.Name(), "Fprint"):
		return c.TypesInfo.TypeOf(call.Args[0]).String() == "*os.File"
	case callee.Pkg().Path() == "fmt":
		return strings.HasPrefix(callee.Name(), "Print")
	}
	return onlyShows(callee.Pkg().Path())
}

// isForShow reports whether a node is an argument of a call that only draws or logs.
func (c *collector) isForShow(n cursor) bool {
	for outer := range n.Enclosing((*ast.CallExpr)(nil), (*ast.BlockStmt)(nil)) {
		call, ok := outer.Node().(*ast.CallExpr)
		if !ok || c.shows(call) {
			return ok
		}
	}
	return false
}

// readers are the methods that change nothing, though their receiver is a pointer.
var readers = strings.Fields("Get Has Len All Alive Tick Config With Lookup Singleton ReadEntity Draws State Load Cmp Sign String " +
	"Front Back Next Prev Lock Unlock RLock RUnlock")

// effectOf returns what a call may change.
func (c *collector) effectOf(call *ast.CallExpr) effect {
	if c.TypesInfo.Types[call.Fun].IsType() || c.shows(call) {
		return changesNothing
	}
	switch callee := typeutil.Callee(c.TypesInfo, call).(type) {
	case *types.Builtin:
		if slices.Contains([]string{"copy", "delete", "clear", "close"}, callee.Name()) {
			return changesArguments
		}
		return changesNothing
	case *types.Func:
		u := c.graph.Units[c.idOf(callee)]
		switch {
		case u != nil:
			return u.Effect
		case isAbstract(callee) || vetrules.ChangesWorld(callee):
			return changesAnything
		case slices.Contains(readers, callee.Name()) || callee.Pkg() == nil:
			return changesNothing
		case callee.Signature().Recv() != nil && isPointer(callee.Signature().Recv().Type()),
			callee.Signature().Results().Len() == 0, callee.Pkg().Path() == "container/heap":
			return changesArguments
		}
		return changesNothing
	}
	return changesAnything
}

// handed returns the receiver and the arguments through which a call may change something.
func (c *collector) handed(call *ast.CallExpr) (all []ast.Expr) {
	if method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && c.TypesInfo.Selections[method] != nil {
		all = append(all, method.X)
	}
	for i, argument := range call.Args {
		_, isBuiltin := typeutil.Callee(c.TypesInfo, call).(*types.Builtin)
		if isReference(c.TypesInfo.TypeOf(argument)) && (i == 0 || !isBuiltin) {
			all = append(all, argument)
		}
	}
	return all
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

func isReference(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Map, *types.Chan, *types.Interface:
		return true
	}
	return false
}

// A change is a write to the memory that an expression stands for.
type change struct {
	// target is nil if the write may be to anything.
	target ast.Expr

	// through is set if the write is to what the target points to.
	through bool

	// guessed is set if a call could make the write, but is not known to.
	guessed bool
}

// changes returns the writes that a node makes by itself.
func (c *collector) changes(n ast.Node) (all []change) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		for _, target := range n.Lhs {
			if name, ok := target.(*ast.Ident); !ok || c.TypesInfo.Uses[name] != nil {
				all = append(all, change{target: target})
			}
		}
	case *ast.IncDecStmt:
		return []change{{target: n.X}}
	case *ast.SendStmt, *ast.GoStmt:
		return []change{{}}
	case *ast.CallExpr:
		switch c.effectOf(n) {
		case changesAnything:
			return []change{{}}
		case changesArguments:
			for _, target := range c.handed(n) {
				all = append(all, change{target, isReference(c.TypesInfo.TypeOf(target)), !c.surelyChanges(n, target)})
			}
		}
	}
	return slices.DeleteFunc(all, func(ch change) bool { return c.isLeftOut(ch.target) })
}

// mutators are the packages whose types' methods are there to change them.
var mutators = []string{"math/rand", "math/rand/v2", vetrules.Engine + "/prng", "container/heap", "container/list", "container/ring", "sync/atomic", "sort", "slices"}

// surelyChanges reports whether a call is known to change its receiver or an argument.
func (c *collector) surelyChanges(call *ast.CallExpr, target ast.Expr) bool {
	callee, ok := typeutil.Callee(c.TypesInfo, call).(*types.Func)
	if !ok {
		return true
	}
	index := slices.Index(call.Args, target)
	if u := c.graph.Units[c.idOf(callee)]; u != nil {
		return slices.Contains(u.Changed, index)
	}
	return slices.Contains(mutators, callee.Pkg().Path()) && (index < 0 || (index == 0 && callee.Signature().Recv() == nil))
}

// noteChanged notes a change that is surely to a unit's receiver or one of its
// parameters, and reports whether that is news.
func (c *collector) noteChanged(u cursor, ch change) bool {
	own, signature := c.unitAt(u), c.signature(u.Node())
	v, indirect := c.base(ch)
	if signature == nil || v == nil || !indirect || ch.guessed {
		return false
	}
	index := slices.Index(slices.Collect(signature.Params().Variables()), v)
	if (index < 0 && v != signature.Recv()) || slices.Contains(own.Changed, index) {
		return false
	}
	own.Changed = append(own.Changed, index)
	return true
}

// findEffects works out each unit's effect, and which units set up a world.
func (c *collector) findEffects() {
	// These only ever grow, so this ends.
	for again := true; again; {
		again = false
		for _, u := range c.own {
			own := c.unitAt(u)
			effect, setsUp := own.Effect, own.SetsUp
			for n := range c.within(u) {
				for _, ch := range c.changes(n.Node()) {
					effect = max(effect, c.effectOutside(u, ch))
					again = c.noteChanged(u, ch) || again
				}
				if literal, ok := n.Node().(*ast.FuncLit); ok && c.graph.Units[c.ids[literal]].Effect != changesNothing {
					effect = changesAnything
				}
			}
			for _, next := range own.Calls {
				setsUp = setsUp || (c.graph.Units[next.Unit] != nil && c.graph.Units[next.Unit].SetsUp)
			}
			again = again || effect != own.Effect || setsUp != own.SetsUp
			own.Effect, own.SetsUp = effect, setsUp
		}
	}
}

// effectOutside returns what a change in a unit means to its caller.
func (c *collector) effectOutside(u cursor, ch change) effect {
	v, indirect := c.base(ch)
	switch {
	case v == nil || !declaredIn(v, u.Node()):
		return changesAnything
	case !indirect || c.isFresh(v):
		return changesNothing
	}
	// A local pointer most likely leads into an argument.
	return changesArguments
}

func declaredIn(v types.Object, n ast.Node) bool { return n.Pos() <= v.Pos() && v.Pos() < n.End() }
