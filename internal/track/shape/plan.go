package shape

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/cpu"

	"github.com/laige-go/laige/internal/state/graph"
)

// A Planner compiles the shape of each type once. All trackers with the same
// rules share one, because a sync test sets up thousands of worlds.
type Planner struct {
	rules []Rule

	mu     sync.Mutex
	shapes map[reflect.Type]*Shape

	// unlinked holds the shapes of references whose elem is still to come. A type
	// can lead to itself only through these.
	unlinked []*Shape

	// boxed holds the shapes that have been met in an interface.
	boxed []*Shape

	// asBoxes has what asBoxed has returned, and shapeCount counts all shapes.
	asBoxes    map[*Shape]*Shape
	shapeCount int
}

// planners maps the text of a list of rules to its planner.
var planners sync.Map

func PlannerFor(rules []Rule) *Planner {
	var key strings.Builder
	for _, r := range rules {
		// Two types may print alike, so the key has the address too.
		fmt.Fprintf(&key, "%v%p", r, r.Type)
	}
	p, _ := planners.LoadOrStore(key.String(), &Planner{rules: slices.Clone(rules), shapes: map[reflect.Type]*Shape{}, asBoxes: map[*Shape]*Shape{}})
	return p.(*Planner)
}

// Plan returns the shape of a type, complete with all that it leads to.
func (p *Planner) Plan(t reflect.Type) *Shape {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.compile(t)
	for len(p.unlinked) > 0 {
		ref := p.unlinked[0]
		p.unlinked = p.unlinked[1:]
		if ref.Image.Kind == graph.Map {
			ref.Elem = p.compileEntry(ref.GoType)
		} else {
			ref.Elem = p.compile(target(ref.GoType))
		}
		ref.Image.Elem = ref.Elem.Image
	}
	return s
}

// PlanBoxed is plan for a type that an interface holds.
func (p *Planner) PlanBoxed(t reflect.Type) *Shape {
	s := p.Plan(t)
	p.mu.Lock()
	defer p.mu.Unlock()
	s = p.asBoxed(s)
	if !s.Skipped && !slices.Contains(p.boxed, s) {
		p.boxed = append(p.boxed, s)
	}
	return s
}

// AllBoxed returns what any world of the process has had in an interface.
func (p *Planner) AllBoxed() []*Shape {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.boxed)
}

func (p *Planner) newShape(t reflect.Type) *Shape {
	s := &Shape{Image: &graph.Type{Kind: graph.Struct, Name: TypeName(t)}, GoType: t, ID: p.shapeCount}
	p.shapeCount++
	s.Size.Memory = int(t.Size())
	p.shapes[t] = s
	return s
}

func (p *Planner) compile(t reflect.Type) *Shape {
	if s, ok := p.shapes[t]; ok {
		return s
	}
	s := p.newShape(t)
	s.Codec = codecFor(t)
	s.Rules = TypeRules(p.rules, t)
	switch kind := t.Kind(); {
	case s.Rules != nil:
		s.Skipped, s.Partial = true, t.Size() > 0
	case t.Size() == 0:
	case isLeftOut(t):
		s.Partial = true
		p.planFunctions(s)
	case isOpaque(t):
		s.Refusal = "is a " + t.String() + ", whose memory only the standard library understands"
	case s.Codec != nil:
		s.Image.Kind = graph.Printed
	case numberKind(t) != 0:
		s.Image.Kind, s.Image.Number = graph.Number, numberKind(t)
	case kind == reflect.String:
		s.Image.Kind = graph.String
	case kind == reflect.Interface:
		s.Image.Kind = graph.Interface
	case refKind(t) != 0:
		s.Image.Kind = refKind(t)
		p.unlinked = append(p.unlinked, s)
	case kind == reflect.Array:
		s.Elem = p.compile(t.Elem())
		s.Image.Kind, s.Image.Len, s.Image.Elem = graph.Array, t.Len(), s.Elem.Image
		s.Partial, s.HasConst = s.Elem.Partial, s.Elem.HasConst
	case kind == reflect.Complex64:
		s.addComplex(p.compile(reflect.TypeFor[float32]()))
	case kind == reflect.Complex128:
		s.addComplex(p.compile(reflect.TypeFor[float64]()))
	case kind == reflect.Struct:
		p.addFields(s)
	default:
		s.Refusal = "is of the type " + t.String() + ", which does not say what it points to"
	}
	s.Finish()
	if t.ConvertibleTo(builderType) {
		markAppendOnly(s.Ops)
		markAppendOnly(s.HintOps)
	}
	return s
}

var builderType = reflect.TypeFor[strings.Builder]()

func markAppendOnly(ops []Op) {
	for i := range ops {
		ops[i].AppendOnly = ops[i].Kind == OpSlice
	}
}

// planFunctions gives a type that is left out its hint ops, if it holds functions.
func (p *Planner) planFunctions(s *Shape) {
	switch {
	case innermostType(s.GoType).Kind() != reflect.Func:
		return
	case s.GoType.Kind() == reflect.Array:
		s.addHintOps(Extent{}, Op{Kind: OpArray, Count: s.GoType.Len(), Shape: p.compile(s.GoType.Elem())})
	default:
		s.addHintOps(Extent{}, Op{Kind: OpFunction, Shape: s})
	}
	s.FunctionsSum = xxh3.HashString(s.Image.Name)
}

