package track

import (
	"path"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/laige-go/laige/internal/track/linked"
)

// The name of a generic type has its arguments without their packages. If a field uses an
// argument, the field's type says which package that is from. If none does, nothing would
// tell Signal[player.Died] from Signal[enemy.Died], and an interface may hold either. So
// there the name keeps the package. All other names must stay as stored checksums have them.

// qualifiedArgument matches the path of a package, a dot and a name.
var qualifiedArgument = regexp.MustCompile(`([\pL\pN_./%~-]+)\.([\pL\pN_]+)`)

// asBoxed returns the shape of a complete type as an interface holds it.
func (p *planner) asBoxed(s *shape) *shape {
	if boxed, ok := p.asBoxes[s]; ok {
		return boxed
	}
	boxed := s
	if name := typeNameWith(s.goType, s.namerOfArguments()); name != s.image.Name {
		boxed = new(*s)
		boxed.image = new(*s.image)
		boxed.image.Name, boxed.id = name, p.shapeCount
		p.shapeCount++
	}
	p.asBoxes[s] = boxed
	return boxed
}

// namerOfArguments returns a function that names an argument of a generic type in the shape's name.
func (s *shape) namerOfArguments() func(generic reflect.Type, packagePath, name string) string {
	used := sync.OnceValue(func() map[string]bool { return s.namedTypes(map[string]bool{}, shapeSet{}) })
	return func(generic reflect.Type, packagePath, name string) string {
		if packagePath == generic.PkgPath() || used()[packagePath+"."+name] {
			return name
		}
		if mainPaths()[packagePath] {
			return "main." + name
		}
		return path.Base(packagePath) + "." + name
	}
}

// namedTypes adds the types that a shape leads to, by the paths of their packages and their bare names.
func (s *shape) namedTypes(found map[string]bool, seen shapeSet) map[string]bool {
	if s == nil || seen[s] {
		return found
	}
	seen[s] = true
	found[s.goType.PkgPath()+"."+bareName(s.goType)] = true
	for _, f := range s.fields {
		f.shape.namedTypes(found, seen)
	}
	return s.elem.namedTypes(found, seen)
}

// mainPaths has the path of package main. In a test, that is not "main".
var mainPaths = sync.OnceValue(func() map[string]bool {
	paths := map[string]bool{}
	for _, t := range linked.Types() {
		if t.Name() != "" && strings.HasPrefix(t.String(), "main.") {
			paths[t.PkgPath()] = true
		}
	}
	return paths
})
