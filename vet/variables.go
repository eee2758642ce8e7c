package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"
)

// base returns the variable from which a change starts, or nil. The change is
// indirect if it is to something that the variable points to.
func (c *collector) base(ch change) (v *types.Var, indirect bool) {
	indirect = ch.through
	for e := ch.target; e != nil; {
		var parent ast.Expr
		switch part := ast.Unparen(e).(type) {
		case *ast.Ident:
			v, _ = c.TypesInfo.ObjectOf(part).(*types.Var)
			return v, indirect
		case *ast.SelectorExpr:
			if c.TypesInfo.Selections[part] == nil {
				e = part.Sel
				continue
			}
			parent = part.X
		case *ast.IndexExpr:
			parent = part.X
		case *ast.SliceExpr:
			parent = part.X
		case *ast.StarExpr:
			parent = part.X
		case *ast.UnaryExpr:
			// A write through &x is one to x.
			e, indirect = part.X, false
			continue
		}
		indirect = indirect || (parent != nil && isReference(c.TypesInfo.TypeOf(parent)))
		e = parent
	}
	return nil, true
}

// isLeftOut reports whether an expression lies in a field that the game says is no state.
func (c *collector) isLeftOut(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		selector, ok := n.(*ast.SelectorExpr)
		if !ok || c.TypesInfo.Selections[selector] == nil || c.TypesInfo.Selections[selector].Kind() != types.FieldVal {
			continue
		}
		holder := c.TypesInfo.TypeOf(selector.X).Underlying()
		if pointer, ok := holder.(*types.Pointer); ok {
			holder = pointer.Elem().Underlying()
		}
		if s, ok := holder.(*types.Struct); ok && reflect.StructTag(s.Tag(c.TypesInfo.Selections[selector].Index()[0])).Get("laige") == "-" {
			return true
		}
	}
	return false
}

// valuesOf returns all that is assigned to a variable of this package. It is not
// ok if some of that is unknown, as for a parameter.
func (c *collector) valuesOf(v *types.Var) (values []ast.Expr, ok bool) {
	declaration, ok := c.declarations[v]
	if !ok {
		return nil, false
	}
	for _, mention := range append([]cursor{declaration}, c.uses[v]...) {
		kind, index := mention.ParentEdge()
		var from []ast.Expr
		switch kind {
		case edge.AssignStmt_Lhs:
			from = mention.Parent().Node().(*ast.AssignStmt).Rhs
		case edge.ValueSpec_Names:
			from = mention.Parent().Node().(*ast.ValueSpec).Values
		case edge.Field_Names, edge.RangeStmt_Key, edge.RangeStmt_Value:
			return nil, false
		}
		if len(from) > 0 {
			values = append(values, ast.Unparen(from[min(index, len(from)-1)]))
		}
	}
	return values, true
}

// isFresh reports whether all that a variable points to was made for it.
func (c *collector) isFresh(v *types.Var) bool {
	values, ok := c.valuesOf(v)
	return ok && !slices.ContainsFunc(values, func(value ast.Expr) bool {
		if address, ok := value.(*ast.UnaryExpr); ok && address.Op == token.AND {
			value = address.X
		}
		switch value := value.(type) {
		case *ast.CompositeLit:
			return false
		case *ast.SliceExpr:
			return !c.names(value.X, v)
		case *ast.CallExpr:
			callee := typeutil.Callee(c.TypesInfo, value)
			return callee == nil || (!slices.Contains([]string{"new", "make", "append"}, callee.Name()) && !strings.HasPrefix(strings.ToLower(callee.Name()), "new"))
		}
		return true
	})
}

// names reports whether an expression is just the variable v.
func (c *collector) names(e ast.Expr, v *types.Var) bool {
	name, ok := ast.Unparen(e).(*ast.Ident)
	return ok && c.TypesInfo.ObjectOf(name) == v
}

// mentions reports whether a node uses a variable for which wanted is true.
func (c *collector) mentions(n ast.Node, wanted func(*types.Var) bool) bool {
	for part := range ast.Preorder(n) {
		if name, ok := part.(*ast.Ident); ok {
			if v, ok := c.TypesInfo.Uses[name].(*types.Var); ok && !v.IsField() && wanted(v) {
				return true
			}
		}
	}
	return false
}

// pointees returns the variables whose address is assigned to v.
func (c *collector) pointees(v *types.Var) (all []*types.Var) {
	values, _ := c.valuesOf(v)
	for _, value := range values {
		if address, ok := value.(*ast.UnaryExpr); ok && address.Op == token.AND {
			if target, indirect := c.base(change{target: address.X}); target != nil && !indirect {
				all = append(all, target)
			}
		}
	}
	return all
}

