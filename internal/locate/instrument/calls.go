package instrument

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/check/vetrules"
)

// library returns the function that a call makes, if that is one without probes. A method of an interface
// counts as such if the interface is a library's.
func (r *rewriter) library(call *ast.CallExpr) *types.Func {
	callee, ok := typeutil.Callee(r.Info, call).(*types.Func)
	if !ok || (callee.Pkg() != nil && r.Probed(callee.Pkg().Path())) {
		return nil
	}
	return callee
}

func pathOf(f *types.Func) string {
	if f.Pkg() == nil {
		return ""
	}
	return f.Pkg().Path()
}

// call probes a call whose results are used.
func (r *rewriter) call(call *ast.CallExpr) {
	callee := r.library(call)
	if builtin, ok := typeutil.Callee(r.Info, call).(*types.Builtin); ok && builtin.Name() == "len" && isPlainMap(r.typeOf(call.Args[0])) {
		r.length(call)
		return
	}
	if r.handsToBuiltin(call) {
		r.wrap(call, fmt.Sprintf("%s.Result(%v, ", probeName, r.site(Hand, call)), ")", func() { r.parts(call) })
		return
	}
	if callee == nil || !r.isValid(call) {
		r.parts(call)
		return
	}
	if r.iterates(call, callee) {
		return
	}
	before, count := "", 1
	if results, ok := r.typeOf(call).(*types.Tuple); ok {
		count = results.Len()
		before = map[int]string{2: probeName + ".Two(", 3: probeName + ".Three("}[count]
	}
	parts := func() { r.parts(call) }
	if r.IsForPlay {
		switch m := r.site(Hand, call); {
		case count > 3 || !r.mayHand(call, callee):
			parts()
		case count == 1:
			r.wrap(call, fmt.Sprintf("%s.Result(%v, ", probeName, m), ")", parts)
		default:
			r.wrap(call, before, fmt.Sprintf(").Result(%v)", m), parts)
		}
		return
	}
	// What the engine returns follows from the state, and would only slow a trace down.
	if count > 3 || (isEngine(pathOf(callee)) && !vetrules.Draws(callee)) {
		parts()
		return
	}
	m := r.site(Result, call)
	m.isWhole, m.Hazard, m.IsOutside = true, vetrules.Of(callee), asksOutside(callee)
	m.Library = pathOf(callee)
	if iterator := r.mapIterator(call); iterator != nil {
		m.Hazard, m.Alias = vetrules.MapOrder, r.line(iterator.Pos())
	}
	if count == 1 {
		r.observe(m, call, parts)
	} else if r.isTraced {
		r.wrap(call, before, fmt.Sprintf(").Value(%s, %v)", frameName, m), parts)
	} else {
		parts()
	}
	m.Memory = r.site(Hand, call).Memory
}

// mapIterator returns the local reflect.MapIter on which a chain of calls starts, or nil.
func (r *rewriter) mapIterator(call *ast.CallExpr) *types.Var {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return nil
	}
	if inner, ok := method.X.(*ast.CallExpr); ok {
		return r.mapIterator(inner)
	}
	if v := r.variable(method.X); v != nil && !r.isShared(method.X) && v.Type().String() == "*reflect.MapIter" {
		return v
	}
	return nil
}

func (r *rewriter) length(call *ast.CallExpr) {
	m := r.site(Load, call)
	m.Memory = r.memoryBehind(call.Args[0])
	if !r.isTraced {
		r.value(call.Args[0])
		return
	}
	r.replace(call.Pos(), call.Lparen+1, fmt.Sprintf("%s.Map(%s, %v, ", probeName, frameName, m))
	r.value(call.Args[0])
	r.insert(call.End(), ".Len()")
}

// iterates replaces a call of maps.All, Keys or Values with one whose order is a value. It reports whether it has.
func (r *rewriter) iterates(call *ast.CallExpr, callee *types.Func) bool {
	name, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || r.IsForPlay || pathOf(callee) != "maps" || vetrules.Of(callee) != vetrules.MapOrder {
		return false
	}
	m := r.site(Order, call)
	m.Hazard, m.Memory = vetrules.MapOrder, r.memoryBehind(call.Args[0])
	r.replace(call.Pos(), call.Lparen+1, fmt.Sprintf("%s.%s(%s, %v, ", probeName, callee.Name(), r.frame(), m))
	r.value(call.Args[0])
	if !slices.Contains(r.unused, r.text(name.X)) {
		r.unused = append(r.unused, r.text(name.X))
	}
	return true
}

