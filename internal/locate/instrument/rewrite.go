package instrument

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Options say how to put probes into a package.
type Options struct {
	// ProbePath is the import path that package probe will have.
	ProbePath string

	// Probed reports whether a package gets probes too.
	Probed func(path string) bool

	// SpareSmall leaves alone the functions that the compiler may inline. A probe
	// stops that, and with it any fusing of their arithmetic with their caller's.
	SpareSmall bool
}

// These names are added to a file. They hide none that it uses.
const (
	probeName  = "_laigeProbe"
	frameName  = "_laigeFrame"
	resultName = "_laigeResult"
	valuesName = "_laigeValues"
)

// Rewrite returns the source of a file with probes in it, or nil if it needs none.
func (t *Table) Rewrite(pkg *packages.Package, file *ast.File, source []byte, opts Options) []byte {
	if t.numbers == nil {
		t.numbers, t.Variables, t.Tracked = map[place]int{}, map[string]Variable{}, map[string]bool{}
	}
	r := &rewriter{source: source, literals: literalNames(pkg, file), Options: opts, table: t, info: pkg.TypesInfo, fset: pkg.Fset, file: pkg.Fset.File(file.Pos())}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Body == nil || hasDirective(n.Doc) || (opts.SpareSmall && isSmall(n.Body)) {
				return false
			}
			r.probeFunction(functionName(r.info, n), n, n.Recv, n.Type, n.Body)
		case *ast.FuncLit:
			r.probeFunction(r.literals[n], n, nil, n.Type, n.Body)
		case *ast.ValueSpec:
			r.declare(n)
		case *ast.CallExpr:
			r.noteTracked(n)
		}
		return true
	})
	if len(r.insertions) == 0 {
		return nil
	}
	r.insert(file.Name.End(), fmt.Sprintf("; import %s %q", probeName, opts.ProbePath))
	slices.SortStableFunc(r.insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	var out []byte
	copied := 0
	for _, in := range r.insertions {
		out = append(append(out, source[copied:in.offset]...), in.text...)
		copied = in.offset
	}
	return append(out, source[copied:]...)
}

// hasDirective reports whether a function is one that the compiler treats
// specially, such as one that must not grow its stack.
func hasDirective(doc *ast.CommentGroup) bool {
	return doc != nil && slices.ContainsFunc(doc.List, func(c *ast.Comment) bool {
		return strings.HasPrefix(c.Text, "//go:") && c.Text != "//go:noinline"
	})
}

// isSmall errs on the side of yes. The compiler's budget is 80 of its own nodes.
func isSmall(body *ast.BlockStmt) bool {
	nodes := 0
	for n := range ast.Preorder(body) {
		switch n.(type) {
		case *ast.FuncLit, *ast.ForStmt, *ast.RangeStmt:
			return false
		}
		nodes++
	}
	return nodes <= 160
}

// A rewriter gathers what to insert into one file.
type rewriter struct {
	Options
	table      *Table
	info       *types.Info
	fset       *token.FileSet
	file       *token.File
	source     []byte
	literals   map[*ast.FuncLit]string
	insertions []insertion

	// These are the function, the loops and the conditions around the statement in hand.
	function *Site
	node     ast.Node
	guards   []*Site
	results  []ast.Expr
	loops    []*Site
}

type insertion struct {
	offset int
	text   string
}

// insert adds text at a position, after whatever has been inserted there.
func (r *rewriter) insert(pos token.Pos, text string) {
	r.insertions = append(r.insertions, insertion{r.file.Offset(pos), text})
}

// line ignores line directives, because the user will open this very file.
func (r *rewriter) line(pos token.Pos) int { return r.file.PositionFor(pos, false).Line }

func (r *rewriter) newSite(kind Kind, pos token.Pos) *draft {
	site := &Site{Kind: kind, File: r.file.Name(), Line: r.line(pos), Offset: r.file.Offset(pos), Function: r.function, Loops: r.loops, Guards: r.guards}
	rest, _, _ := bytes.Cut(r.source[site.Offset:min(site.Offset+200, len(r.source))], []byte("\n"))
	site.Text = string(bytes.TrimSpace(rest))
	return &draft{Site: site, rewriter: r}
}

func (r *rewriter) probeFunction(name string, node ast.Node, receiver *ast.FieldList, signature *ast.FuncType, body *ast.BlockStmt) {
	r.loops, r.guards, r.node = nil, nil, node
	d := r.newSite(Function, signature.Pos())
	d.Name, d.Role, d.MayLoad = name, r.roleOf(signature), r.mayLoad(signature)
	for _, name := range slices.Concat(names(receiver), names(signature.Params)) {
		d.Reads = append(d.Reads, d.operand(name))
	}
	r.results = names(signature.Results)
	for _, name := range r.results {
		d.Writes = append(d.Writes, d.operand(name))
	}
	d.Writes = append(d.Writes, r.nameResults(signature.Results)...)
	number := d.register()
	d.Function = d.Site
	r.function = d.Site
	r.insert(body.Lbrace+1, fmt.Sprintf("%s := %s.Begin(); if %[1]s.On { %[1]s.Enter(%[3]d, %s); defer func() { %[1]s.Leave(%[3]d, %[5]s) }() }; ",
		frameName, probeName, number, values(d.Reads), values(d.Writes)))
	r.statements(body.List)
}

// names returns the names in a list that are not blank.
func names(list *ast.FieldList) (all []ast.Expr) {
	if list == nil {
		return nil
	}
	for _, field := range list.List {
		for _, name := range field.Names {
			if name.Name != "_" {
				all = append(all, name)
			}
		}
	}
	return all
}

// nameResults gives names to results that have none, so that a deferred probe can read them.
func (r *rewriter) nameResults(results *ast.FieldList) (named []Operand) {
	if results.NumFields() == 0 || len(results.List[0].Names) > 0 {
		return nil
	}
	if !results.Opening.IsValid() {
		r.insert(results.Pos(), "(")
		defer r.insert(results.End(), ")")
	}
	for i, field := range results.List {
		name := resultName + strconv.Itoa(i)
		r.insert(field.Pos(), name+" ")
		t := r.info.TypeOf(field.Type)
		_, isFunction := t.Underlying().(*types.Signature)
		named = append(named, Operand{Text: name, Seen: isRecordable(t) && !isFunction, IsLocal: true})
	}
	return named
}

// values returns an expression for the values of the operands that are seen.
func values(operands []Operand) string {
	var texts []string
	mayPanic := false
	for _, o := range operands {
		if o.Seen {
			texts = append(texts, o.Text)
			mayPanic = mayPanic || (!o.IsLocal && o.Key != o.Variable) || strings.Contains(o.Text, "[")
		}
	}
	if !mayPanic {
		return probeName + ".Values{" + strings.Join(texts, ", ") + "}"
	}
	return fmt.Sprintf("%s.Try(func(%s *%[1]s.Values) { %[2]s.Add(%s) })", probeName, valuesName, strings.Join(texts, "); "+valuesName+".Add("))
}

// probe returns a statement that calls a method of the frame.
func probe(method string, site int, values string) string {
	return fmt.Sprintf("if %s.On { %[1]s.%s(%d, %s) }", frameName, method, site, values)
}
