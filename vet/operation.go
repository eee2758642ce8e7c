package vet

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// An operation is a way to update a target that gives one result in any order, so
// long as it is the only way. It is "" for every other update.
type operation string

var compoundOperations = map[token.Token]operation{
	token.ADD_ASSIGN: "sum", token.SUB_ASSIGN: "sum", token.MUL_ASSIGN: "product",
	token.OR_ASSIGN: "or", token.AND_ASSIGN: "and", token.AND_NOT_ASSIGN: "and", token.XOR_ASSIGN: "xor",
}

// onlyUses reports whether all that the loop does to a target is one operation. Any two
// elements of a collection count as one target, because their indexes may be equal.
func (l mapLoop) onlyUses(op operation, target ast.Expr) bool {
	for n := range l.within(l.at) {
		for _, ch := range l.changes(n.Node()) {
			if _, isCall := n.Node().(*ast.CallExpr); !isCall && l.mayBeSame(ch.target, target) && l.operationOf(n, ch.target) != op {
				return false
			}
		}
	}
	return true
}

func (l mapLoop) mayBeSame(a, b ast.Expr) bool {
	switch a := a.(type) {
	case nil:
		return false
	case *ast.IndexExpr:
		b, ok := b.(*ast.IndexExpr)
		if !ok {
			return false
		}
		indexA, indexB := l.TypesInfo.Types[a.Index].Value, l.TypesInfo.Types[b.Index].Value
		return l.mayBeSame(a.X, b.X) && (indexA == nil || indexB == nil || indexA.String() == indexB.String())
	case *ast.SelectorExpr:
		b, ok := b.(*ast.SelectorExpr)
		return ok && a.Sel.Name == b.Sel.Name && l.mayBeSame(a.X, b.X)
	}
	return types.ExprString(a) == types.ExprString(b)
}

// operationOf returns the operation by which a statement updates a target.
func (l mapLoop) operationOf(n cursor, target ast.Expr) operation {
	s, isAssignment := n.Node().(*ast.AssignStmt)
	_, isCount := n.Node().(*ast.IncDecStmt)
	switch {
	case isAssignment && s.Tok == token.ASSIGN:
		return l.assignmentOperation(n, target, s.Rhs[min(max(slices.Index(s.Lhs, target), 0), len(s.Rhs)-1)])
	case (!isAssignment && !isCount) || !l.isOnlyAccumulated(target):
		return ""
	case isCount:
		return "sum"
	}
	return compoundOperations[s.Tok]
}

func (l mapLoop) assignmentOperation(n cursor, target, value ast.Expr) operation {
	isTarget := func(e ast.Expr) bool { return types.ExprString(e) == types.ExprString(target) }
	if l.assignsSameValue(n.Node()) {
		return operation("set to " + types.ExprString(value))
	}
	switch value := ast.Unparen(value).(type) {
	case *ast.CallExpr:
		switch name := strings.ToLower(strings.TrimPrefix(l.calleeName(value), "math.")); {
		case (name == "max" || name == "min") && slices.ContainsFunc(value.Args, isTarget):
			return operation(name)
		case name == "append" && l.isSortedLater(l.unit, target, l.loop.End()) && !l.readsWhileFilling(target):
			return "append"
		}
	case *ast.BinaryExpr:
		switch {
		case !isTarget(value.X):
		case value.Op == token.LOR:
			return "set to true"
		case value.Op == token.LAND:
			return "set to false"
		case value.Op == token.ADD && isInteger(l.TypesInfo.TypeOf(target)):
			return "sum"
		}
	}
	if l.fillsSliceToSort(target) {
		return "append"
	}
	for outer := range n.Enclosing((*ast.BlockStmt)(nil)) {
		if outer.ParentEdgeKind() == edge.IfStmt_Body && l.at.Contains(outer) {
			if op := l.extremeOf(outer.Parent().Node().(*ast.IfStmt).Cond, types.ExprString(target), types.ExprString(value)); op != "" {
				return op
			}
		}
	}
	return ""
}

// extremeOf returns "max" for the condition of "if value > best { best = value }", or
// "min" for the reverse. It may have a guard, and a test for the first value.
func (l mapLoop) extremeOf(condition ast.Expr, best, value string) operation {
	e, ok := ast.Unparen(condition).(*ast.BinaryExpr)
	if !ok {
		return ""
	}
	sides := [2]string{types.ExprString(e.X), types.ExprString(e.Y)}
	isGreater, isLess := e.Op == token.GTR || e.Op == token.GEQ, e.Op == token.LSS || e.Op == token.LEQ
	switch {
	case e.Op == token.LAND:
		return cmp.Or(l.extremeOf(e.X, best, value), l.extremeOf(e.Y, best, value))
	case e.Op == token.LOR && !l.mentions(e.X, l.isOfPass):
		return l.extremeOf(e.Y, best, value)
	case isGreater && sides == [2]string{value, best}, isLess && sides == [2]string{best, value}:
		return "max"
	case isLess && sides == [2]string{value, best}, isGreater && sides == [2]string{best, value}:
		return "min"
	}
	return ""
}

// readsWhileFilling reports whether the loop uses a slice for more than to append to it.
func (l mapLoop) readsWhileFilling(slice ast.Expr) bool {
	for n := range l.within(l.at) {
		e, ok := n.Node().(ast.Expr)
		if !ok || types.ExprString(e) != types.ExprString(slice) || n.ParentEdgeKind() == edge.SelectorExpr_Sel {
			continue
		}
		// Even its length tells how many passes came before.
		if call, ok := n.Parent().Node().(*ast.CallExpr); (ok && l.calleeName(call) == "len" && l.matters(n)) || l.readsOrder(n) {
			return true
		}
	}
	return false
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