// parts probes the function and the arguments of a call. It reports whether the call hands memory to a library.
func (r *rewriter) parts(call *ast.CallExpr) (hands bool) {
	if r.handsToBuiltin(call) {
		r.hand(call, call.Args[0], "", func() { r.value(call.Args[0]) })
		r.values(call.Args[1:]...)
		return true
	}
	if builtin, ok := typeutil.Callee(r.Info, call).(*types.Builtin); ok {
		r.builtin(builtin.Name(), call)
		return false
	}
	if r.Info.Types[call.Fun].IsType() {
		if isBasic(r.typeOf(call)) {
			r.whole(call.Args[0])
		} else {
			r.value(call.Args[0])
		}
		return false
	}
	for _, argument := range call.Args {
		if _, isLiteral := argument.(*ast.FuncLit); isLiteral {
			r.callbacks[argument] = true
			r.comparisons[argument] = strings.Contains(strings.ToLower(types.ExprString(call.Fun)), "sort")
		}
	}
	callee := r.library(call)
	if callee == nil {
		r.value(call.Fun)
		r.values(call.Args...)
		return false
	}
	hands = r.mayHand(call, callee)
	r.libraryReceiver(call, callee, hands)
	for i, argument := range call.Args {
		switch {
		case hands && r.mayBeWritten(call, callee, i):
			r.hand(call, argument, "", func() { r.value(argument) })
		case r.isShared(argument):
			r.whole(argument)
		default:
			r.value(argument)
		}
	}
	return hands
}

// handsToBuiltin reports whether a build to play takes a call of copy or clear for one of a library. Those may well write nothing.
func (r *rewriter) handsToBuiltin(call *ast.CallExpr) bool {
	builtin, ok := typeutil.Callee(r.Info, call).(*types.Builtin)
	return ok && r.IsForPlay && (builtin.Name() == "copy" || builtin.Name() == "clear") && r.isValid(call.Args[0]) && r.isHandable(call.Args[0])
}

func (r *rewriter) libraryReceiver(call *ast.CallExpr, callee *types.Func, hands bool) {
	method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !ok || r.Info.Selections[method] == nil || r.Info.Selections[method].Kind() != types.MethodVal {
		return
	}
	receiver := func() { r.receiver(method) }
	switch m := r.site(Hand, call); {
	case vetrules.ChangesWorld(callee) && r.seesStore(m) && !r.takesAddress(method):
		r.wrap(method.X, fmt.Sprintf("%s.Changes(%v, ", probeName, m), ")", receiver)
	case hands && r.takesAddress(method):
		r.hand(call, method.X, "&", receiver)
	case hands && r.isHandable(method.X):
		r.hand(call, method.X, "", receiver)
		if name, ok := method.X.(*ast.Ident); ok && vetrules.Draws(callee) && !r.isShared(name) && r.node.Pos() < r.Info.ObjectOf(name).Pos() {
			m.Alias = r.line(r.Info.ObjectOf(name).Pos())
		}
	default:
		receiver()
	}
}

// hand probes one argument of a call of a library. The operator is & if its address is what is given.
func (r *rewriter) hand(call *ast.CallExpr, argument ast.Expr, operator string, inside func()) {
	m, memory := r.site(Hand, call), r.memoryBehind(argument)
	if operator != "" {
		memory = r.memoryOf(argument, true)
	}
	m.Updates = true
	for _, word := range memory {
		if !slices.Contains(m.Memory, word) {
			m.Memory = append(m.Memory, word)
		}
	}
	if !r.seesStore(m) {
		inside()
		return
	}
	r.wrap(argument, fmt.Sprintf("%s.Hand(%v, %s", probeName, m, operator), ")", inside)
}

