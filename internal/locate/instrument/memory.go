package instrument

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/check/vetrules"
)

// This file says what memory an expression stands for.

// typeOf returns the invalid type for what the checker could not type, such as a name of C.
func (r *rewriter) typeOf(e ast.Expr) types.Type {
	if t := r.Info.TypeOf(e); t != nil {
		return t
	}
	return types.Typ[types.Invalid]
}

func (r *rewriter) isValid(e ast.Expr) bool {
	return r.typeOf(e).Underlying() != types.Typ[types.Invalid]
}

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

func isPointer(t types.Type) bool { return is[*types.Pointer](t) }
func isSlice(t types.Type) bool   { return is[*types.Slice](t) }
func isBasic(t types.Type) bool   { return is[*types.Basic](t) }

// isPlainMap is false for a type parameter, and isMap is true for one that only maps satisfy.
func isPlainMap(t types.Type) bool { return is[*types.Map](t) }

func isMap(t types.Type) bool {
	if parameter, ok := types.Unalias(t).(*types.TypeParam); ok {
		return strings.Contains(parameter.Constraint().Underlying().String(), "map[")
	}
	return isPlainMap(t)
}

func isEngine(path string) bool { return strings.HasPrefix(path+"/", vetrules.Engine+"/") }

func isOfPackage(v *types.Var) bool { return v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }

// isWrappable reports whether an expression is a number, a string or a truth, and has the same type within a call.
func (r *rewriter) isWrappable(e ast.Expr) bool {
	t, ok := r.typeOf(e).Underlying().(*types.Basic)
	if !ok || !r.isValid(e) || r.Info.Types[e].Value != nil || t.Kind() == types.UnsafePointer || t.Kind() == types.UntypedNil {
		return false
	}
	if t.Info()&types.IsBoolean != 0 {
		return r.typeOf(e) == t
	}
	// A constant that is shifted takes its type from where the result goes.
	for n := range ast.Preorder(e) {
		if shift, ok := n.(*ast.BinaryExpr); ok && (shift.Op == token.SHL || shift.Op == token.SHR) && r.Info.Types[shift.X].Value != nil {
			return false
		}
	}
	return true
}

// hasCall reports whether evaluating an expression may run code, or receive.
func (r *rewriter) hasCall(e ast.Expr) (found bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			found = found || (!r.Info.Types[n.Fun].IsType() && !r.Info.Types[n.Fun].IsBuiltin())
		case *ast.UnaryExpr:
			found = found || n.Op == token.ARROW
		}
		return !found
	})
	return found
}

// variable returns the variable that an expression names, if it names one.
func (r *rewriter) variable(e ast.Expr) *types.Var {
	if qualified, ok := e.(*ast.SelectorExpr); ok && r.Info.Selections[qualified] == nil {
		e = qualified.Sel
	}
	if name, ok := e.(*ast.Ident); ok && name.Name != "_" {
		if v, ok := r.Info.Uses[name].(*types.Var); ok && !v.IsField() {
			return v
		}
	}
	return nil
}

// field returns the field that an expression selects, if it does.
func (r *rewriter) field(e ast.Expr) *types.Var {
	if e, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && r.Info.Selections[e] != nil {
		if v, ok := r.Info.Selections[e].Obj().(*types.Var); ok {
			return v.Origin()
		}
	}
	return nil
}

// parent returns what an expression is a field, an element or the target of, or nil.
func (r *rewriter) parent(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		if r.field(e) != nil {
			return ast.Unparen(e.X)
		}
	case *ast.IndexExpr:
		return ast.Unparen(e.X)
	case *ast.SliceExpr:
		return ast.Unparen(e.X)
	case *ast.StarExpr:
		return ast.Unparen(e.X)
	}
	return nil
}

// root returns the variable that an expression starts from, or nil.
func (r *rewriter) root(e ast.Expr) *types.Var {
	for e = ast.Unparen(e); r.parent(e) != nil; {
		e = r.parent(e)
	}
	return r.variable(e)
}

