package instrument

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/check/vetrules"
)

func (r *rewriter) statements(list []ast.Stmt) {
	for _, s := range list {
		r.listed(s)
	}
}

// listed probes a statement that others may stand beside.
func (r *rewriter) listed(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.LabeledStmt:
		r.listed(s.Stmt)
	case *ast.BlockStmt:
		r.statements(s.List)
	case *ast.IfStmt:
		r.simple(s.Init)
		r.condition(s.Cond)
		r.statements(s.Body.List)
		if s.Else != nil {
			r.listed(s.Else)
		}
	case *ast.ForStmt:
		r.simple(s.Init)
		r.depth++
		r.condition(s.Cond)
		r.simple(s.Post)
		r.depth--
		r.loop(s, s.Body, "")
	case *ast.RangeStmt:
		r.rangeStatement(s)
	case *ast.SwitchStmt:
		r.switchStatement(s)
	case *ast.TypeSwitchStmt:
		r.simple(s.Init)
		r.simple(s.Assign)
		for _, clause := range s.Body.List {
			r.statements(clause.(*ast.CaseClause).Body)
		}
	case *ast.SelectStmt:
		r.selectStatement(s)
	case *ast.ReturnStmt:
		for _, result := range s.Results {
			r.given(result, r.comparisons[r.node])
		}
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok {
				r.assigned(nil, spec.Values)
			}
		}
	case *ast.GoStmt:
		r.spawn(s, func() { r.parts(s.Call) })
	case *ast.DeferStmt:
		r.parts(s.Call)
	case *ast.AssignStmt:
		r.assignment(s, true)
	case *ast.ExprStmt:
		r.expressionStatement(s)
	default:
		r.simple(s)
	}
}

// simple probes a statement that must stay one, such as the head of a loop has. It may be nil.
func (r *rewriter) simple(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.AssignStmt:
		r.assignment(s, false)
	case *ast.IncDecStmt:
		r.store(s.X, true)
	case *ast.SendStmt:
		r.value(s.Chan)
		r.value(s.Value)
	case *ast.ExprStmt:
		if call, ok := ast.Unparen(s.X).(*ast.CallExpr); ok {
			r.parts(call)
		} else {
			r.value(s.X)
		}
	}
}

func (r *rewriter) expressionStatement(s *ast.ExprStmt) {
	call, ok := ast.Unparen(s.X).(*ast.CallExpr)
	if !ok {
		r.simple(s)
		return
	}
	// This knows the usual helpers, such as WaitGroup.Go.
	if callee := r.library(call); callee != nil && (callee.Name() == "Go" || callee.Name() == "AfterFunc") {
		r.spawn(s, func() { r.parts(call) })
	} else if hands := r.parts(call); hands && r.IsForPlay {
		r.insert(s.End(), fmt.Sprintf("; %s.Returned(%v)", probeName, r.site(Hand, call)))
	}
}

func (r *rewriter) spawn(s ast.Stmt, inside func()) {
	r.wrap(s, fmt.Sprintf("%s.Spawning(%v); ", probeName, r.site(Spawn, s)), "; "+probeName+".Spawned()", inside)
}

func (r *rewriter) assignment(s *ast.AssignStmt, isListed bool) {
	if s.Tok == token.DEFINE {
		r.assigned(nil, s.Rhs)
		return
	}
	updates := func(target ast.Expr) bool {
		return s.Tok != token.ASSIGN || slices.ContainsFunc(s.Rhs, func(e ast.Expr) bool { return strings.Contains(r.text(e), r.text(target)) })
	}
	// Go takes the address only after the calls on the right, which may move what it leads to. So the
	// statement must keep its own, and the probe takes another beforehand.
	var early []ast.Expr
	for _, target := range s.Lhs {
		if isListed && slices.ContainsFunc(s.Rhs, r.hasCall) && r.isShared(target) && !r.hasCall(target) && !strings.Contains(r.text(target), "\n") {
			early = append(early, target)
			if before, ok := r.storeProbe(target, updates(target)); ok {
				r.insert(s.Pos(), fmt.Sprintf("%s.Try(func() { %s%s) }); ", probeName, before, r.text(target)))
			}
		}
	}
	for _, target := range s.Lhs {
		if slices.Contains(early, target) {
			r.address(target)
		} else {
			r.store(target, updates(target))
		}
	}
	r.assigned(s.Lhs, s.Rhs)
}

