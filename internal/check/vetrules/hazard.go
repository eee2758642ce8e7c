// Package vetrules has what laige-vet shares with other packages, which is its baseline, its hazards and its result.
//
// It knows which parts of the standard library give different results
// on different machines or runs. The analyzer reports them, and the search for a
// source line suspects them first.
package vetrules

import (
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A Kind is a reason why a result can vary. The zero Kind is none.
type Kind int

// The kinds.
const (
	Clock Kind = iota + 1
	Zone
	Environment
	Random
	MapOrder
	Pool
	UnstableSort
	Math
)

// known lists functions and variables by package. A method is Type.Method.
var known = map[string]map[Kind]string{
	"time": {
		Clock: "Now Since Until After AfterFunc Tick NewTimer NewTicker",
		Zone:  "Local Time.Local",
	},
	"context":      {Clock: "WithTimeout WithDeadline"},
	"os":           {Environment: "Getenv LookupEnv Environ ExpandEnv Args Hostname Getpid Getppid Getuid Getwd Executable UserHomeDir"},
	"runtime":      {Environment: "NumCPU GOMAXPROCS NumGoroutine ReadMemStats"},
	"crypto/rand":  {Random: "Read Reader Int Prime Text"},
	"hash/maphash": {Random: "MakeSeed"},
	"maps":         {MapOrder: "All Keys Values"},
	"reflect":      {MapOrder: "Value.MapKeys Value.MapRange"},
	"sync":         {MapOrder: "Map.Range", Pool: "Pool.Get"},
	"sort":         {UnstableSort: "Sort Slice"},
	"slices":       {UnstableSort: "SortFunc SortedFunc"},
	"math": {
		Math: "Sin Cos Tan Sincos Asin Acos Atan Atan2 Sinh Cosh Tanh Asinh Acosh Atanh Exp Exp2 Expm1 Log Log2 Log10 Log1p " +
			"Pow Cbrt Hypot Erf Erfc Erfinv Erfcinv Gamma Lgamma J0 J1 Jn Y0 Y1 Yn",
	},
	"math/cmplx":            {Math: "Abs Exp Log Pow Sqrt Sin Cos Tan Phase Polar Rect"},
	"golang.org/x/exp/maps": {MapOrder: "Keys Values"},
}

// Of returns why a function's result, or a package variable, can vary.
func Of(object types.Object) Kind {
	if object == nil || object.Pkg() == nil {
		return 0
	}
	path, name := object.Pkg().Path(), Name(object)
	if _, isFunc := object.(*types.Func); !isFunc && object.Parent() != object.Pkg().Scope() {
		return 0
	}
	if _, isFunc := object.(*types.Func); isFunc && (path == "math/rand" || path == "math/rand/v2") {
		switch {
		case name == "Rand.NormFloat64" || name == "Rand.ExpFloat64":
			return Math
		case !strings.Contains(name, ".") && !strings.HasPrefix(name, "New") && name != "Seed":
			return Random
		}
	}
	for kind, names := range known[path] {
		if slices.Contains(strings.Fields(names), name) {
			return kind
		}
	}
	return 0
}

var orderless = strings.Fields("slices.Sorted slices.SortedFunc slices.SortedStableFunc slices.Max slices.Min slices.Contains maps.Collect maps.Insert len")

// IsOrderless reports whether a function's result does not show the order of its argument. The function may be nil.
func IsOrderless(f types.Object) bool {
	if f == nil {
		return false
	}
	name := f.Name()
	if f.Pkg() != nil {
		name = f.Pkg().Name() + "." + name
	}
	return slices.Contains(orderless, name)
}

// Name returns an object's name, after its type's name if it is a method.
func Name(object types.Object) string {
	f, ok := object.(*types.Func)
	if !ok || f.Signature().Recv() == nil {
		return object.Name()
	}
	receiver := types.Unalias(f.Signature().Recv().Type())
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = types.Unalias(pointer.Elem())
	}
	if named, ok := receiver.(*types.Named); ok {
		return named.Obj().Name() + "." + f.Name()
	}
	return f.Name()
}

// Engine is the import path of package sim.
const Engine = "github.com/laige-go/laige/sim"

// ChangesWorld reports whether a function creates, destroys, sets or removes something in a world.
func ChangesWorld(f *types.Func) bool {
	verbs := []string{"Create", "Destroy", "Set", "Remove", "Clear"}
	return f.Pkg() != nil && f.Pkg().Path() == Engine && slices.Contains(verbs, strings.TrimSuffix(f.Name(), "Later"))
}

// Draws reports whether a function draws from one of our generators.
func Draws(f *types.Func) bool {
	draws := []string{"Rand.Uint64", "Rand.Range", "Rand.Index", "Rand.Float32"}
	return f.Pkg() != nil && f.Pkg().Path() == Engine+"/prng" && slices.Contains(draws, Name(f))
}

// Doubts is the analyzer's result. It has a number for the position of each finding, which is the lower the likelier that is a fault.
type Doubts map[token.Pos]int
