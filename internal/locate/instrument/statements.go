package instrument

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"hash/crc32"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

func (r *rewriter) statements(list []ast.Stmt) {
	for _, s := range list {
		r.statement(s, s.Pos())
	}
}

// statement probes s. What comes before it goes at start, which is before any
// label: a labelled loop must follow its label directly.
func (r *rewriter) statement(s ast.Stmt, start token.Pos) {
	switch s := s.(type) {
	case *ast.LabeledStmt:
		r.statement(s.Stmt, start)
	case *ast.BlockStmt:
		r.statements(s.List)
	case *ast.IfStmt:
		r.ifStatement(s, start)
	case *ast.ForStmt:
		r.forStatement(s, start)
	case *ast.RangeStmt:
		r.rangeStatement(s, start)
	case *ast.SwitchStmt:
		r.choice(s, start, s.Body, s.Init, s.Tag)
	case *ast.TypeSwitchStmt:
		r.choice(s, start, s.Body, s.Init, s.Assign)
	case *ast.SelectStmt:
		r.choice(s, start, s.Body)
	case *ast.ReturnStmt:
		d := r.newSite(Return, s.Pos())
		d.readAll(s.Results...)
		if len(s.Results) == 0 {
			d.readAll(r.results...)
		}
		if number := d.before(start); d.MayChangeShared() {
			r.insert(start, watch(number, nil)+"; ")
		}
	case *ast.AssignStmt, *ast.IncDecStmt, *ast.DeclStmt, *ast.ExprStmt, *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt:
		r.simpleStatement(s, start)
	}
}

func (r *rewriter) simpleStatement(s ast.Stmt, start token.Pos) {
	d := r.newSite(Statement, s.Pos())
	d.declaring = s
	d.describe(s)
	if len(d.Reads)+len(d.Writes)+len(d.Mentions) == 0 && !d.hasCalls {
		return
	}
	if r.startsGoroutine(s) {
		d.Varies, d.Spawns = true, true
		r.insert(start, probeName+".Going(); ")
	}
	number := d.before(start)
	if slices.ContainsFunc(d.Writes, func(o Operand) bool { return o.Seen }) {
		r.insert(s.End(), "; "+probe("After", number, values(d.Writes)))
		if d.MayChangeShared() {
			r.insert(s.End(), "; "+watch(number, d.Writes))
		}
	} else if d.MayChangeShared() {
		r.insert(start, watch(number, nil)+"; ")
	}
}

// watch returns a statement that logs a site, if that is asked for.
func watch(site int, written []Operand) string {
	return fmt.Sprintf("if %s.Watches(%d) { %[1]s.Wrote(%[2]d, %s) }", probeName, site, values(written))
}

// startsGoroutine also knows the usual helpers, such as WaitGroup.Go.
func (r *rewriter) startsGoroutine(s ast.Stmt) bool {
	for n := range ast.Preorder(s) {
		switch n := n.(type) {
		case *ast.GoStmt:
			return n == s
		case *ast.CallExpr:
			callee := typeutil.Callee(r.info, n)
			return callee != nil && (callee.Name() == "Go" || callee.Name() == "AfterFunc")
		}
	}
	return false
}

// before inserts the probe of the reads, and returns the site's number.
func (d *draft) before(start token.Pos) int {
	number := d.register()
	d.insert(start, probe("Before", number, values(d.Reads))+"; ")
	return number
}

// header describes what a compound statement does before its body. No probe can
// follow that, so what it writes is not seen.
func (r *rewriter) header(kind Kind, s ast.Stmt, parts ...ast.Node) *draft {
	d := r.newSite(kind, s.Pos())
	d.declaring = s
	for _, part := range parts {
		switch part := part.(type) {
		case ast.Stmt:
			d.describe(part)
		case ast.Expr:
			d.readAll(part)
		}
	}
	for i := range d.Writes {
		d.Writes[i].Seen = false
	}
	return d
}

func (r *rewriter) ifStatement(s *ast.IfStmt, start token.Pos) {
	if s.Init != nil {
		r.header(Statement, s, s.Init).before(start)
	}
	if r.info.Types[s.Cond].Value == nil {
		d := r.newSite(Condition, s.Cond.Pos())
		d.Exits = exits(s)
		r.condition(d, s.Cond)
		defer r.guard(d.Site)()
	}
	r.statements(s.Body.List)
	if next, ok := s.Else.(*ast.IfStmt); ok {
		// The braces make room for a probe after the else.
		r.insert(next.Pos(), "{ ")
		r.ifStatement(next, next.Pos())
		r.insert(next.End(), " }")
	} else if s.Else != nil {
		r.statement(s.Else, s.Else.Pos())
	}
}

