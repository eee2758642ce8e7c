package instrument

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/laige-go/laige/internal/check/vetrules"
)

// value probes an expression whose value is used.
func (r *rewriter) value(e ast.Expr) { r.read(e, false) }

// whole is value for a slice or an array all of whose elements are used.
func (r *rewriter) whole(e ast.Expr) {
	call, isCall := ast.Unparen(e).(*ast.CallExpr)
	if !isSlice(r.typeOf(e)) || r.isShared(e) || (isCall && r.library(call) != nil) {
		r.read(e, true)
		return
	}
	m := r.site(Load, e)
	m.isWhole, m.Memory = true, r.memoryBehind(e)
	r.observe(m, e, func() { r.value(e) })
}

func (r *rewriter) read(e ast.Expr, isWhole bool) {
	if t := r.Info.Types[e]; e == nil || t.Value != nil || t.IsType() {
		return
	}
	if r.isShared(e) {
		r.load(e, isWhole)
		return
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		r.read(e.X, isWhole)
	case *ast.FuncLit:
		r.function(e, e.Body)
	case *ast.CompositeLit:
		r.elements(e)
	case *ast.SelectorExpr:
		r.receiver(e)
	case *ast.IndexExpr:
		r.index(e, isWhole)
	case *ast.SliceExpr:
		if _, isArray := r.typeOf(e.X).Underlying().(*types.Array); isArray {
			r.address(e.X)
		} else {
			r.value(e.X)
		}
		r.values(e.Low, e.High, e.Max)
	case *ast.TypeAssertExpr:
		r.value(e.X)
	case *ast.StarExpr:
		r.value(e.X)
	case *ast.BinaryExpr:
		r.values(e.X, e.Y)
	case *ast.UnaryExpr:
		r.unary(e)
	case *ast.CallExpr:
		r.call(e)
	}
}

func (r *rewriter) values(list ...ast.Expr) {
	for _, e := range list {
		r.value(e)
	}
}

// load probes a read of shared memory.
func (r *rewriter) load(e ast.Expr, isWhole bool) {
	if r.isOfEngine(e) {
		r.address(e)
		return
	}
	m := r.site(Load, e)
	m.isWhole, m.Memory = isWhole, r.memoryOf(e, false)
	if v := r.root(e); v != nil && isOfPackage(v) {
		m.Variable, m.Hazard = r.key(v), vetrules.Of(v)
	}
	if field := r.field(e); field != nil {
		m.Field = field.Name()
	}
	if !r.isTraced {
		r.address(e)
		return
	}
	r.wrap(e, fmt.Sprintf("(*%s.Load(%s, %v, &", probeName, frameName, m), "))", func() { r.address(e) })
}

// address probes the loads that lead to some memory, and none of that memory itself.
func (r *rewriter) address(e ast.Expr) {
	within := func(outer ast.Expr) {
		switch t := r.typeOf(outer).Underlying(); {
		case isSlice(t) && r.isShared(outer) && r.isTraced:
			r.wrap(outer, fmt.Sprintf("(*%s.Base(%s, &", probeName, frameName), "))", func() { r.address(outer) })
		case isSlice(t) && r.isShared(outer):
			r.address(outer)
		case isPointer(t) || isSlice(t) || !r.Info.Types[outer].Addressable():
			r.value(outer)
		default:
			r.address(outer)
		}
	}
	switch e := e.(type) {
	case *ast.Ident:
	case *ast.ParenExpr:
		r.address(e.X)
	case *ast.SelectorExpr:
		if r.Info.Selections[e] != nil {
			within(e.X)
		}
	case *ast.IndexExpr:
		within(e.X)
		r.value(e.Index)
	case *ast.StarExpr:
		r.value(e.X)
	default:
		r.value(e)
	}
}

// receiver probes what a field or a method is selected from.
func (r *rewriter) receiver(e *ast.SelectorExpr) {
	switch s := r.Info.Selections[e]; {
	case s == nil || s.Kind() == types.MethodExpr:
	case r.takesAddress(e) || (s.Kind() == types.FieldVal && r.Info.Types[e].Addressable()):
		r.address(e)
	default:
		r.value(e.X)
	}
}

// takesAddress reports whether a method is called on the address of what it is selected from, or of a part of that.
func (r *rewriter) takesAddress(e *ast.SelectorExpr) bool {
	method, ok := r.Info.Selections[e].Obj().(*types.Func)
	return ok && method.Signature().Recv() != nil && isPointer(method.Signature().Recv().Type()) && !isPointer(r.typeOf(e.X)) && r.Info.Types[e.X].Addressable()
}

func (r *rewriter) index(e *ast.IndexExpr, isWhole bool) {
	if !isPlainMap(r.typeOf(e.X)) {
		if _, isGeneric := r.typeOf(e.X).(*types.Signature); !isGeneric {
			r.address(e)
		}
		return
	}
	m, method := r.site(Load, e), "Get"
	m.isWhole, m.Memory = isWhole, r.memoryBehind(e.X)
	if v := r.root(e.X); v != nil && isOfPackage(v) {
		m.Variable = r.key(v)
	}
	if _, hasTwoResults := r.typeOf(e).(*types.Tuple); hasTwoResults {
		method = "Lookup"
	}
	if !r.isTraced {
		r.values(e.X, e.Index)
		return
	}
	r.insert(e.Pos(), fmt.Sprintf("%s.Map(%s, %v, ", probeName, frameName, m))
	r.value(e.X)
	r.replace(e.Lbrack, e.Lbrack+1, ")."+method+"(")
	r.value(e.Index)
	r.replace(e.Rbrack, e.Rbrack+1, ")")
}

func (r *rewriter) elements(literal *ast.CompositeLit) {
	for _, e := range literal.Elts {
		if pair, ok := e.(*ast.KeyValueExpr); ok {
			if isMap(r.typeOf(literal)) {
				r.value(pair.Key)
			}
			e = pair.Value
		}
		r.value(e)
	}
}

func (r *rewriter) unary(e *ast.UnaryExpr) {
	literal, isLiteral := ast.Unparen(e.X).(*ast.CompositeLit)
	_, hasTwoResults := r.typeOf(e).(*types.Tuple)
	switch {
	case e.Op == token.ARROW && !hasTwoResults && r.isValid(e):
		m := r.site(Result, e)
		m.isWhole = true
		r.observe(m, e, func() { r.value(e.X) })
	case e.Op != token.AND:
		r.value(e.X)
	case isLiteral:
		r.literal(e, literal)
	default:
		r.address(e.X)
	}
}

// literal probes the making of an object.
func (r *rewriter) literal(e ast.Expr, literal *ast.CompositeLit) {
	m := r.site(Literal, e)
	m.Memory, m.Fields = r.memoryBehind(e), map[string]int{}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			m.Fields[types.ExprString(pair.Key)] = r.line(pair.Pos())
		}
	}
	if r.IsForPlay || !r.seesStore(m) || !r.isValid(e) {
		r.elements(literal)
		return
	}
	r.wrap(e, fmt.Sprintf("%s.New(%s, %v, ", probeName, r.frame(), m), ")", func() { r.elements(literal) })
}