func (p *Planner) addFields(s *Shape) {
	followsTracked := false
	for f := range s.GoType.Fields() {
		before := len(s.Fields)
		skips := append(fieldRules(p.rules, Skip, s.GoType, f.Name), TypeRules(p.rules, f.Type)...)
		consts := fieldRules(p.rules, Const, s.GoType, f.Name)
		s.Rules = slices.Concat(s.Rules, skips, consts)
		switch {
		case f.Name == "_" || f.Type.Size() == 0:
		case len(skips) > 0 || f.Tag.Get("laige") == "-":
			s.Partial = true
			s.SkippedFields++
			if len(skips) > 0 && f.Type.Kind() != reflect.Pointer && holdsFunction(f.Type, 3) && s.IsNamed() {
				s.SkippedCallbacks = append(s.SkippedCallbacks, BareName(s.GoType)+"."+f.Name)
			}
		case isLeftOut(f.Type):
			s.Partial = true
			part := p.compile(f.Type)
			s.addHintOps(Extent{Memory: int(f.Offset)}, part.HintOps...)
			s.addFunctionsSum(f.Name, part)
		default:
			s.AddField(f.Name, int(f.Offset), p.compile(f.Type))
			s.Fields[before].FollowsTracked = followsTracked
			if len(consts) > 0 {
				s.Fields[before].ConstRule, s.HasConst = consts[0], true
			}
		}
		followsTracked = len(s.Fields) > before
	}
}

// compileEntry returns the shape of a struct that holds a key and a value of a map.
func (p *Planner) compileEntry(mapType reflect.Type) *Shape {
	// The tag sets the type apart from any that a game declares.
	t := reflect.StructOf([]reflect.StructField{{Name: "Key", Type: mapType.Key(), Tag: `laige:"key"`}, {Name: "Value", Type: mapType.Elem()}})
	if s, ok := p.shapes[t]; ok {
		return s
	}
	s := p.newShape(t)
	s.MapType = mapType
	for f := range t.Fields() {
		s.AddField(f.Name, int(f.Offset), p.compile(f.Type))
	}
	if s.Fields[0].Shape.Partial {
		s.Refusal = "has a key of which some part is left out, so the keys have no order"
	}
	s.Finish()
	return s
}

func (s *Shape) AddField(name string, offset int, part *Shape) {
	s.Fields = append(s.Fields, Field{Name: name, Offset: Extent{Memory: offset}, Shape: part})
	s.Image.Fields = append(s.Image.Fields, graph.Field{Name: AsWord(name), Type: part.Image})
	s.Partial = s.Partial || part.Partial
	s.HasConst = s.HasConst || part.HasConst
}

func (s *Shape) addFunctionsSum(name string, part *Shape) {
	if part.FunctionsSum != 0 {
		s.FunctionsSum = xxh3.HashStringSeed(name, s.FunctionsSum) + part.FunctionsSum
	}
}

func (s *Shape) addComplex(part *Shape) {
	s.AddField("real", 0, part)
	s.AddField("imag", part.Size.Memory, part)
}

// opKinds has the op for each kind that needs exactly one.
var opKinds = map[graph.Kind]opKind{
	graph.Number: OpNumber, graph.String: OpString, graph.Printed: OpPrinted, graph.Struct: OpEmpty,
	graph.Pointer: OpPointer, graph.Slice: OpSlice, graph.Map: OpMap, graph.Interface: OpInterface,
}

// Finish works out the size and the ops of a shape whose parts are known.
func (s *Shape) Finish() {
	if err := s.Image.Measure(); err != nil {
		s.Refusal = err.Error()
		return
	}
	s.Size.Image = s.Image.Size
	switch kind := s.Image.Kind; {
	case len(s.Fields) > 0:
		for i := range s.Fields {
			f := &s.Fields[i]
			f.Offset.Image = s.Image.Fields[i].Offset
			s.addOps(f.Offset, f.Shape.Ops...)
			s.addHintOps(f.Offset, f.Shape.HintOps...)
			s.addFunctionsSum(f.Name, f.Shape)
		}
	case kind == graph.Array && s.Elem.Bulk,
		kind == graph.Number && s.Size.Memory == s.Size.Image && (s.Size.Memory == 1 || !cpu.IsBigEndian):
		s.addOps(Extent{}, Op{Kind: OpBytes, Count: s.Size.Memory})
	case kind == graph.Array:
		s.addOps(Extent{}, Op{Kind: OpArray, Count: s.Image.Len, Shape: s.Elem})
		if len(s.Elem.HintOps) > 0 {
			s.addHintOps(Extent{}, s.Ops...)
			s.addFunctionsSum("[]", s.Elem)
		}
	default:
		s.addOps(Extent{}, Op{Kind: opKinds[kind], Shape: s})
		if kind == graph.Slice || s.Codec == timeCodec || s.Codec == ZoneCodec {
			s.addHintOps(Extent{}, s.Ops...)
		}
	}
	s.Words = s.findWords()
}
