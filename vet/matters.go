package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// matters reports whether the value of an expression may reach the state. One that
// only goes to the screen, a log or a field that is left out does not.
func (c *collector) matters(e cursor) bool { return c.flows(e, map[*types.Var]bool{}) }

// A fate says where a value goes.
type fate uint8

const (
	toState  fate = iota
	toCaller      // It matters if the function's result does.
	toNothing
)

// fateOf is matters, but leaves to the callers what is only returned.
func (c *collector) fateOf(e cursor) fate {
	if !c.matters(e) {
		return toNothing
	}
	c.returnsAreHarmless = true
	defer func() { c.returnsAreHarmless = false }()
	if c.matters(e) {
		return toState
	}
	return toCaller
}

func (c *collector) flows(e cursor, seen map[*types.Var]bool) bool {
	for start := e; ; e = e.Parent() {
		kind, index := e.ParentEdge()
		switch parent := e.Parent().Node().(type) {
		case *ast.CallExpr:
			if c.shows(parent) {
				return false
			}
			// A method's result carries its receiver on, but an argument may be kept.
			if kind == edge.CallExpr_Args && c.effectOf(parent) != changesNothing {
				return true
			}
		case ast.Expr:
		case *ast.AssignStmt:
			if kind == edge.AssignStmt_Lhs {
				// This use is the target, and an update of it goes nowhere else.
				return false
			}
			targets := parent.Lhs
			if len(parent.Rhs) > 1 {
				targets = targets[index : index+1]
			}
			return slices.ContainsFunc(targets, func(target ast.Expr) bool { return c.holderMatters(target, seen) })
		case *ast.ValueSpec:
			return slices.ContainsFunc(parent.Names, func(name *ast.Ident) bool { return c.holderMatters(name, seen) })
		case *ast.IncDecStmt:
			return false
		case *ast.ReturnStmt:
			// The text of an error is for people, though whether there is one may matter.
			if call, ok := e.Node().(*ast.CallExpr); ok && c.makesError(call) && start != e {
				return false
			}
			return !c.returnsAreHarmless
		case *ast.ExprStmt, *ast.DeferStmt:
			call, ok := e.Node().(*ast.CallExpr)
			return ok && c.effectOf(call) == changesAnything
		case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt:
			return c.decides(e.Parent(), seen)
		default:
			return true
		}
		if kind == edge.IndexExpr_Index && c.isTarget(e.Parent()) {
			return true
		}
	}
}

// makesError reports whether a call turns its arguments into the text of an error.
func (c *collector) makesError(call *ast.CallExpr) bool {
	if c.TypesInfo.Types[call.Fun].IsType() {
		return types.Implements(c.TypesInfo.TypeOf(call), types.Universe.Lookup("error").Type().Underlying().(*types.Interface))
	}
	return c.calleeName(call) == "errors.New" || c.calleeName(call) == "fmt.Errorf"
}

// isTarget reports whether an expression is, or is the start of, what a statement writes.
func (c *collector) isTarget(e cursor) bool {
	for e.ParentEdgeKind() == edge.SelectorExpr_X || e.ParentEdgeKind() == edge.IndexExpr_X {
		e = e.Parent()
	}
	return (e.ParentEdgeKind() == edge.AssignStmt_Lhs || e.ParentEdgeKind() == edge.IncDecStmt_X) && !c.isLeftOut(e.Node().(ast.Expr))
}

// holderMatters reports whether what is written to a target may reach the state.
func (c *collector) holderMatters(target ast.Expr, seen map[*types.Var]bool) bool {
	if name, ok := target.(*ast.Ident); ok && name.Name == "_" {
		return false
	}
	v, indirect := c.base(change{target: target})
	if c.isLeftOut(target) {
		// Such a field is like a variable: play may yet read it back.
		v, indirect = c.lastField(target), false
	}
	switch {
	case v == nil || (indirect && !c.isFresh(v)) || (v.Kind() == types.ResultVar && !c.returnsAreHarmless):
		return true
	case c.graph.Tracked[c.idOf(v)]:
		return true
	case seen[v]:
		return false
	case v.Exported() && isPackageVariable(v):
		return true
	}
	seen[v] = true
	return slices.ContainsFunc(c.uses[v], func(mention cursor) bool { return c.flows(mention, seen) })
}

// lastField returns the innermost field that an expression names.
func (c *collector) lastField(e ast.Expr) *types.Var {
	for n := range ast.Preorder(e) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			field, _ := c.TypesInfo.Uses[selector.Sel].(*types.Var)
			return field
		}
	}
	return nil
}

// decides reports whether a statement does anything that matters, so that its condition does.
func (c *collector) decides(statement cursor, seen map[*types.Var]bool) bool {
	for n := range c.within(statement) {
		switch node := n.Node().(type) {
		case *ast.ReturnStmt:
			return true
		case *ast.BranchStmt:
			if node.Tok != token.FALLTHROUGH {
				return true
			}
		}
		for _, ch := range c.changes(n.Node()) {
			if ch.target == nil || (ch.through && !c.isOwnMemory(ch)) || c.holderMatters(ch.target, seen) {
				return true
			}
		}
	}
	return false
}

func (c *collector) isOwnMemory(ch change) bool {
	v, _ := c.base(ch)
	return v != nil && c.isFresh(v)
}
