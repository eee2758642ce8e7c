package vet

import (
	"go/types"
	"slices"
)

// underlyingTypes returns the one of an ordinary type, or all that a type parameter's constraint lists.
func underlyingTypes(t types.Type) (all []types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range u.EmbeddedTypes() {
			all = append(all, underlyingTypes(embedded)...)
		}
	case *types.Union:
		for term := range u.Terms() {
			all = append(all, underlyingTypes(term.Type())...)
		}
	default:
		all = append(all, u)
	}
	return all
}

func mayBeMap(t types.Type) bool {
	return slices.ContainsFunc(underlyingTypes(t), func(u types.Type) bool {
		_, isMap := u.(*types.Map)
		return isMap
	})
}

func mayBeFloat(t types.Type) bool {
	return slices.ContainsFunc(underlyingTypes(t), func(u types.Type) bool { return hasInfo(u, types.IsFloat) })
}

// isInteger is true for a type parameter only if all its types are integers.
func isInteger(t types.Type) bool {
	all := underlyingTypes(t)
	return len(all) > 0 && !slices.ContainsFunc(all, func(u types.Type) bool { return !hasInfo(u, types.IsInteger) })
}

func hasInfo(underlying types.Type, info types.BasicInfo) bool {
	basic, ok := underlying.(*types.Basic)
	return ok && basic.Info()&info != 0
}
