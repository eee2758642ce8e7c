package instrument

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/vetrules"
)

// A draft is a site whose operands are being worked out.
type draft struct {
	*Site
	*rewriter

	// declaring is the statement that the probe comes before, if it does. What that
	// declares is not in scope yet.
	declaring ast.Node

	// These describe the expression in hand. It is guarded if it may not be
	// evaluated at all, and passed if it is an argument of a function with probes.
	guarded, passed bool

	// outerCall is the function of which the expression is an argument, or nil.
	outerCall *types.Func

	hasCalls bool
}

// register enters the site in the table, and returns its number.
func (d *draft) register() int {
	number, site := d.table.add(d.Site)
	if d.IsHead() {
		d.loops[len(d.loops)-1] = site
	}
	d.Site = site
	return number
}

// describe notes what a simple statement reads and writes.
func (d *draft) describe(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.AssignStmt:
		d.readAll(s.Rhs...)
		for _, target := range s.Lhs {
			if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
				d.read(target)
			}
			d.write(target)
		}
	case *ast.IncDecStmt:
		d.read(s.X)
		d.write(s.X)
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			if v, ok := spec.(*ast.ValueSpec); ok && s.Decl.(*ast.GenDecl).Tok == token.VAR && len(v.Values) > 0 {
				d.readAll(v.Values...)
				for _, name := range v.Names {
					d.write(name)
				}
			}
		}
	case *ast.ExprStmt:
		d.read(s.X)
	case *ast.SendStmt:
		d.readAll(s.Chan, s.Value)
		d.hand(&ast.CallExpr{Args: []ast.Expr{s.Chan}})
		d.CallsUnprobed = true
	case *ast.GoStmt:
		d.read(s.Call)
	case *ast.DeferStmt:
		d.read(s.Call)
	}
}

func (d *draft) write(target ast.Expr) {
	if name, ok := ast.Unparen(target).(*ast.Ident); ok && d.variable(name) == nil {
		return
	}
	o := d.operand(target)
	o.Selectors = d.readSelectors(target)
	d.Writes = append(d.Writes, o)
}

func (d *draft) readAll(list ...ast.Expr) {
	for _, e := range list {
		d.read(e)
	}
}

// read notes the operands of an expression.
func (d *draft) read(e ast.Expr) {
	ast.Inspect(e, func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		if !ok {
			return false
		}
		if t, ok := d.info.Types[e]; ok && (t.Value != nil || t.IsType()) {
			return false
		}
		switch e := e.(type) {
		case *ast.FuncLit:
			d.Mentions = append(d.Mentions, d.literals[e])
			return false
		case *ast.KeyValueExpr:
			if name, ok := e.Key.(*ast.Ident); ok {
				if field, ok := d.info.Uses[name].(*types.Var); ok && field.IsField() {
					d.Inits = append(d.Inits, d.objectKey(field.Origin()))
				}
			}
		case *ast.Ident:
			if f, ok := d.info.Uses[e].(*types.Func); ok {
				d.Mentions = append(d.Mentions, calleeName(f))
			}
		case *ast.SelectorExpr:
			if f, ok := d.info.Uses[e.Sel].(*types.Func); ok {
				d.Mentions = append(d.Mentions, calleeName(f))
			}
		case *ast.CallExpr:
			d.readCall(e)
			return false
		case *ast.BinaryExpr:
			d.read(e.X)
			outer := d.guarded
			d.guarded = outer || e.Op == token.LAND || e.Op == token.LOR
			d.read(e.Y)
			d.guarded = outer
			return false
		case *ast.UnaryExpr:
			d.Varies = d.Varies || e.Op == token.ARROW
			if e.Op == token.AND && d.isPath(e.X) {
				d.readAddress(e.X)
				return false
			}
		}
		if d.isPath(e) {
			d.addRead(d.operand(e), e)
			return false
		}
		return true
	})
}

func (d *draft) readAddress(path ast.Expr) {
	o := d.operand(path)
	o.Text, o.Seen = "&"+o.Text, d.isPure(path)
	o.IsPlain = false
	d.addRead(o, path)
}

func (d *draft) addRead(o Operand, path ast.Expr) {
	o.Selectors = d.readSelectors(path)
	o.Passed = d.passed
	for n := range ast.Preorder(path) {
		switch n := n.(type) {
		case *ast.Ident:
			object := d.info.ObjectOf(n)
			d.Varies = d.Varies || varies(vetrules.Of(object))
			if d.declaring != nil && object != nil && d.declaring.Pos() <= object.Pos() && object.Pos() < d.declaring.End() {
				o.Seen = false
			}
		case *ast.IndexExpr:
			// To read a map that the program would not have read can be fatal.
			if _, isMap := d.info.TypeOf(n.X).Underlying().(*types.Map); isMap && (d.guarded || d.hasCalls) {
				o.Seen = false
			}
		}
	}
	if i := d.indexOf(o.Text); i >= 0 {
		d.Reads[i].Passed = d.Reads[i].Passed && o.Passed
	} else {
		d.Reads = append(d.Reads, o)
	}
}

