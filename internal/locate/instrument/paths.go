package instrument

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	probes "github.com/laige-go/laige/internal/locate/probe"
	"github.com/laige-go/laige/internal/vetrules"
)

// A path is a variable, or a field, an element or the target of something. This
// file tells paths from other expressions, and describes their memory.

// variable returns the variable that an expression names, if it names one.
func (r *rewriter) variable(e ast.Expr) *types.Var {
	if qualified, ok := e.(*ast.SelectorExpr); ok && r.info.Selections[qualified] == nil {
		e = qualified.Sel
	}
	if name, ok := e.(*ast.Ident); ok && name.Name != "_" {
		if v, ok := r.info.ObjectOf(name).(*types.Var); ok && !v.IsField() {
			return v
		}
	}
	return nil
}

// parent returns what an expression is a field, an element or the target of, or nil.
func (r *rewriter) parent(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.SelectorExpr:
		if s := r.info.Selections[e]; s != nil && s.Kind() == types.FieldVal {
			return ast.Unparen(e.X)
		}
	case *ast.IndexExpr:
		if _, isGeneric := r.info.TypeOf(e.X).(*types.Signature); !isGeneric && !r.info.Types[e].IsType() {
			return ast.Unparen(e.X)
		}
	case *ast.StarExpr:
		if !r.info.Types[e].IsType() {
			return ast.Unparen(e.X)
		}
	}
	return nil
}

// isPath reports whether an expression is a variable or a part of something.
func (r *rewriter) isPath(e ast.Expr) bool {
	e = ast.Unparen(e)
	return r.variable(e) != nil || r.parent(e) != nil
}

// isPure reports whether an expression can be evaluated again without any effect.
func (r *rewriter) isPure(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.CallExpr:
			builtin, ok := typeutil.Callee(r.info, n).(*types.Builtin)
			if !r.info.Types[n.Fun].IsType() && (!ok || builtin.Name() != "len") {
				return false
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return false
			}
		case *ast.BasicLit:
			if strings.Contains(n.Value, "\n") {
				return false
			}
		case *ast.FuncLit, *ast.CompositeLit, *ast.StructType, *ast.InterfaceType:
			return false
		}
	}
	return true
}

// operand describes a path.
func (r *rewriter) operand(path ast.Expr) Operand {
	path = ast.Unparen(path)
	t := r.info.TypeOf(path)
	// A map's element may be asked for with a second result.
	if pair, ok := t.(*types.Tuple); ok {
		t = pair.At(0).Type()
	}
	o := Operand{Text: types.ExprString(path), Seen: r.isPure(path) && isRecordable(t), Key: typeKey(t), Whole: typeKey(t), Names: fieldNames(t, 0), IsLocal: true}
	o.IsPlain = isPlain(t)
	if field, ok := path.(*ast.SelectorExpr); ok && r.parent(path) != nil {
		o.Key = r.objectKey(r.info.Selections[field].Obj().(*types.Var).Origin())
	}
	named := false
	for part := path; part != nil; part = r.parent(part) {
		if field, ok := part.(*ast.SelectorExpr); ok && !named {
			named = true
			o.Names = append(o.Names, field.Sel.Name)
		}
		if field, ok := part.(*ast.SelectorExpr); ok && r.parent(part) != nil && r.info.Selections[field].Indirect() {
			o.IsLocal = false
		}
		if field, ok := part.(*ast.SelectorExpr); ok && r.parent(part) != nil {
			r.noteField(&o, r.info.Selections[field])
		}
		if v := r.variable(part); v != nil {
			o.Variable = r.objectKey(v)
			o.Holder = cmp.Or(o.Holder, o.Variable)
			o.IsOuter = v.Parent() == v.Pkg().Scope() || (r.node != nil && (v.Pos() < r.node.Pos() || v.Pos() >= r.node.End()))
			o.IsHandle = isHandle(v.Type())
			o.IsLocal = o.IsLocal && v.Parent() != v.Pkg().Scope()
			if !named && !o.IsLocal {
				o.Names = append(o.Names, v.Name())
			}
		}
		if parent := r.parent(part); parent != nil {
			container := r.info.TypeOf(parent)
			switch u := container.Underlying().(type) {
			case *types.Struct, *types.Array:
			case *types.Pointer:
				container, o.IsLocal = u.Elem(), false
			default:
				o.IsLocal = false
			}
			o.Within = append(o.Within, typeKey(container))
		}
	}
	o.IsLocal = o.IsLocal && o.Variable != ""
	// What an iterator will yield does not show in its value, so whoever made it must be asked.
	if _, isFunction := t.Underlying().(*types.Signature); (isFunction && o.IsLocal) || typeKey(t) == "*reflect.MapIter" {
		o.Seen = false
	}
	switch {
	case r.variable(path) != nil:
		o.Key = o.Variable
		if _, isSlice := t.Underlying().(*types.Slice); !isSlice {
			o.Whole = o.Variable
		}
	case o.IsLocal:
		o.Key, o.Whole, o.Within = o.Variable+o.Key, o.Variable, []string{o.Variable}
	}
	return o
}