// assigned probes the values on the right of an assignment. A slice that goes to shared memory counts with its elements.
func (r *rewriter) assigned(targets, values []ast.Expr) {
	for i, e := range values {
		if len(targets) == len(values) && r.isShared(targets[i]) && isSlice(r.typeOf(e)) && r.isShared(e) {
			r.whole(e)
		} else {
			r.given(e, false)
		}
	}
}

// storeProbe returns the start of the probe for a store to shared memory, up to the target. It is false if this build has none there.
func (r *rewriter) storeProbe(target ast.Expr, updates bool) (before string, ok bool) {
	m, name := r.site(Store, target), "To"
	m.Memory, m.Updates = r.memoryOf(target, true), updates
	if r.IsForPlay {
		name = "Store"
	}
	return fmt.Sprintf("%s.%s(%v, &", probeName, name, m), r.seesStore(m)
}

func (r *rewriter) seesStore(m mark) bool { return r.isTraced || r.IsForPlay || r.Watches(m.number) }

// store probes the target of an assignment.
func (r *rewriter) store(target ast.Expr, updates bool) {
	if entry, ok := ast.Unparen(target).(*ast.IndexExpr); ok && isMap(r.typeOf(entry.X)) {
		r.entry(target, entry.X, entry.Index, updates)
		return
	}
	if r.isShared(target) {
		if before, ok := r.storeProbe(target, updates); ok {
			r.wrap(target, "(*"+before, "))", func() { r.address(target) })
			return
		}
	}
	r.address(target)
}

// entry probes a store to the entry of a map, or its deletion.
func (r *rewriter) entry(at ast.Node, m, key ast.Expr, updates bool) {
	site := r.site(Store, at)
	site.Memory, site.Updates = r.memoryBehind(m), updates
	switch {
	case !r.seesStore(site):
		r.value(m)
		r.value(key)
	case r.hasCall(m) || strings.Contains(r.text(m), "\n") || !isPlainMap(r.typeOf(m)):
		site.Updates = true
		r.wrap(m, fmt.Sprintf("%s.Fill(%v, ", probeName, site), ")", func() { r.value(m) })
		r.value(key)
	default:
		r.value(m)
		method := "Key"
		if _, isDelete := at.(*ast.CallExpr); isDelete {
			method = "Gone"
		}
		r.wrap(key, fmt.Sprintf("%s.Map(nil, %v, %s).%s(", probeName, site, r.text(m), method), ")", func() { r.value(key) })
	}
}

// loop probes a body, which starts with some statements of ours.
func (r *rewriter) loop(s ast.Stmt, body *ast.BlockStmt, first string) {
	m := r.site(Loop, s)
	if r.isTraced {
		r.insert(body.Lbrace+1, fmt.Sprintf("%s.Pass(%v); ", frameName, m))
	}
	if first != "" {
		r.insert(body.Lbrace+1, first)
	}
	r.depth++
	r.statements(body.List)
	r.depth--
	// A loop without a condition may be what ends its function.
	if endless, ok := s.(*ast.ForStmt); r.isTraced && (!ok || endless.Cond != nil) {
		r.insert(s.End(), fmt.Sprintf("; %s.Exit(%v)", frameName, m))
	}
}