// isShared reports whether an expression is memory that outlives the function's call, or that others can reach.
func (r *rewriter) isShared(e ast.Expr) bool {
	e = ast.Unparen(e)
	if v := r.variable(e); v != nil {
		return r.isValid(e) && (isOfPackage(v) || v.Pos() < r.node.Pos() || v.Pos() >= r.node.End())
	}
	outer := r.parent(e)
	if outer == nil || !r.Info.Types[e].Addressable() || !r.isValid(e) {
		return false
	}
	if field, ok := e.(*ast.SelectorExpr); ok && r.Info.Selections[field].Indirect() {
		return true
	}
	t := r.typeOf(outer)
	return (!is[*types.Struct](t) && !is[*types.Array](t)) || r.isShared(outer)
}

// isOfEngine reports whether a load is of the engine's own memory, or of one of its handles.
func (r *rewriter) isOfEngine(e ast.Expr) bool {
	if field := r.field(e); field != nil && field.Pkg() != nil && field.Pkg().Path() == vetrules.Engine {
		return true
	}
	t := r.typeOf(e)
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == vetrules.Engine && named.Obj().Name() != "Entity"
}

// key is the same in every build that has the file.
func (r *rewriter) key(v *types.Var) string {
	if v.Pkg() == nil {
		return v.Name()
	}
	return fmt.Sprint(v.Pkg().Path(), ".", v.Name(), ":", r.Files.PositionFor(v.Pos(), false).Line)
}

// holder returns the key of the innermost field or variable on the way to an expression, or "".
func (r *rewriter) holder(e ast.Expr) string {
	for e = ast.Unparen(e); e != nil; e = r.parent(e) {
		if v := cmp.Or(r.field(e), r.variable(e)); v != nil {
			return r.key(v)
		}
	}
	return ""
}

// memoryOf returns the words of [Site.Memory] for a load or a store of an expression.
func (r *rewriter) memoryOf(e ast.Expr, isStore bool) []string {
	t := r.typeOf(e)
	words := r.appendFields([]string{r.holder(e)}, t, 0)
	// A pointer may lead to any field or element of its type.
	_, isPointed := ast.Unparen(e).(*ast.StarExpr)
	if isStore == isPointed {
		words = append(words, "stored by a pointer: "+t.String())
	}
	if isStore != isPointed {
		words = append(words, "loaded by a pointer: "+t.String())
	}
	if isPointed {
		words = append(words, "*"+t.String())
	}
	if _, isElement := ast.Unparen(e).(*ast.IndexExpr); isElement {
		words = append(words, "element: "+t.String())
	}
	if !isStore && isSlice(t) {
		words = append(words, r.memoryBehind(e)...)
	}
	// An element moves with the slice or the map that has it.
	for outer := r.parent(e); !isStore && outer != nil && !isPointer(r.typeOf(outer)); outer = r.parent(outer) {
		words = append(words, r.holder(outer))
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// memoryBehind is memoryOf for what a pointer, a slice or a map leads to.
func (r *rewriter) memoryBehind(e ast.Expr) (words []string) {
	if address, ok := ast.Unparen(e).(*ast.UnaryExpr); ok && address.Op == token.AND {
		e = address.X
		words = r.appendFields(words, r.typeOf(e), 0)
	}
	if holder := r.holder(e); holder != "" {
		words = append(words, holder)
	}
	switch t := r.typeOf(e).Underlying().(type) {
	case *types.Map:
		return append(words, t.String())
	case *types.Slice:
		return r.appendFields(append(words, "element: "+t.Elem().String()), t.Elem(), 0)
	case *types.Pointer:
		return r.appendFields(append(words, t.String()), t.Elem(), 0)
	}
	return words
}

// appendFields appends the keys of the fields that a value of a type holds.
func (r *rewriter) appendFields(words []string, t types.Type, depth int) []string {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return r.appendFields(append(words, "element: "+t.Elem().String()), t.Elem(), depth)
	case *types.Struct:
		for field := range t.Fields() {
			if words = append(words, r.key(field.Origin())); depth < 2 {
				words = r.appendFields(words, field.Type(), depth+1)
			}
		}
	}
	return words
}