// noteField adds a field on the way to an operand. The innermost comes first.
func (r *rewriter) noteField(o *Operand, s *types.Selection) {
	field := s.Obj().(*types.Var).Origin()
	o.Holder = cmp.Or(o.Holder, r.objectKey(field))
	o.IsEngines = o.IsEngines || isOfEngine(field.Pkg())
	// An embedded struct may be the one that has the field.
	var fields []string
	owner := s.Recv()
	for _, index := range s.Index() {
		if pointer, ok := owner.Underlying().(*types.Pointer); ok {
			owner = pointer.Elem()
		}
		members, ok := owner.Underlying().(*types.Struct)
		if !ok {
			break
		}
		if named, ok := types.Unalias(owner).(*types.Named); ok {
			fields = append(fields, named.Obj().Name()+"."+members.Field(index).Name())
		}
		owner = members.Field(index).Type()
	}
	o.Fields = append(fields, o.Fields...)
}

// isPlain reports whether a value is made of numbers and strings alone.
func isPlain(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() != types.UnsafePointer
	case *types.Array:
		return isPlain(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			if !isPlain(field.Type()) {
				return false
			}
		}
		return true
	}
	return false
}

// isHandle reports whether a variable of a type holds no data of its own.
func isHandle(t types.Type) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok && isOfEngine(named.Obj().Pkg()) && named.Obj().Pkg().Path() == vetrules.Engine {
		return true
	}
	return isPointer(t)
}

// objectKey is the same in every build that has the file.
func (r *rewriter) objectKey(v *types.Var) string {
	return fmt.Sprint(v.Pkg().Path(), ".", v.Name(), ":", r.fset.PositionFor(v.Pos(), false).Line)
}

func typeKey(t types.Type) string { return types.TypeString(t, nil) }

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

// fieldNames returns the name of a type, and those of the fields that a value of it holds.
func fieldNames(t types.Type, depth int) (names []string) {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		names = append(names, named.Obj().Name())
	}
	if s, ok := t.Underlying().(*types.Struct); ok && depth < 3 {
		for field := range s.Fields() {
			names = append(append(names, field.Name()), fieldNames(field.Type(), depth+1)...)
		}
	}
	return names
}

// isRecordable reports whether a value is small enough to copy, and has something to compare.
func isRecordable(t types.Type) bool {
	leaves := countLeaves(t)
	return 0 < leaves && leaves <= probes.MaxLeaves
}

func countLeaves(t types.Type) int64 {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return min(t.Len(), 1<<20) * min(countLeaves(t.Elem()), 1<<20)
	case *types.Struct:
		var sum int64
		for field := range t.Fields() {
			sum += countLeaves(field.Type())
		}
		return sum
	}
	return 1
}
