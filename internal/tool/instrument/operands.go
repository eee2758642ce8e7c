package instrument

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/laige-go/laige/internal/hazard"
	probes "github.com/laige-go/laige/internal/tool/probe"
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
			return false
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
	d.addRead(o, path)
}

func (d *draft) addRead(o Operand, path ast.Expr) {
	o.Selectors = d.readSelectors(path)
	o.Passed = d.passed
	for n := range ast.Preorder(path) {
		switch n := n.(type) {
		case *ast.Ident:
			object := d.info.ObjectOf(n)
			d.Varies = d.Varies || varies(hazard.Of(object))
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

func varies(kind hazard.Kind) bool {
	return kind != 0 && kind != hazard.Math && kind != hazard.UnstableSort
}

func (d *draft) readCall(call *ast.CallExpr) {
	if d.info.Types[call.Fun].IsType() {
		d.readAll(call.Args...)
		return
	}
	outer, probed := d.passed, false
	defer func() { d.passed = outer }()
	switch callee := typeutil.Callee(d.info, call).(type) {
	case *types.Builtin:
		d.readAll(call.Args...)
		if slices.Contains([]string{"copy", "delete", "clear"}, callee.Name()) {
			d.writeElements(call.Args[0])
		}
		return
	case *types.Func:
		d.Varies = d.Varies || varies(hazard.Of(callee))
		d.Draws = d.Draws || hazard.Draws(callee)
		d.ChangesWorld = d.ChangesWorld || hazard.ChangesWorld(callee)
		probed = typeutil.StaticCallee(d.info, call) != nil && callee.Pkg() != nil && d.Probed(callee.Pkg().Path()) && !d.SpareSmall
		d.passed = outer || probed
		d.CallsUnprobed = d.CallsUnprobed || !probed
		d.readReceiver(call, callee)
		if callee.Pkg() != nil && (callee.Pkg().Path() == "sort" || callee.Pkg().Path() == "slices" && strings.HasPrefix(callee.Name(), "Sort")) && len(call.Args) > 0 {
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
		if v := r.variable(part); v != nil {
			o.Variable = r.objectKey(v)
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
	case *types.Signature:
		return 0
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
