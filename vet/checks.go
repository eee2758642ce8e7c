package vet

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/laige-go/laige/internal/check/vetrules"
)

// add adds a finding to a unit, unless its line is accepted.
func (c *collector) add(u, n cursor, f finding, format string, args ...any) {
	f.At, f.Message = c.placeOf(n.Node().Pos()), fmt.Sprintf(format, args...)
	if own := c.unitAt(u); !c.accepted[c.lineOf(n.Node().Pos())] {
		own.Findings = append(own.Findings, f)
	}
}

// check finds the faults of one unit.
func (c *collector) check(u cursor) {
	for n := range c.within(u) {
		for _, ch := range c.changes(n.Node()) {
			if !ch.guessed {
				c.checkChange(u, n, ch)
			}
		}
		switch node := n.Node().(type) {
		case *ast.Ident:
			c.checkName(u, n, c.TypesInfo.Uses[node])
		case *ast.CallExpr:
			c.checkCall(u, n, node)
		case *ast.BinaryExpr:
			if node.Op == token.MUL {
				c.checkProduct(u, n, node)
			}
		case *ast.RangeStmt:
			if mayBeMap(c.TypesInfo.TypeOf(node.X)) && node.Key != nil {
				c.checkMapLoop(u, n)
			}
		case *ast.GoStmt:
			if !c.shows(node.Call) && !c.changesNothing(node.Call.Fun) {
				c.add(u, n, finding{Rule: goroutineRule}, goroutineMessage)
			}
		case *ast.SelectStmt:
			if len(node.Body.List) > 1 && !isOffer(node) {
				c.add(u, n, finding{Rule: selectRule}, "what a select takes depends on timing and chance; pass such events to the tick as input")
			}
		}
	}
}

const goroutineMessage = "goroutines finish in any order; do the work in the tick, or give each its own part of the result and accept the line"

// changesNothing reports whether an expression is a function that is known to.
func (c *collector) changesNothing(e ast.Expr) bool {
	u := c.graph.Units[c.mentioned(e)]
	return u != nil && u.Effect == changesNothing
}

// isOffer reports whether a select only sends something if there is room, as to a renderer.
func isOffer(s *ast.SelectStmt) bool {
	return !slices.ContainsFunc(s.Body.List, func(clause ast.Stmt) bool {
		c := clause.(*ast.CommClause)
		_, sends := c.Comm.(*ast.SendStmt)
		return len(c.Body) > 0 || (c.Comm != nil && !sends)
	})
}

// hazards has the rule for each kind of hazard, and says what is wrong and what to do.
var hazards = map[vetrules.Kind]struct {
	rule    rule
	message string
}{
	vetrules.Clock:       {clockRule, "%s reads the clock; count ticks instead"},
	vetrules.Zone:        {zoneRule, "%s depends on the machine's time zone; use UTC"},
	vetrules.Environment: {environmentRule, "%s differs between machines; pass it in as input, or in the config"},
	vetrules.Random:      {randomRule, "%s draws from a source that no two processes share; draw from the Tick's Rand"},
	vetrules.Pool:        {poolRule, "%s may return an old value or a new one; reset all of it and accept the line, or keep a free list in the state"},
	vetrules.Math:        {mathRule, "the last bits of %s depend on the CPU; use sim/f32 or sim/fpx, or a table"},
}

const seedMessage = "rand.Seed does nothing once go.mod says go 1.24 or later, so each run draws other numbers; " +
	"draw from the Tick's Rand or from a tracked rand.New, or add the line godebug randseednop=0 to go.mod and accept this one"

func isGlobalSeed(object types.Object) bool {
	f, ok := object.(*types.Func)
	return ok && f.FullName() == "math/rand.Seed"
}

func (c *collector) checkName(u, n cursor, object types.Object) {
	if n.ParentEdgeKind() == edge.SelectorExpr_Sel {
		n = n.Parent()
	}
	if v, ok := object.(*types.Var); ok && !v.IsField() {
		c.noteRead(u, n, v)
	}
	if isGlobalSeed(object) && !c.accepted[c.lineOf(n.Node().Pos())] {
		// A game seeds in its main function, which the simulation does not reach.
		c.addUnreached(n.Node().Pos(), seedRule, seedMessage)
		if decl, isDecl := u.Node().(*ast.FuncDecl); !c.isUsers() {
			c.graph.Seeds[c.ids[u.Node()]] = seed{c.placeOf(n.Node().Pos()), isDecl && decl.Recv == nil && decl.Name.Name == "init"}
		}
	}
	kind := vetrules.Of(object)
	if kind == 0 {
		return
	}
	name := object.Pkg().Name() + "." + vetrules.Name(object)
	call, _ := n.Parent().Node().(*ast.CallExpr)
	isCall := n.ParentEdgeKind() == edge.CallExpr_Fun
	if isCall {
		n = n.Parent()
	}
	switch {
	case kind == vetrules.MapOrder && isCall && vetrules.Name(object) != "Map.Range":
		c.checkMapIterator(u, n, name)
	case kind == vetrules.MapOrder:
		c.add(u, n, finding{Rule: mapOrderRule}, "%s has the order of a map, which changes from run to run; %s", name, mapRepair)
	case kind == vetrules.UnstableSort:
		if isCall && c.leavesTies(call.Args[len(call.Args)-1]) {
			c.add(u, n, finding{Rule: tiesRule}, "%s orders ties as it likes, and Go versions differ in that; break every tie, as by an ID, or use a stable sort", name)
		}
	case (isCall && c.TypesInfo.Types[call].IsVoid()) || object.Name() == "Read":
		c.add(u, n, finding{Rule: hazards[kind].rule}, hazards[kind].message, name)
	case c.matters(n):
		c.add(u, n, finding{Rule: hazards[kind].rule, Value: c.fateOf(n)}, hazards[kind].message, name)
	}
}

