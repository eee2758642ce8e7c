package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"
)

const mapRepair = "range over slices.Sorted(maps.Keys(m)), or keep the items in a slice"

// checkMapLoop reports a loop in the order of a map, unless any order gives the same result.
func (c *collector) checkMapLoop(u, loop cursor) {
	l := mapLoop{c, u, loop, loop.Node().(*ast.RangeStmt)}
	for n := range c.within(loop.ChildAt(edge.RangeStmt_Body, -1)) {
		if !l.commutes(n) {
			c.add(u, loop, finding{}, "the order of a map changes from run to run, and line %d depends on it; %s", c.lineOf(n.Node().Pos()).number, mapRepair)
			return
		}
	}
}

// orderless has the functions whose result does not show the order of their argument.
var orderless = strings.Fields("slices.Sorted slices.SortedFunc slices.SortedStableFunc slices.Max slices.Min slices.Contains maps.Collect maps.Insert len")

// checkMapIterator reports a call such as maps.Keys, unless its order is of no account.
func (c *collector) checkMapIterator(u, call cursor, name string) {
	e := call
	if e.ParentEdgeKind() == edge.RangeStmt_X {
		c.checkMapLoop(u, e.Parent())
		return
	}
	for e.ParentEdgeKind() == edge.CallExpr_Args {
		e = e.Parent()
		if slices.Contains(orderless, c.calleeName(e.Node().(*ast.CallExpr))) {
			return
		}
	}
	if assignment, ok := e.Parent().Node().(*ast.AssignStmt); ok && c.isSortedLater(u, assignment.Lhs[0], assignment.End()) || !c.matters(call) {
		return
	}
	c.add(u, call, finding{}, "%s has the order of a map, which changes from run to run; %s", name, mapRepair)
}

// calleeName returns what a call calls, such as slices.Sort or len.
func (c *collector) calleeName(call *ast.CallExpr) string {
	switch callee := typeutil.Callee(c.TypesInfo, call); {
	case callee == nil:
		return ""
	case callee.Pkg() == nil:
		return callee.Name()
	default:
		return callee.Pkg().Name() + "." + callee.Name()
	}
}

// isSortedLater reports whether a unit gives an expression to a sort after a position.
func (c *collector) isSortedLater(u cursor, e ast.Expr, after token.Pos) bool {
	for n := range c.within(u) {
		call, ok := n.Node().(*ast.CallExpr)
		if !ok || call.Pos() < after || !strings.Contains(strings.ToLower(c.calleeName(call)), "sort") {
			continue
		}
		// Ties would stay in the order that they came in.
		if len(call.Args) > 0 && c.leavesTies(call.Args[len(call.Args)-1]) {
			continue
		}
		for part := range ast.Preorder(call) {
			if argument, ok := part.(ast.Expr); ok && types.ExprString(argument) == types.ExprString(e) {
				return true
			}
		}
	}
	return false
}

// A mapLoop is a loop in the order of a map.
type mapLoop struct {
	*collector
	unit, at cursor
	loop     *ast.RangeStmt
}

// commutes reports whether what a node does by itself comes out alike in any order.
func (l mapLoop) commutes(n cursor) bool {
	switch node := n.Node().(type) {
	case *ast.ReturnStmt:
		// A search may stop at any match, if it does not say which. An error ends the game anyway.
		return len(node.Results) > 0 && isError(l.TypesInfo.TypeOf(node.Results[len(node.Results)-1])) || !l.mentions(node, l.isOfPass) && !l.hasEffects()
	case *ast.BranchStmt:
		return node.Tok == token.CONTINUE && node.Label == nil || node.Tok == token.FALLTHROUGH || l.breaksInnerStatement(n) || !l.hasEffects()
	}
	return !slices.ContainsFunc(l.changes(n.Node()), func(ch change) bool { return !l.changeCommutes(n, ch) })
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// isOfPass reports whether a variable is new in each pass through the loop.
func (l mapLoop) isOfPass(v *types.Var) bool { return declaredIn(v, l.loop) }

func (l mapLoop) breaksInnerStatement(n cursor) bool {
	for outer := range n.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.SwitchStmt)(nil), (*ast.TypeSwitchStmt)(nil)) {
		return outer != l.at && n.Node().(*ast.BranchStmt).Label == nil
	}
	return false
}

// hasEffects reports whether it matters how many passes run before the loop is left.
func (l mapLoop) hasEffects() bool {
	for n := range l.within(l.at) {
		for _, ch := range l.changes(n.Node()) {
			v, indirect := l.base(ch)
			isFlag := l.assignsSameValue(n.Node()) && !l.mentions(ch.target, l.isOfPass)
			if (v == nil || indirect || !l.isOfPass(v)) && !isFlag {
				return true
			}
		}
	}
	return false
}

