package vet

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/laige-go/laige/internal/check/vetrules"
)

type cursor = inspector.Cursor

// A collector adds one package to a graph.
type collector struct {
	*analysis.Pass
	root     cursor
	graph    *graph
	accepted map[line]bool

	// own lists the package's units, ids has the ID of each, and isOwn has those.
	own   []cursor
	ids   map[ast.Node]string
	isOwn map[string]bool

	// uses has the live mentions of each variable, and declarations the place of each variable and function.
	uses         map[types.Object][]cursor
	declarations map[types.Object]cursor

	// roots has the roles that the engine's fields give to units, and bots the units that are bots.
	roots map[string]role
	bots  map[string]bool

	// returnsAreHarmless is set while fateOf asks what else becomes of a value.
	returnsAreHarmless bool

	// handovers has where each of those roots, which may be another package's, is given to the engine.
	handovers map[string]token.Pos

	diagnostics []diagnostic
}

func newCollector(pass *analysis.Pass, in *inspector.Inspector) *collector {
	return &collector{
		Pass: pass, root: in.Root(), graph: newGraph(), accepted: map[line]bool{},
		ids: map[ast.Node]string{}, isOwn: map[string]bool{},
		uses: map[types.Object][]cursor{}, declarations: map[types.Object]cursor{},
		roots: map[string]role{}, bots: map[string]bool{}, handovers: map[string]token.Pos{},
	}
}

func (c *collector) collect() {
	for file := range c.root.Children() {
		// Tests plant faults on purpose.
		if !strings.HasSuffix(c.Fset.File(file.Node().Pos()).Name(), "_test.go") {
			c.readAccepted(file.Node().(*ast.File))
			c.index(file)
		}
	}
	for _, u := range c.own {
		c.findRoots(u)
	}
	for _, u := range c.own {
		c.link(u)
	}
	c.findEffects()
	for _, u := range c.own {
		// A comment before a declaration accepts all of it.
		if _, isLiteral := u.Node().(*ast.FuncLit); isLiteral || !c.accepted[c.lineOf(u.Node().Pos())] {
			c.check(u)
		}
	}
}

// isDead reports whether a node is a branch that a constant condition rules out.
func (c *collector) isDead(n cursor) bool {
	kind := n.ParentEdgeKind()
	if kind != edge.IfStmt_Body && kind != edge.IfStmt_Else {
		return false
	}
	value := c.TypesInfo.Types[n.Parent().Node().(*ast.IfStmt).Cond].Value
	return value != nil && constant.BoolVal(value) == (kind == edge.IfStmt_Else)
}

// index finds the units of a file, and where names are declared and used.
func (c *collector) index(file cursor) {
	file.Inspect(nil, func(n cursor) bool {
		if c.isDead(n) {
			return false
		}
		switch node := n.Node().(type) {
		case *ast.FuncDecl:
			if f, ok := c.TypesInfo.Defs[node.Name].(*types.Func); ok && node.Body != nil {
				c.addUnit(n, c.idOf(f), c.Pkg.Name()+"."+vetrules.Name(f))
				if node.Recv != nil {
					c.graph.Methods[methodKey(f)] = append(slices.Clip(c.graph.Methods[methodKey(f)]), c.idOf(f))
				}
			}
		case *ast.FuncLit:
			c.addUnit(n, c.Pkg.Path()+"/"+c.Fset.Position(node.Pos()).String(), "the func at "+c.placeOf(node.Pos()).String())
		case *ast.ValueSpec:
			if v := c.TypesInfo.Defs[node.Names[0]]; v != nil && isPackageVariable(v) {
				c.addUnit(n, c.idOf(v), c.Pkg.Name()+"."+v.Name())
			}
		case *ast.Ident:
			if object := c.TypesInfo.Uses[node]; object != nil {
				c.uses[object] = append(c.uses[object], n)
			} else if object := c.TypesInfo.Defs[node]; object != nil {
				c.declarations[object] = n
			}
		}
		return true
	})
}

func (c *collector) addUnit(n cursor, id, name string) {
	c.own = append(c.own, n)
	c.ids[n.Node()], c.isOwn[id] = id, true
	c.graph.Units[id] = &unit{Name: name, IsUsers: c.isUsers(), Reads: map[string]bool{}, Writes: map[string]bool{}}
}

// unitAt returns what is known of one of the package's own units.
func (c *collector) unitAt(u cursor) *unit { return c.graph.Units[c.ids[u.Node()]] }

