package vet

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// checkProduct reports a product that some targets calculate differently.
func (c *collector) checkProduct(u, n cursor, product *ast.BinaryExpr) {
	t := c.TypesInfo.Types[product]
	switch {
	case t.Value != nil:
	case t.Type == types.Typ[types.Int] && c.narrowsToInt(product.X) && c.narrowsToInt(product.Y) && c.matters(n):
		c.add(u, n, finding{Rule: overflowRule}, "this product overflows on targets whose int has 32 bits; calculate it in int64")
	case !mayBeFloat(t.Type) || c.isPowerOfTwo(product.X) || c.isPowerOfTwo(product.Y) || !c.matters(n):
	case c.isAdded(n, true):
		c.add(u, n, finding{Rule: fuseRule}, "some targets fuse this product with the sum and round once; write %s(x*y), or use sim/f32 or sim/fpx", conversionTo(t.Type))
	case c.isReturnedInStruct(n):
		c.add(u, n, finding{Rule: fuseRule}, "once this is inlined, some targets fuse the product with a caller's sum; write %s(x*y), or use sim/f32 or sim/fpx", conversionTo(t.Type))
	}
}

// narrowsToInt reports whether an expression converts an integer of 32 bits or more to int.
func (c *collector) narrowsToInt(e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok || !c.TypesInfo.Types[call.Fun].IsType() {
		return false
	}
	from, ok := c.TypesInfo.TypeOf(call.Args[0]).Underlying().(*types.Basic)
	return ok && slices.Contains([]types.BasicKind{types.Int32, types.Uint32, types.Int64, types.Uint64}, from.Kind())
}

// isPowerOfTwo is true for a constant by which a product is exact, fused or not.
func (c *collector) isPowerOfTwo(e ast.Expr) bool {
	value := c.TypesInfo.Types[e].Value
	if value == nil {
		return false
	}
	f, _ := constant.Float64Val(constant.ToFloat(value))
	fraction, _ := math.Frexp(math.Abs(f))
	return fraction == 0.5 || f == 0
}

// isAdded reports whether a value goes into a sum with no conversion on the way.
// An assignment to a local variable does not round it either.
func (c *collector) isAdded(n cursor, throughVariables bool) bool {
	for n.ParentEdgeKind() == edge.ParenExpr_X || n.ParentEdgeKind() == edge.UnaryExpr_X {
		n = n.Parent()
	}
	switch parent := n.Parent().Node().(type) {
	case *ast.BinaryExpr:
		return parent.Op == token.ADD || parent.Op == token.SUB
	case *ast.AssignStmt:
		if parent.Tok == token.ADD_ASSIGN || parent.Tok == token.SUB_ASSIGN {
			return true
		}
		name, ok := parent.Lhs[n.ParentEdgeIndex()].(*ast.Ident)
		return ok && throughVariables && slices.ContainsFunc(c.uses[c.TypesInfo.ObjectOf(name)], func(use cursor) bool {
			return use.Node().Pos() > parent.End() && n.Parent().Parent().Contains(use) && c.isAdded(use, false)
		})
	}
	return false
}

// isReturnedInStruct is true for the products of a function such as Vec.Scale.
func (c *collector) isReturnedInStruct(n cursor) bool {
	if n.ParentEdgeKind() == edge.KeyValueExpr_Value {
		n = n.Parent()
	}
	holder := n.Parent()
	e, ok := holder.Node().(ast.Expr)
	if !ok || holder.ParentEdgeKind() != edge.ReturnStmt_Results {
		return false
	}
	_, isStruct := c.TypesInfo.TypeOf(e).Underlying().(*types.Struct)
	body, ok := holder.Parent().Parent().Node().(*ast.BlockStmt)
	return isStruct && ok && len(body.List) == 1
}

// conversionTo returns the name of the conversion that rounds a product.
func conversionTo(t types.Type) string {
	if parameter, ok := types.Unalias(t).(*types.TypeParam); ok {
		return parameter.Obj().Name()
	}
	return t.Underlying().String()
}