func (r *rewriter) rangeStatement(s *ast.RangeStmt) {
	first := ""
	switch t := r.typeOf(s.X); {
	case r.IsForPlay:
		r.value(s.X)
	case isPlainMap(t) && (isNamed(s.Key) || isNamed(s.Value)) && r.line(s.Pos()) == r.line(s.X.Pos()):
		first = r.rangeOverMap(s)
	case isNamed(s.Value):
		r.whole(s.X)
	default:
		r.value(s.X)
		if _, isChannel := t.Underlying().(*types.Chan); isChannel && isNamed(s.Key) && s.Tok == token.DEFINE {
			m := r.site(Result, s.X)
			m.depth++
			if r.isTraced {
				first = fmt.Sprintf("%s = %s.Value(%s, %v, %[1]s); ", r.text(s.Key), probeName, frameName, m)
			}
		}
	}
	r.loop(s, s.Body, first)
}

func isNamed(e ast.Expr) bool {
	name, isName := e.(*ast.Ident)
	return e != nil && (!isName || name.Name != "_")
}

// rangeOverMap makes the loop one of three clauses. It returns what its body must start with.
func (r *rewriter) rangeOverMap(s *ast.RangeStmt) (first string) {
	m := r.site(Order, s.X)
	m.Hazard, m.Memory = vetrules.MapOrder, r.memoryBehind(s.X)
	names := [2]string{"_laigeKey", "_laigeValue"}
	for i, variable := range []ast.Expr{s.Key, s.Value} {
		if isNamed(variable) && s.Tok == token.DEFINE {
			names[i] = r.text(variable)
		} else if isNamed(variable) {
			first += r.text(variable) + " = " + names[i] + "; "
		}
	}
	r.replace(s.For+token.Pos(len("for")), s.X.Pos(), fmt.Sprintf(" _laigeKeys, %s, %s := %s.Range(%s, %v, ", names[0], names[1], probeName, r.frame(), m))
	r.value(s.X)
	r.insert(s.X.End(), fmt.Sprintf("); _laigeKeys.Next(&%s, &%s); ", names[0], names[1]))
	return first
}

// selectStatement records the line of the case that is taken. No patch can change that.
func (r *rewriter) selectStatement(s *ast.SelectStmt) {
	m := r.site(Choice, s)
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CommClause)
		if r.isTraced {
			r.insert(clause.Colon+1, fmt.Sprintf(" %s.Value(%s, %v, %d); ", probeName, frameName, m, r.line(clause.Pos())))
		}
		r.statements(clause.Body)
	}
}

func (r *rewriter) switchStatement(s *ast.SwitchStmt) {
	r.simple(s.Init)
	r.condition(s.Tag)
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CaseClause)
		for _, e := range clause.List {
			if s.Tag == nil {
				r.condition(e)
			} else {
				r.value(e)
			}
		}
		r.statements(clause.Body)
	}
}

// condition probes what a statement branches on, which may be nil.
func (r *rewriter) condition(e ast.Expr) {
	if e == nil {
		return
	}
	if !r.isWrappable(e) {
		r.value(e)
		return
	}
	r.observe(r.site(Condition, e), e, func() { r.value(e) })
}

// given probes a value that is assigned or returned. One that has no calculation in it needs no probe of its own.
func (r *rewriter) given(e ast.Expr, isComparison bool) {
	_, isName := ast.Unparen(e).(*ast.Ident)
	if call, ok := ast.Unparen(e).(*ast.CallExpr); !r.isWrappable(e) || r.isShared(e) || isName || (ok && r.library(call) != nil && !isComparison) {
		r.value(e)
		return
	}
	m := r.site(Value, e)
	m.IsComparison = isComparison
	r.observe(m, e, func() { r.value(e) })
}

// observe records the value of an expression, in a function that is traced.
func (r *rewriter) observe(m mark, e ast.Expr, inside func()) {
	if !r.isTraced {
		inside()
		return
	}
	r.wrap(e, fmt.Sprintf("%s.Value(%s, %v, ", probeName, frameName, m), ")", inside)
}