// guard makes a site a guard of the statements that follow, until the function returned is called.
func (r *rewriter) guard(site *Site) (end func()) {
	outer := r.guards
	r.guards = append(slices.Clip(outer), site)
	return func() { r.guards = outer }
}

// condition wraps a condition. The comparison with true makes a plain bool of a
// named one, and spells true in a way that no declaration can hide.
func (r *rewriter) condition(d *draft, condition ast.Expr) {
	d.readAll(condition)
	d.Writes = []Operand{{Seen: true, IsLocal: true}}
	number := d.register()
	r.insert(condition.Pos(), fmt.Sprintf("(!%s.On || %[1]s.Before(%d, %s)) && %[1]s.Branch(%[2]d, (", frameName, number, values(d.Reads)))
	r.insert(condition.End(), ") == (0 == 0))")
}

// newHead returns the site that starts each pass, and makes its loop the one in hand.
func (r *rewriter) newHead(kind Kind, pos token.Pos) *draft {
	d := r.newSite(kind, pos)
	r.loops = append(slices.Clip(r.loops), d.Site)
	d.Loops = r.loops
	return d
}

func (r *rewriter) forStatement(s *ast.ForStmt, start token.Pos) {
	r.header(Loop, s, s.Init).before(start)
	outer := r.loops
	if s.Cond != nil {
		r.condition(r.newHead(Condition, s.Cond.Pos()), s.Cond)
	} else {
		r.newHead(Pass, s.Body.Lbrace).before(s.Body.Lbrace + 1)
	}
	r.statements(s.Body.List)
	r.loops = outer
}

func (r *rewriter) rangeStatement(s *ast.RangeStmt, start token.Pos) {
	loop := r.header(Loop, s, s.X)
	loop.before(start)
	outer := r.loops
	d := r.newHead(Pass, s.Body.Lbrace)
	d.Line = loop.Line
	d.Varies = loop.Varies
	switch t := r.info.TypeOf(s.X).Underlying().(type) {
	case *types.Map, *types.Chan:
		d.Varies = true
	case interface{ Elem() types.Type }:
		// The loop reads an element, which only its variable shows.
		d.Reads = []Operand{{Key: typeKey(t.Elem()), Whole: typeKey(t.Elem())}}
	}
	d.IsSorted = loop.IsSorted || (d.Varies && r.isSortedAfter(s))
	loop.IsSorted = d.IsSorted
	for _, variable := range []ast.Expr{s.Key, s.Value} {
		if variable != nil {
			d.write(variable)
		}
	}
	// The variables have their values by the time that any probe runs.
	for i := range d.Reads {
		d.Reads[i].Seen = false
	}
	number := d.before(s.Body.Lbrace + 1)
	r.insert(s.Body.Lbrace+1, probe("After", number, values(d.Writes))+"; ")
	r.statements(s.Body.List)
	r.loops = outer
}

// choice probes a switch or a select.
func (r *rewriter) choice(s ast.Stmt, start token.Pos, body *ast.BlockStmt, parts ...ast.Node) {
	d := r.header(Choice, s, parts...)
	_, d.guarded = s.(*ast.SwitchStmt)
	for _, clause := range body.List {
		if c, ok := clause.(*ast.CaseClause); ok && d.guarded {
			d.readAll(c.List...)
		}
	}
	if _, isSelect := s.(*ast.SelectStmt); isSelect {
		d.Varies = true
	}
	d.Writes = append(d.Writes, Operand{Seen: true, IsLocal: true})
	d.Exits, d.Cases = exits(s), map[uint32]int{}
	number := d.before(start)
	defer r.guard(d.Site)()
	for _, clause := range body.List {
		var colon token.Pos
		var list []ast.Stmt
		switch c := clause.(type) {
		case *ast.CaseClause:
			colon, list = c.Colon, c.Body
		case *ast.CommClause:
			colon, list = c.Colon, c.Body
		}
		// A case goes by its text, so that it keeps its number when its line moves.
		name := crc32.ChecksumIEEE(r.source[r.file.Offset(clause.Pos()):r.file.Offset(colon)]) >> 1
		d.Cases[name] = r.line(colon)
		r.insert(colon+1, probe("After", number, fmt.Sprintf("%s.Values{%d}", probeName, name))+"; ")
		r.statements(list)
	}
}
