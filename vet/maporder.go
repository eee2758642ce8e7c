package vet

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/laige-go/laige/internal/check/vetrules"
)

const mapRepair = "range over slices.Sorted(maps.Keys(m)), or keep the items in a slice"

// checkMapLoop reports a loop in the order of a map, unless any order gives the same result.
func (c *collector) checkMapLoop(u, loop cursor) {
	l := mapLoop{c, u, loop, loop.Node().(*ast.RangeStmt)}
	guessedLine := 0
	for n := range c.within(loop.ChildAt(edge.RangeStmt_Body, -1)) {
		switch line := c.lineOf(n.Node().Pos()).number; {
		case l.commutes(n):
		case l.isGuess(n):
			guessedLine = cmp.Or(guessedLine, line)
		default:
			c.add(u, loop, finding{Rule: mapOrderRule}, "the order of a map changes from run to run, and line %d depends on it; %s", line, mapRepair)
			return
		}
	}
	if guessedLine != 0 {
		c.add(u, loop, finding{Rule: mapOrderRule, IsGuess: true}, "the order of a map changes from run to run, and line %d may depend on it; %s", guessedLine, mapRepair)
	}
}

// isGuess reports whether a node depends on the order only if a call does, or if two passes write to one entry of a map.
func (l mapLoop) isGuess(n cursor) bool {
	switch node := n.Node().(type) {
	case *ast.CallExpr:
		callee, _ := typeutil.Callee(l.TypesInfo, node).(*types.Func)
		return callee == nil || (!vetrules.ChangesWorld(callee) && !vetrules.Draws(callee) && (callee.Pkg() == nil || !slices.Contains(mutators, callee.Pkg().Path())))
	case *ast.AssignStmt:
		return node.Tok == token.ASSIGN && !slices.ContainsFunc(node.Lhs, func(target ast.Expr) bool {
			entry, ok := target.(*ast.IndexExpr)
			return !ok || !mayBeMap(l.TypesInfo.TypeOf(entry.X)) || !l.mentions(entry.Index, l.isOfPass)
		})
	}
	return false
}