func (d *draft) indexOf(text string) int {
	return slices.IndexFunc(d.Reads, func(o Operand) bool { return o.Text == text })
}

// readSelectors reads the pointers and indexes that lead to a path, and returns
// their indexes among the reads.
func (d *draft) readSelectors(path ast.Expr) (selectors []int) {
	read := func(e ast.Expr) {
		d.read(e)
		for n := range ast.Preorder(e) {
			if part, ok := n.(ast.Expr); ok && d.indexOf(types.ExprString(part)) >= 0 {
				selectors = append(selectors, d.indexOf(types.ExprString(part)))
			}
		}
	}
	for path = ast.Unparen(path); d.parent(path) != nil; {
		if index, ok := path.(*ast.IndexExpr); ok {
			read(index.Index)
		}
		path = d.parent(path)
		if isPointer(d.info.TypeOf(path)) || !d.isPath(path) {
			read(path)
			break
		}
	}
	return selectors
}

func varies(kind vetrules.Kind) bool {
	return kind != 0 && kind != vetrules.Math && kind != vetrules.UnstableSort
}

// noteHazard takes that of a call, whose result may go straight to another.
func (d *draft) noteHazard(kind vetrules.Kind, outerCall *types.Func) {
	switch {
	case kind != vetrules.MapOrder || outerCall == nil || !vetrules.IsOrderless(outerCall):
		d.Varies = d.Varies || varies(kind)
	case sorts(outerCall) && outerCall.Name() != "Sorted":
		// The map's order still decides between elements that compare equal.
		d.Varies, d.IsSorted = true, true
	}
}

func (d *draft) readCall(call *ast.CallExpr) {
	d.Varies = d.Varies || d.givesAddress(call)
	if d.info.Types[call.Fun].IsType() {
		d.readAll(call.Args...)
		return
	}
	outer, outerCall, probed := d.passed, d.outerCall, false
	defer func() { d.passed, d.outerCall = outer, outerCall }()
	d.outerCall = nil
	switch callee := typeutil.Callee(d.info, call).(type) {
	case *types.Builtin:
		d.readAll(call.Args...)
		if slices.Contains([]string{"copy", "delete", "clear"}, callee.Name()) {
			d.writeElements(call.Args[0])
		}
		return
	case *types.Func:
		d.noteHazard(vetrules.Of(callee), outerCall)
		d.outerCall = callee
		d.Calls = append(d.Calls, calleeName(callee))
		d.ReadsOutside = d.ReadsOutside || readsOutside(callee)
		d.CallsDependency = d.CallsDependency || (isDependency(callee.Pkg()) && !d.Probed(callee.Pkg().Path()) && platform.MediaLibrary(callee.Pkg().Path()) == "")
		d.Draws = d.Draws || vetrules.Draws(callee)
		d.ChangesWorld = d.ChangesWorld || vetrules.ChangesWorld(callee)
		probed = typeutil.StaticCallee(d.info, call) != nil && callee.Pkg() != nil && d.Probed(callee.Pkg().Path()) && !d.SpareSmall
		d.passed = outer || probed
		d.CallsUnprobed = d.CallsUnprobed || !probed
		d.readReceiver(call, callee)
		if sorts(callee) && len(call.Args) > 0 {
			d.writeElements(call.Args[0])
		}
	default:
		d.CallsUnprobed = true
		d.read(call.Fun)
	}
	d.readAll(call.Args...)
	d.hasCalls = true
	if !probed {
		d.hand(call)
	}
}

func sorts(f *types.Func) bool {
	return f.Pkg() != nil && (f.Pkg().Path() == "sort" || (f.Pkg().Path() == "slices" && strings.HasPrefix(f.Name(), "Sort")))
}

// hand marks the arguments and the receiver of a call.
func (d *draft) hand(call *ast.CallExpr) {
	arguments := call.Args
	if method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		arguments = append(slices.Clip(arguments), method.X)
	}
	for _, argument := range arguments {
		text := types.ExprString(argument)
		if i := max(d.indexOf(text), d.indexOf("&"+text)); i >= 0 {
			d.Reads[i].Handed = true
		}
	}
}

func (d *draft) readReceiver(call *ast.CallExpr, callee *types.Func) {
	method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !ok || callee.Signature().Recv() == nil {
		return
	}
	if isPointer(callee.Signature().Recv().Type()) && d.info.Types[method.X].Addressable() && !isPointer(d.info.TypeOf(method.X)) && d.isPath(method.X) {
		d.readAddress(method.X)
	} else {
		d.read(method.X)
	}
}

// writeElements notes a write to what a slice or a map holds.
func (d *draft) writeElements(container ast.Expr) {
	t, ok := d.info.TypeOf(container).Underlying().(interface{ Elem() types.Type })
	if ok && d.isPath(container) {
		o := d.operand(container)
		o.Key, o.Within, o.Seen, o.IsLocal = typeKey(t.Elem()), append(o.Within, o.Whole), false, false
		d.Writes = append(d.Writes, o)
	}
}