// assignsSameValue reports whether a node is an assignment of constants.
func (l mapLoop) assignsSameValue(n ast.Node) bool {
	s, ok := n.(*ast.AssignStmt)
	return ok && s.Tok == token.ASSIGN && !slices.ContainsFunc(s.Rhs, func(e ast.Expr) bool { return l.mentions(e, func(*types.Var) bool { return true }) })
}

func (l mapLoop) changeCommutes(n cursor, ch change) bool {
	if ch.target == nil {
		return false
	}
	if v, _ := l.base(ch); v != nil && l.isOfPass(v) || l.isChosenByKey(ch.target) || !ch.through && !l.holderMatters(ch.target, map[*types.Var]bool{}) {
		return true
	}
	switch node := n.Node().(type) {
	case *ast.CallExpr:
		return l.calleeName(node) == "delete"
	case *ast.IncDecStmt:
		return l.isOnlyAccumulated(ch.target)
	case *ast.AssignStmt:
		return l.assignmentCommutes(n, node, ch.target)
	}
	return false
}

// isChosenByKey reports whether each pass has its own target, as in other[key].
func (l mapLoop) isChosenByKey(target ast.Expr) bool {
	key, ok := l.loop.Key.(*ast.Ident)
	for n := range ast.Preorder(target) {
		var choice []ast.Expr
		switch n := n.(type) {
		case *ast.IndexExpr:
			choice = []ast.Expr{n.Index}
		case *ast.CallExpr:
			choice = n.Args
		}
		if ok && len(choice) == 1 && l.mentions(choice[0], func(v *types.Var) bool { return v == l.TypesInfo.ObjectOf(key) }) {
			return true
		}
	}
	return false
}

func (l mapLoop) assignmentCommutes(n cursor, s *ast.AssignStmt, target ast.Expr) bool {
	text := types.ExprString(target)
	isTarget := func(e ast.Expr) bool { return types.ExprString(e) == text }
	switch s.Tok {
	case token.ADD_ASSIGN, token.SUB_ASSIGN, token.MUL_ASSIGN, token.OR_ASSIGN, token.AND_ASSIGN, token.XOR_ASSIGN:
		return l.isOnlyAccumulated(target)
	case token.ASSIGN:
	default:
		return false
	}
	if l.assignsSameValue(s) {
		return true
	}
	switch value := ast.Unparen(s.Rhs[0]).(type) {
	case *ast.CallExpr:
		switch l.calleeName(value) {
		case "max", "min", "math.Max", "math.Min":
			return slices.ContainsFunc(value.Args, isTarget)
		case "append":
			return l.isSortedLater(l.unit, target, l.loop.End())
		}
	case *ast.BinaryExpr:
		if isTarget(value.X) && (value.Op == token.LOR || value.Op == token.LAND || value.Op == token.ADD && isInteger(l.TypesInfo.TypeOf(target))) {
			return true
		}
	}
	// This is "if value > best { best = value }".
	if condition, ok := n.Parent().Parent().Node().(*ast.IfStmt); ok && len(s.Lhs) == 1 {
		if comparison, ok := condition.Cond.(*ast.BinaryExpr); ok && isOrdering(comparison.Op) {
			sides := []string{types.ExprString(comparison.X), types.ExprString(comparison.Y)}
			return slices.Contains(sides, text) && slices.Contains(sides, types.ExprString(s.Rhs[0]))
		}
	}
	return l.fillsSliceToSort(target)
}

// fillsSliceToSort reports whether a target is keys[i], for keys that are sorted after the loop.
func (l mapLoop) fillsSliceToSort(target ast.Expr) bool {
	element, ok := target.(*ast.IndexExpr)
	return ok && l.isSortedLater(l.unit, element.X, l.loop.End())
}

// isOnlyAccumulated reports whether a target is an integer whose running value the loop does not use.
func (l mapLoop) isOnlyAccumulated(target ast.Expr) bool {
	for n := range l.within(l.at) {
		e, ok := n.Node().(ast.Expr)
		kind := n.ParentEdgeKind()
		if !ok || kind == edge.AssignStmt_Lhs || kind == edge.IncDecStmt_X || kind == edge.SelectorExpr_Sel || types.ExprString(e) != types.ExprString(target) {
			continue
		}
		if parent, ok := n.Parent().Node().(ast.Expr); (!ok || !l.fillsSliceToSort(parent)) && l.matters(n) {
			return false
		}
	}
	return isInteger(l.TypesInfo.TypeOf(target))
}

func isOrdering(op token.Token) bool {
	return op == token.LSS || op == token.GTR || op == token.LEQ || op == token.GEQ
}

func isInteger(t types.Type) bool { return hasInfo(t, types.IsInteger) }

func hasInfo(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}