// checkMapIterator reports a call such as maps.Keys, unless its order is of no account.
func (c *collector) checkMapIterator(u, call cursor, name string) {
	e := call
	if e.ParentEdgeKind() == edge.RangeStmt_X {
		c.checkMapLoop(u, e.Parent())
		return
	}
	for e.ParentEdgeKind() == edge.CallExpr_Args {
		e = e.Parent()
		if vetrules.IsOrderless(typeutil.Callee(c.TypesInfo, e.Node().(*ast.CallExpr))) {
			return
		}
	}
	if assignment, ok := e.Parent().Node().(*ast.AssignStmt); (ok && c.isSortedLater(u, assignment.Lhs[0], assignment.End())) || !c.matters(call) {
		return
	}
	c.add(u, call, finding{Rule: mapOrderRule}, "%s has the order of a map, which changes from run to run; %s", name, mapRepair)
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

// isSortedLater reports whether a unit gives a slice to a sort after a position, and does not read its elements before that.
func (c *collector) isSortedLater(u cursor, slice ast.Expr, after token.Pos) bool {
	for n := range c.within(u) {
		e, ok := n.Node().(ast.Expr)
		if !ok || e.Pos() < after || types.ExprString(e) != types.ExprString(slice) || n.ParentEdgeKind() == edge.SelectorExpr_Sel {
			continue
		}
		if sort := c.sortAround(n); sort != nil {
			// Ties would stay in the order that they came in.
			if len(sort.Args) == 0 || !c.leavesTies(sort.Args[len(sort.Args)-1]) {
				return true
			}
		} else if c.readsOrder(n) {
			return false
		}
	}
	return false
}

// sortAround returns the call of a sort that a node is part of, or nil.
func (c *collector) sortAround(n cursor) *ast.CallExpr {
	for outer := range n.Enclosing((*ast.CallExpr)(nil)) {
		if call := outer.Node().(*ast.CallExpr); strings.Contains(strings.ToLower(c.calleeName(call)), "sort") {
			return call
		}
	}
	return nil
}

// readsOrder reports whether a mention of a slice takes the order of its elements to the state.
func (c *collector) readsOrder(mention cursor) bool {
	switch parent := mention.Parent().Node().(type) {
	case *ast.CallExpr:
		if name := c.calleeName(parent); name == "cap" || (name == "append" && mention.ParentEdgeIndex() == 0) || vetrules.IsOrderless(typeutil.Callee(c.TypesInfo, parent)) {
			return false
		}
	case *ast.BinaryExpr:
		// A slice can be compared only with nil.
		return false
	case *ast.ReturnStmt:
		// An early return is usually for an error, or for an empty slice.
		return false
	}
	return c.matters(mention)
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
		return (len(node.Results) > 0 && isError(l.TypesInfo.TypeOf(node.Results[len(node.Results)-1]))) || (!l.mentions(node, l.isOfPass) && !l.hasEffects())
	case *ast.BranchStmt:
		return (node.Tok == token.CONTINUE && node.Label == nil) || node.Tok == token.FALLTHROUGH || l.breaksInnerStatement(n) || !l.hasEffects()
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
	if v, _ := l.base(ch); (v != nil && l.isOfPass(v)) || l.isChosenByKey(ch.target) || (!ch.through && !l.holderMatters(ch.target, map[*types.Var]bool{})) {
		return true
	}
	if call, ok := n.Node().(*ast.CallExpr); ok {
		return l.calleeName(call) == "delete"
	}
	if l.fillsByIndex(n, ch.target) {
		return true
	}
	op := l.operationOf(n, ch.target)
	return op != "" && l.onlyUses(op, ch.target)
}

// fillsByIndex reports whether a statement is like table[i] = f(i), and the loop's only use of that table but to ask
// whether it has the entry. Two passes with one index then write the same.
func (l mapLoop) fillsByIndex(n cursor, target ast.Expr) bool {
	s, isAssignment := n.Node().(*ast.AssignStmt)
	entry, isEntry := target.(*ast.IndexExpr)
	if !isAssignment || !isEntry || s.Tok != token.ASSIGN || len(s.Lhs) != 1 || l.mentions(entry.X, l.isOfPass) {
		return false
	}
	index, isName := entry.Index.(*ast.Ident)
	if !isName || l.mentions(s.Rhs[0], func(v *types.Var) bool { return l.isOfPass(v) && !l.names(index, v) }) {
		return false
	}
	for other := range l.within(l.at) {
		e, ok := other.Node().(ast.Expr)
		if !ok || e == entry.X || types.ExprString(e) != types.ExprString(entry.X) || other.ParentEdgeKind() == edge.SelectorExpr_Sel {
			continue
		}
		test, ok := other.Parent().Parent().Node().(*ast.AssignStmt)
		if !ok || len(test.Lhs) != 2 || types.ExprString(test.Lhs[0]) != "_" || types.ExprString(test.Rhs[0]) != types.ExprString(entry) {
			return false
		}
	}
	return true
}

// isChosenByKey reports whether each pass has its own target, as in other[key].
func (l mapLoop) isChosenByKey(target ast.Expr) bool {
	name, ok := l.loop.Key.(*ast.Ident)
	if !ok {
		return false
	}
	key, _ := l.TypesInfo.ObjectOf(name).(*types.Var)
	if key == nil {
		return false
	}
	// A struct may be taken apart, as in grid[key.Y][key.X].
	parts := map[string]bool{}
	for _, choice := range choices(target) {
		if l.tellsApart(choice, key) {
			return true
		}
		if part, ok := choice.(*ast.SelectorExpr); ok && l.names(part.X, key) {
			parts[part.Sel.Name] = true
		}
	}
	s, ok := key.Type().Underlying().(*types.Struct)
	return ok && len(parts) == s.NumFields()
}

// choices returns the indexes and arguments on the way to a target.
func choices(target ast.Expr) []ast.Expr {
	switch e := ast.Unparen(target).(type) {
	case *ast.IndexExpr:
		return append(choices(e.X), e.Index)
	case *ast.CallExpr:
		return append(choices(e.Fun), e.Args...)
	case *ast.SelectorExpr:
		return choices(e.X)
	case *ast.StarExpr:
		return choices(e.X)
	case *ast.UnaryExpr:
		return choices(e.X)
	}
	return nil
}

// tellsApart reports whether an expression has another value for each key.
func (l mapLoop) tellsApart(e ast.Expr, key *types.Var) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		keepsApart := e.Op == token.ADD || e.Op == token.SUB || e.Op == token.XOR || e.Op == token.MUL
		return keepsApart && ((l.tellsApart(e.X, key) && !l.mentions(e.Y, l.isOfPass)) || (l.tellsApart(e.Y, key) && !l.mentions(e.X, l.isOfPass)))
	case *ast.CallExpr:
		converts := l.TypesInfo.Types[e.Fun].IsType() || strings.HasPrefix(l.calleeName(e), "strconv.")
		return converts && l.tellsApart(e.Args[0], key)
	}
	return l.names(e, key)
}
