package shape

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
func (p *Planner) asBoxed(s *Shape) *Shape {
	if boxed, ok := p.asBoxes[s]; ok {
		return boxed
	}
	boxed := s
	if name := typeNameWith(s.GoType, s.namerOfArguments()); name != s.Image.Name {
		boxed = new(*s)
		boxed.Image = new(*s.Image)
		boxed.Image.Name, boxed.ID = name, p.shapeCount
		p.shapeCount++
	}
	p.asBoxes[s] = boxed
	return boxed
}

// namerOfArguments returns a function that names an argument of a generic type in the shape's name.
func (s *Shape) namerOfArguments() func(generic reflect.Type, packagePath, name string) string {
	used := sync.OnceValue(func() map[string]bool { return s.namedTypes(map[string]bool{}, map[*Shape]bool{}) })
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
func (s *Shape) namedTypes(found map[string]bool, seen map[*Shape]bool) map[string]bool {
	if s == nil || seen[s] {
		return found
	}
	seen[s] = true
	found[s.GoType.PkgPath()+"."+BareName(s.GoType)] = true
	for _, f := range s.Fields {
		f.Shape.namedTypes(found, seen)
	}
	return s.Elem.namedTypes(found, seen)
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