// readers are the packages whose functions write through nothing that is state, or whose memory must not be put back.
var readers = strings.Fields("cmp context errors log log/slog math net os reflect runtime strconv sync time unicode unicode/utf8 path path/filepath regexp")

// MayWrite reports whether a function of a library may write through what it is given.
func MayWrite(f *types.Func) bool {
	path, name := pathOf(f), f.Name()
	switch {
	case isEngine(path):
		return vetrules.Draws(f)
	case path == "" || slices.Contains(readers, path) || platform.MediaLibrary(path) != "":
		return false
	case path == "fmt":
		return strings.Contains(name, "can") || strings.HasPrefix(name, "Fprint")
	case path == "sort":
		return !strings.Contains(name, "Sorted") && !strings.HasPrefix(name, "Search")
	case path == "bytes" || path == "strings" || strings.HasPrefix(name, "Marshal"):
		return f.Signature().Recv() != nil && !strings.HasPrefix(name, "Marshal")
	case path == "slices" || path == "maps":
		startsWith := func(verb string) bool { return strings.HasPrefix(name, verb) }
		return slices.ContainsFunc(strings.Fields("Sort Reverse Insert Delete Compact Replace Copy"), startsWith) && !startsWith("Sorted")
	}
	return true
}

// mayHand reports whether a library may write through the receiver or an argument of a call.
func (r *rewriter) mayHand(call *ast.CallExpr, callee *types.Func) bool {
	return MayWrite(callee) && (callee.Signature().Recv() != nil || slices.ContainsFunc(call.Args, r.isHandable))
}

func (r *rewriter) mayBeWritten(call *ast.CallExpr, callee *types.Func, i int) bool {
	isFirstOnly := slices.Contains([]string{"slices", "maps", "sort"}, pathOf(callee)) || strings.HasPrefix(callee.Name(), "Fprint")
	return r.isHandable(call.Args[i]) && (i == 0 || !isFirstOnly)
}

// isHandable reports whether an expression may lead to memory that somebody else has too.
func (r *rewriter) isHandable(e ast.Expr) bool {
	t := r.typeOf(e)
	if pointer, ok := t.(*types.Pointer); ok {
		if named, ok := pointer.Elem().(*types.Named); ok && named.Obj().Pkg() != nil && slices.Contains(readers, named.Obj().Pkg().Path()) {
			return false
		}
	}
	_, isLiteral := ast.Unparen(e).(*ast.CompositeLit)
	_, isInterface := t.Underlying().(*types.Interface)
	return !isLiteral && !r.Info.Types[e].IsNil() && (isPointer(t) || isSlice(t) || isMap(t) || (isInterface && r.IsForPlay))
}

func (r *rewriter) builtin(name string, call *ast.CallExpr) {
	if len(call.Args) == 0 || !r.isValid(call.Args[0]) {
		r.values(call.Args...)
		return
	}
	first, rest := call.Args[0], call.Args[1:]
	writes := func(probe string) {
		m := r.site(Store, call)
		m.Memory, m.Updates = r.memoryBehind(first), name == "copy"
		if r.seesStore(m) && (isSlice(r.typeOf(first)) || isMap(r.typeOf(first))) {
			r.wrap(first, fmt.Sprintf("%s.%s(%v, ", probeName, probe, m), ")", func() { r.value(first) })
		} else {
			r.value(first)
		}
	}
	switch {
	case name == "delete" && len(rest) == 1:
		r.entry(call, first, rest[0], false)
		return
	case name == "append" && len(rest) > 0:
		writes("Append")
	case name == "copy" || name == "clear":
		writes("Fill")
	case name == "Offsetof":
		return
	default:
		r.value(first)
	}
	for _, argument := range rest {
		if name == "copy" || call.Ellipsis.IsValid() {
			r.whole(argument)
		} else {
			r.value(argument)
		}
	}
}

// asksOutside reports whether a function reads a file or a flag.
func asksOutside(f *types.Func) bool {
	return slices.Contains([]string{"flag", "os", "io/fs", "io/ioutil", "os/user"}, pathOf(f)) || (pathOf(f) == "path/filepath" && f.Name() == "Glob")
}
