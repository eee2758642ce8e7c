package instrument

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/laige-go/laige/internal/vetrules"
)

// This file notes what a search needs to know of a program without running it: its
// functions, who calls them, and its variables.

func functionName(info *types.Info, decl *ast.FuncDecl) string {
	if f, ok := info.Defs[decl.Name].(*types.Func); ok {
		return f.FullName()
	}
	return decl.Name.Name
}

// literalNames calls each function literal by its declaration and its number in that, as in main.setup$2.
func literalNames(pkg *packages.Package, file *ast.File) map[*ast.FuncLit]string {
	names := map[*ast.FuncLit]string{}
	for _, decl := range file.Decls {
		holder, count := "", 0
		for n := range ast.Preorder(decl) {
			switch n := n.(type) {
			case *ast.FuncDecl:
				holder = functionName(pkg.TypesInfo, n)
			case *ast.ValueSpec:
				if _, isFunction := decl.(*ast.FuncDecl); !isFunction {
					holder, count = pkg.PkgPath+"."+n.Names[0].Name, 0
				}
			case *ast.FuncLit:
				count++
				names[n] = fmt.Sprint(holder, "$", count)
			}
		}
	}
	return names
}

// calleeName returns the name of a function as [Site.Calls] has it.
func calleeName(f *types.Func) string {
	if receiver := f.Signature().Recv(); receiver != nil && types.IsInterface(receiver.Type()) {
		return "." + f.Name()
	}
	return f.Origin().FullName()
}

func (r *rewriter) roleOf(signature *ast.FuncType) Role {
	if signature.Params.NumFields() != 1 {
		return 0
	}
	result := ""
	if signature.Results.NumFields() == 1 {
		result = typeKey(r.info.TypeOf(signature.Results.List[0].Type))
	}
	switch parameter := typeKey(r.info.TypeOf(signature.Params.List[0].Type)); {
	case parameter == "*"+vetrules.Engine+".Tick" && result == "[]byte":
		return Bot
	case parameter == "*"+vetrules.Engine+".Tick":
		return System
	case parameter == "*"+vetrules.Engine+".World" && result == "error":
		return Setup
	}
	return 0
}

func (r *rewriter) mayLoad(signature *ast.FuncType) bool {
	isOnly := func(list *ast.FieldList, key string) bool {
		return list.NumFields() == 1 && typeKey(r.info.TypeOf(list.List[0].Type)) == key
	}
	return isOnly(signature.Params, "[]byte") && isOnly(signature.Results, "error")
}

// declare notes the package variables of a declaration.
func (r *rewriter) declare(spec *ast.ValueSpec) {
	for _, name := range spec.Names {
		v, ok := r.info.Defs[name].(*types.Var)
		if !ok || v.Parent() != v.Pkg().Scope() {
			continue
		}
		d := r.newSite(Statement, name.Pos())
		d.Function, d.Loops, d.Guards = nil, nil, nil
		d.readAll(spec.Values...)
		r.table.Variables[r.objectKey(v)] = Variable{d.Site, d.hasCalls || len(d.Reads) > 0}
	}
}

// noteTracked notes the variables in the value of a call of sim.Track.
func (r *rewriter) noteTracked(call *ast.CallExpr) {
	callee := typeutil.Callee(r.info, call)
	if callee == nil || callee.Pkg() == nil || callee.Pkg().Path() != vetrules.Engine || !strings.HasPrefix(callee.Name(), "Track") || len(call.Args) < 3 {
		return
	}
	for n := range ast.Preorder(call.Args[2]) {
		if name, ok := n.(*ast.Ident); ok && r.variable(name) != nil {
			r.table.Tracked[r.objectKey(r.variable(name))] = true
		}
	}
}

func isOfEngine(pkg *types.Package) bool {
	return pkg != nil && strings.HasPrefix(pkg.Path(), vetrules.Engine)
}

// isDependency is false for the standard library, whose paths have no dot, and for the engine.
func isDependency(pkg *types.Package) bool {
	if pkg == nil {
		return false
	}
	host, _, _ := strings.Cut(pkg.Path(), "/")
	return strings.Contains(host, ".") && !strings.HasPrefix(pkg.Path(), strings.TrimSuffix(vetrules.Engine, "/sim"))
}

// readsOutside reports whether a function reads a file or a flag.
func readsOutside(f *types.Func) bool {
	if f.Pkg() == nil {
		return false
	}
	path := f.Pkg().Path()
	return path == "flag" || ((path == "os" || path == "io/ioutil") && (strings.HasPrefix(f.Name(), "Read") || strings.HasPrefix(f.Name(), "Open") || f.Name() == "Stat"))
}

// givesAddress reports whether a call turns an address into a number or a text.
func (r *rewriter) givesAddress(call *ast.CallExpr) bool {
	if r.info.Types[call.Fun].IsType() {
		return r.info.TypeOf(call.Args[0]) == types.Typ[types.UnsafePointer] && r.info.TypeOf(call) == types.Typ[types.Uintptr]
	}
	callee, ok := typeutil.Callee(r.info, call).(*types.Func)
	if ok && callee.FullName() == "fmt.Sprintf" {
		format := r.info.Types[call.Args[0]].Value
		return format != nil && strings.Contains(format.String(), "%p")
	}
	return ok && (callee.FullName() == "(reflect.Value).Pointer" || callee.FullName() == "(reflect.Value).UnsafeAddr")
}

// isSortedAfter reports whether a loop appends to a slice that the function then sorts.
func (r *rewriter) isSortedAfter(loop *ast.RangeStmt) bool {
	var gathered []string
	for n := range ast.Preorder(loop.Body) {
		if s, ok := n.(*ast.AssignStmt); ok && s.Tok != token.DEFINE {
			name, _, _ := strings.Cut(types.ExprString(s.Lhs[0]), "[")
			gathered = append(gathered, name)
		}
	}
	for n := range ast.Preorder(r.node) {
		call, ok := n.(*ast.CallExpr)
		if !ok || call.Pos() < loop.End() || len(call.Args) == 0 {
			continue
		}
		if callee, ok := typeutil.Callee(r.info, call).(*types.Func); ok && sorts(callee) {
			gathered = slices.DeleteFunc(gathered, func(name string) bool { return name == types.ExprString(call.Args[0]) })
			if len(gathered) == 0 {
				return true
			}
		}
	}
	return false
}

// exits reports whether a statement has a return, a break or a continue in it.
func exits(s ast.Node) (found bool) {
	ast.Inspect(s, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			found = true
		case *ast.FuncLit:
			return false
		}
		return !found
	})
	return found
}