// idOf returns the ID of a function or a variable.
func (c *collector) idOf(object types.Object) string {
	if f, ok := object.(*types.Func); ok && f.Name() != "init" {
		return f.Origin().FullName()
	}
	if isPackageVariable(object) {
		return object.Pkg().Path() + "." + object.Name()
	}
	return c.Pkg.Path() + "/" + c.Fset.Position(object.Pos()).String()
}

func isPackageVariable(object types.Object) bool {
	v, ok := object.(*types.Var)
	return ok && v.Pkg() != nil && v.Parent() == v.Pkg().Scope()
}

// methodKey is alike for an interface's method and those that implement it.
func methodKey(f *types.Func) string {
	key := f.Id()
	for _, list := range []*types.Tuple{f.Signature().Params(), f.Signature().Results()} {
		key += "/"
		for v := range list.Variables() {
			key += v.Type().String() + ","
		}
	}
	return key
}

// within yields the live nodes of a unit, but not the nodes of the literals in it.
func (c *collector) within(u cursor) func(yield func(cursor) bool) {
	return func(yield func(cursor) bool) {
		more := true
		u.Inspect(nil, func(n cursor) bool {
			if !more || c.isDead(n) {
				return false
			}
			more = n == u || yield(n)
			_, isLiteral := n.Node().(*ast.FuncLit)
			return n == u || !isLiteral
		})
	}
}

// unitAround returns the innermost unit that has a node.
func (c *collector) unitAround(n cursor) (u cursor, id string) {
	for u := range n.Enclosing() {
		if id, ok := c.ids[u.Node()]; ok {
			return u, id
		}
	}
	return cursor{}, ""
}

// mentioned returns the ID of the unit that a node is or names, if any.
func (c *collector) mentioned(n ast.Node) string {
	switch n := n.(type) {
	case *ast.FuncLit:
		return c.ids[n]
	case *ast.SelectorExpr:
		return c.mentioned(n.Sel)
	case *ast.Ident:
		object := c.TypesInfo.Uses[n]
		if _, isFunc := object.(*types.Func); isFunc || isPackageVariable(object) {
			return c.idOf(object)
		}
	}
	return ""
}

// isEngine is false for the games that the module has, as examples and for its tests.
func isEngine(path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(vetrules.Engine, "/sim"))
	return ok && (rest == "" || rest[0] == '/') && !slices.ContainsFunc([]string{"/examples/", "/games", "/testdata/"}, func(part string) bool { return strings.Contains(rest, part) })
}

// link notes the units that a unit may call.
func (c *collector) link(u cursor) {
	own := c.unitAt(u)
	if _, isLiteral := u.Node().(*ast.FuncLit); !isLiteral && c.accepted[c.lineOf(u.Node().Pos())] {
		return
	}
	for n := range c.within(u) {
		if _, isSelector := n.Node().(*ast.SelectorExpr); isSelector || c.accepted[c.lineOf(n.Node().Pos())] {
			continue
		}
		next := call{Unit: c.mentioned(n.Node()), At: c.placeOf(n.Node().Pos())}
		if outer, ok := n.Parent().Node().(*ast.CallExpr); ok && n.ParentEdgeKind() == edge.CallExpr_Args {
			next.Once = c.calleeName(outer) == "sync.Do" || strings.HasPrefix(c.calleeName(outer), "sync.Once")
		}
		if called, ok := callOf(n); ok && next.Unit != "" {
			next.Result = c.fateOf(called)
		}
		if name, ok := n.Node().(*ast.Ident); ok {
			// Every type has methods such as String, which are for people.
			if f, ok := c.TypesInfo.Uses[name].(*types.Func); ok && isAbstract(f) && f.Name() != "String" && f.Name() != "Error" {
				next.Method = methodKey(f)
			}
		}
		if next.Unit != "" && !c.bots[next.Unit] && !c.isBot(n.Node()) && !c.isForShow(n) {
			own.Calls = append(own.Calls, next)
		}
	}
}

// callOf returns the call of which a name is the function, if there is one.
func callOf(name cursor) (cursor, bool) {
	if name.ParentEdgeKind() == edge.SelectorExpr_Sel {
		name = name.Parent()
	}
	return name.Parent(), name.ParentEdgeKind() == edge.CallExpr_Fun
}

func isAbstract(f *types.Func) bool {
	return f.Signature().Recv() != nil && types.IsInterface(f.Signature().Recv().Type())
}