// noteTracked notes the variables in the argument of sim.Track, and those that they were made from.
func (c *collector) noteTracked(argument ast.Expr) {
	c.mentions(argument, func(v *types.Var) bool {
		if !c.graph.Tracked[c.idOf(v)] {
			c.graph.Tracked[c.idOf(v)] = true
			values, _ := c.valuesOf(v)
			for _, value := range values {
				c.noteTracked(value)
			}
		}
		return false
	})
}

// noteRead notes the use of a variable from outside a unit.
func (c *collector) noteRead(u, use cursor, v *types.Var) {
	// A value that only goes back into the variable, as a maximum does, is not read.
	if declaredIn(v, u.Node()) || !c.flows(use, map[*types.Var]bool{v: true}) {
		return
	}
	for _, read := range append(c.pointees(v), v) {
		c.unitAt(u).Reads[c.idOf(read)] = true
	}
}

// checkChange reports a write to a variable that outlives the unit.
func (c *collector) checkChange(u, n cursor, ch change) {
	v, indirect := c.base(ch)
	if v == nil {
		return
	}
	written := []*types.Var{v}
	if indirect && (!c.isFresh(v) || c.isStored(v)) {
		// It may well point into the world.
		written = c.pointees(v)
	}
	for _, w := range written {
		if declaredIn(w, u.Node()) {
			continue
		}
		c.unitAt(u).Writes[c.idOf(w)] = true
		if c.isScratch(u, w) || c.accepted[c.lineOf(w.Pos())] {
			continue
		}
		f := finding{Rule: variableRule, Variable: c.idOf(w), Guards: c.guards(u, n)}
		kind := "package"
		if !isPackageVariable(w) {
			kind = "captured"
			_, f.Owner = c.unitAround(c.declarations[w])
		}
		c.add(u, n, f, "the %s variable %s changes during a tick, and no snapshot holds it; give it to sim.Track, or move it into a component or a singleton", kind, w.Name())
	}
}

// isStored reports whether a reference is copied to somewhere else, where it may be tracked.
func (c *collector) isStored(v *types.Var) bool {
	return slices.ContainsFunc(c.uses[v], func(use cursor) bool {
		kind := use.ParentEdgeKind()
		return kind == edge.KeyValueExpr_Value || kind == edge.CompositeLit_Elts || kind == edge.AssignStmt_Rhs
	})
}

// isScratch reports whether the first thing that a unit does with a variable is to reset it.
func (c *collector) isScratch(u cursor, v *types.Var) bool {
	first := slices.IndexFunc(c.uses[v], u.Contains)
	if first < 0 {
		return false
	}
	use := c.uses[v][first]
	statement := use.Parent()
	switch node := statement.Node().(type) {
	case *ast.AssignStmt:
		values := slices.DeleteFunc(slices.Clone(node.Rhs), c.isEmptied)
		if node.Tok != token.ASSIGN || use.ParentEdgeKind() != edge.AssignStmt_Lhs ||
			slices.ContainsFunc(values, func(e ast.Expr) bool { return c.mentions(e, func(w *types.Var) bool { return w == v }) }) {
			return false
		}
	case *ast.CallExpr:
		if name, ok := node.Fun.(*ast.Ident); !ok || name.Name != "clear" {
			return false
		}
		statement = statement.Parent()
	default:
		return false
	}
	return statement.Parent().Parent() == u && c.isUsedOnlyIn(u, v)
}

// isUsedOnlyIn is false for a variable that one system resets, and that an earlier one may read.
func (c *collector) isUsedOnlyIn(u cursor, v *types.Var) bool {
	return !slices.ContainsFunc(c.uses[v], func(use cursor) bool { return use.Node().Pos() < u.Node().Pos() && c.takesTickAround(use) })
}

func (c *collector) takesTickAround(n cursor) bool {
	u, id := c.unitAround(n)
	return id != "" && c.takes(u.Node(), "Tick")
}

// isEmptied reports whether an expression is x[:0], or an append to that.
func (c *collector) isEmptied(e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) > 0 {
		e = call.Args[0]
	}
	slice, ok := e.(*ast.SliceExpr)
	return ok && slice.High != nil && c.TypesInfo.Types[slice.High].Value != nil && c.TypesInfo.Types[slice.High].Value.String() == "0"
}

// guards returns the variables in the conditions around a node.
func (c *collector) guards(u, n cursor) (ids []string) {
	for outer := range n.Enclosing((*ast.IfStmt)(nil)) {
		if u.Contains(outer) {
			c.mentions(outer.Node().(*ast.IfStmt).Cond, func(v *types.Var) bool {
				ids = append(ids, c.idOf(v))
				return false
			})
		}
	}
	return ids
}
