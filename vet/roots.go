package vet

import (
	"go/ast"
	"go/constant"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/laige-go/laige/internal/check/vetrules"
)

// This file finds the code that the engine runs, from which the search starts.

// signature returns the signature of a function's declaration or literal, or nil.
func (c *collector) signature(n ast.Node) *types.Signature {
	if decl, ok := n.(*ast.FuncDecl); ok {
		return c.TypesInfo.Defs[decl.Name].Type().(*types.Signature)
	}
	if literal, ok := n.(*ast.FuncLit); ok {
		return c.TypesInfo.TypeOf(literal).(*types.Signature)
	}
	return nil
}

// takes reports whether a function has a parameter that points to a type of the engine.
func (c *collector) takes(n ast.Node, typeName string) bool {
	s := c.signature(n)
	return s != nil && slices.ContainsFunc(slices.Collect(s.Params().Variables()), func(v *types.Var) bool {
		return v.Type().String() == "*"+vetrules.Engine+"."+typeName
	})
}

func (c *collector) isBot(n ast.Node) bool {
	if !c.takes(n, "Tick") {
		return false
	}
	s := c.signature(n)
	return s.Params().Len() == 1 && s.Results().Len() == 1 && s.Results().At(0).Type().String() == "[]byte"
}

// ownRoots returns the roots of this package. Games hand their code to the engine
// through helpers and tables too, so it also goes by what a function takes and does.
func (c *collector) ownRoots() map[string]role {
	roots := map[string]role{}
	for _, u := range c.own {
		id := c.ids[u.Node()]
		decl, isDecl := u.Node().(*ast.FuncDecl)
		switch {
		case isDecl && (hasDirective(decl.Doc, rootDirective) || (exportedFlag && decl.Name.IsExported())):
			roots[id] = inTick
		case c.takes(u.Node(), "Tick") && !c.isBot(u.Node()) && !c.isReachedOnlyByCalls(u):
			roots[id] = inTick
		case c.takes(u.Node(), "World") && c.graph.Units[id].SetsUp:
			roots[id] = inSetup
		}
	}
	maps.Copy(roots, c.roots)
	return roots
}

// isReachedOnlyByCalls reports whether a function is never used as a value, and so
// is no system itself. It may be a helper of the bot.
func (c *collector) isReachedOnlyByCalls(u cursor) bool {
	decl, ok := u.Node().(*ast.FuncDecl)
	if !ok {
		return false
	}
	uses := c.uses[c.TypesInfo.Defs[decl.Name]]
	return len(uses) > 0 && !slices.ContainsFunc(uses, func(mention cursor) bool {
		_, isCalled := callOf(mention)
		return !isCalled
	})
}

// fieldRoles has the engine's fields that hold a game's code. A bot has no role.
var fieldRoles = map[string]role{"Setup": inSetup, "Run": inTick, "Check": inTick, "AfterRestore": inRestore, "Bot": 0}

// findRoots notes what a unit gives to the engine: code to run, and variables to track.
func (c *collector) findRoots(u cursor) {
	give := func(field, value ast.Expr) {
		if selector, ok := field.(*ast.SelectorExpr); ok {
			field = selector.Sel
		}
		name, ok := field.(*ast.Ident)
		if !ok || !isOfEngine(c.TypesInfo.Uses[name]) {
			return
		}
		r, ok := fieldRoles[name.Name]
		switch id := c.mentioned(ast.Unparen(value)); {
		case ok && r == 0:
			c.bots[id] = true
		case ok && id != "":
			c.roots[id], c.handovers[id] = r, value.Pos()
		}
	}
	for n := range c.within(u) {
		switch node := n.Node().(type) {
		case *ast.KeyValueExpr:
			give(node.Key, node.Value)
			c.nameSystem(n.Parent().Node(), node.Value)
		case *ast.AssignStmt:
			for i := range min(len(node.Lhs), len(node.Rhs)) {
				give(node.Lhs[i], node.Rhs[i])
			}
		case *ast.CallExpr:
			callee := typeutil.Callee(c.TypesInfo, node)
			if isOfEngine(callee) && slices.Contains([]string{"Register", "AddSystem", "SetHooks", "Track", "TrackVia"}, callee.Name()) {
				c.unitAt(u).SetsUp = true
			}
			if isOfEngine(callee) && strings.HasPrefix(callee.Name(), "Track") && len(node.Args) > 2 {
				c.noteTracked(node.Args[2])
			}
		}
	}
}

// nameSystem calls a function literal by the name of the system that it is the code of, if it is.
func (c *collector) nameSystem(holder ast.Node, value ast.Expr) {
	literal, ok := holder.(*ast.CompositeLit)
	if !ok || c.ids[value] == "" || c.TypesInfo.TypeOf(literal).String() != vetrules.Engine+".System" {
		return
	}
	for _, element := range literal.Elts {
		if name := c.TypesInfo.Types[element.(*ast.KeyValueExpr).Value].Value; name != nil && name.Kind() == constant.String {
			c.graph.Units[c.ids[value]].Name = "system " + name.String()
		}
	}
}

func isOfEngine(object types.Object) bool {
	return object != nil && object.Pkg() != nil && object.Pkg().Path() == vetrules.Engine
}