// uniqueKey matches the names of fields that two items are unlikely to share.
var uniqueKey = regexp.MustCompile(`(ID|Id)$|^(?i:id|name|key|index|slot|seq|sequence|serial|order)$`)

// leavesTies reports whether an order goes by one field that items may share. It is
// a function, or a value with a Less method. One that is not known gets the benefit of the doubt.
func (c *collector) leavesTies(order ast.Expr) bool {
	var object types.Object
	if name, ok := order.(*ast.Ident); ok {
		object = c.TypesInfo.Uses[name]
	}
	if less, _, _ := types.LookupFieldOrMethod(c.TypesInfo.TypeOf(order), true, c.Pkg, "Less"); less != nil {
		object = less
	}
	var function ast.Node = order
	if declaration, ok := c.declarations[object]; ok {
		function = declaration.Parent().Node()
	}
	if _, isDecl := function.(*ast.FuncDecl); !isDecl && c.ids[function] == "" {
		return false
	}
	// The items themselves, or an index, may break the tie.
	keys, decisions := map[string]bool{}, 0
	for n := range ast.Preorder(function) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			// The methods of a reflect.Value give the item itself, and not a field of it.
			s := c.TypesInfo.Selections[n]
			if s != nil && !isReference(s.Type()) && n.Sel.Name != "Less" && n.Sel.Name != "Compare" && s.Recv().String() != "reflect.Value" {
				if _, isStruct := s.Type().Underlying().(*types.Struct); !isStruct || s.Type().String() == vetrules.Engine+"/fpx.Scalar" {
					keys[n.Sel.Name] = true
				}
			}
		case *ast.ReturnStmt, *ast.IfStmt:
			decisions++
		case *ast.CallExpr:
			if c.calleeName(n) == "cmp.Or" {
				decisions++
			}
		}
	}
	for key := range keys {
		return len(keys) == 1 && decisions == 1 && !uniqueKey.MatchString(key)
	}
	return false
}

// calendar has the methods of a time whose results depend on its zone.
var calendar = strings.Fields("Date Year Month Day Weekday YearDay ISOWeek Clock Hour Minute Format String AddDate Zone")

func (c *collector) checkCall(u, n cursor, call *ast.CallExpr) {
	callee := typeutil.Callee(c.TypesInfo, call)
	_, isFunction := call.Fun.(*ast.SelectorExpr)
	switch name := c.calleeName(call); {
	case (name == "sync.Go" || name == "errgroup.Go") && !c.changesNothing(call.Args[0]):
		c.add(u, n, finding{Rule: goroutineRule}, goroutineMessage)
	case isFunction && strings.HasPrefix(name, "time.Unix") && vetrules.Name(callee) == callee.Name() && c.isReadAsDate(n):
		c.add(u, n, finding{Rule: zoneRule}, hazards[vetrules.Zone].message, "the date of "+name)
	case c.givesAddress(n, call, name) && c.matters(n):
		c.add(u, n, finding{Rule: addressRule}, "addresses differ from run to run; order and name objects by an ID")
	}
}

// isReadAsDate reports whether the calendar of a time is read, at once or from a
// variable that is not given another zone right away.
func (c *collector) isReadAsDate(n cursor) bool {
	isRead := func(use cursor) bool {
		method, ok := use.Parent().Node().(*ast.SelectorExpr)
		return ok && slices.Contains(calendar, method.Sel.Name) && c.matters(use)
	}
	s, ok := n.Parent().Node().(*ast.AssignStmt)
	if !ok {
		return isRead(n)
	}
	v, _ := c.base(change{target: s.Lhs[min(n.ParentEdgeIndex(), len(s.Lhs)-1)]})
	uses := c.uses[v]
	isReplaced := len(uses) > 0 && uses[0].ParentEdgeKind() == edge.AssignStmt_Lhs && uses[0].Parent().Parent() == n.Parent().Parent()
	return !isReplaced && slices.ContainsFunc(uses, isRead)
}

// givesAddress reports whether a call turns an address into a number or a text.
func (c *collector) givesAddress(n cursor, call *ast.CallExpr, name string) bool {
	unsafePointer := types.Typ[types.UnsafePointer]
	if c.TypesInfo.Types[call.Fun].IsType() && c.TypesInfo.TypeOf(call.Args[0]) == unsafePointer && isInteger(c.TypesInfo.TypeOf(call)) {
		// Arithmetic that ends in a pointer again is as good as an index.
		for outer := range n.Enclosing((*ast.CallExpr)(nil)) {
			if c.TypesInfo.TypeOf(outer.Node().(ast.Expr)) == unsafePointer {
				return false
			}
		}
		return true
	}
	if name == "fmt.Sprintf" {
		format := c.TypesInfo.Types[call.Args[0]].Value
		return format != nil && strings.Contains(constant.StringVal(format), "%p")
	}
	return name == "reflect.Pointer" || name == "reflect.UnsafeAddr"
}
