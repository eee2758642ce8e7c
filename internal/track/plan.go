package track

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

// A planner compiles the shape of each type once. All trackers with the same
// rules share one, because a sync test sets up thousands of worlds.
type planner struct {
	rules []Rule

	mu     sync.Mutex
	shapes map[reflect.Type]*shape

	// unlinked holds the shapes of references whose elem is still to come. A type
	// can lead to itself only through these.
	unlinked []*shape

	// boxed holds the shapes that have been met in an interface.
	boxed []*shape

	// asBoxes has what asBoxed has returned, and shapeCount counts all shapes.
	asBoxes    map[*shape]*shape
	shapeCount int
}

// planners maps the text of a list of rules to its planner.
var planners sync.Map

func plannerFor(rules []Rule) *planner {
	var key strings.Builder
	for _, r := range rules {
		// Two types may print alike, so the key has the address too.
		fmt.Fprintf(&key, "%v%p", r, r.Type)
	}
	p, _ := planners.LoadOrStore(key.String(), &planner{rules: slices.Clone(rules), shapes: map[reflect.Type]*shape{}, asBoxes: map[*shape]*shape{}})
	return p.(*planner)
}

// plan returns the shape of a type, complete with all that it leads to.
func (p *planner) plan(t reflect.Type) *shape {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.compile(t)
	for len(p.unlinked) > 0 {
		ref := p.unlinked[0]
		p.unlinked = p.unlinked[1:]
		if ref.image.Kind == graph.Map {
			ref.elem = p.compileEntry(ref.goType)
		} else {
			ref.elem = p.compile(target(ref.goType))
		}
		ref.image.Elem = ref.elem.image
	}
	return s
}

// planBoxed is plan for a type that an interface holds.
func (p *planner) planBoxed(t reflect.Type) *shape {
	s := p.plan(t)
	p.mu.Lock()
	defer p.mu.Unlock()
	s = p.asBoxed(s)
	if !s.skipped && !slices.Contains(p.boxed, s) {
		p.boxed = append(p.boxed, s)
	}
	return s
}

// allBoxed returns what any world of the process has had in an interface.
func (p *planner) allBoxed() []*shape {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.boxed)
}

func (p *planner) newShape(t reflect.Type) *shape {
	s := &shape{image: &graph.Type{Kind: graph.Struct, Name: typeName(t)}, goType: t, id: p.shapeCount}
	p.shapeCount++
	s.size.memory = int(t.Size())
	p.shapes[t] = s
	return s
}

func (p *planner) compile(t reflect.Type) *shape {
	if s, ok := p.shapes[t]; ok {
		return s
	}
	s := p.newShape(t)
	s.codec = codecFor(t)
	s.rules = typeRules(p.rules, t)
	switch kind := t.Kind(); {
	case s.rules != nil:
		s.skipped, s.partial = true, t.Size() > 0
	case t.Size() == 0:
	case isLeftOut(t):
		s.partial = true
		p.planFunctions(s)
	case isOpaque(t):
		s.refusal = "is a " + t.String() + ", whose memory only the standard library understands"
	case s.codec != nil:
		s.image.Kind = graph.Printed
	case numberKind(t) != 0:
		s.image.Kind, s.image.Number = graph.Number, numberKind(t)
	case kind == reflect.String:
		s.image.Kind = graph.String
	case kind == reflect.Interface:
		s.image.Kind = graph.Interface
	case refKind(t) != 0:
		s.image.Kind = refKind(t)
		p.unlinked = append(p.unlinked, s)
	case kind == reflect.Array:
		s.elem = p.compile(t.Elem())
		s.image.Kind, s.image.Len, s.image.Elem = graph.Array, t.Len(), s.elem.image
		s.partial, s.hasConst = s.elem.partial, s.elem.hasConst
	case kind == reflect.Complex64:
		s.addComplex(p.compile(reflect.TypeFor[float32]()))
	case kind == reflect.Complex128:
		s.addComplex(p.compile(reflect.TypeFor[float64]()))
	case kind == reflect.Struct:
		p.addFields(s)
	default:
		s.refusal = "is of the type " + t.String() + ", which does not say what it points to"
	}
	s.finish()
	if t.ConvertibleTo(builderType) {
		markAppendOnly(s.ops)
		markAppendOnly(s.hintOps)
	}
	return s
}

var builderType = reflect.TypeFor[strings.Builder]()

func markAppendOnly(ops []op) {
	for i := range ops {
		ops[i].appendOnly = ops[i].kind == opSlice
	}
}

// planFunctions gives a type that is left out its hint ops, if it holds functions.
func (p *planner) planFunctions(s *shape) {
	switch {
	case innermostType(s.goType).Kind() != reflect.Func:
		return
	case s.goType.Kind() == reflect.Array:
		s.addHintOps(extent{}, op{kind: opArray, count: s.goType.Len(), shape: p.compile(s.goType.Elem())})
	default:
		s.addHintOps(extent{}, op{kind: opFunction, shape: s})
	}
	s.functionsSum = xxh3.HashString(s.image.Name)
}

func (p *planner) addFields(s *shape) {
	for f := range s.goType.Fields() {
		skips := append(fieldRules(p.rules, Skip, s.goType, f.Name), typeRules(p.rules, f.Type)...)
		consts := fieldRules(p.rules, Const, s.goType, f.Name)
		s.rules = slices.Concat(s.rules, skips, consts)
		switch {
		case f.Name == "_" || f.Type.Size() == 0:
		case len(skips) > 0 || f.Tag.Get("laige") == "-":
			s.partial = true
			s.skippedFields++
			if len(skips) > 0 && f.Type.Kind() != reflect.Pointer && holdsFunction(f.Type, 3) && s.isNamed() {
				s.skippedCallbacks = append(s.skippedCallbacks, bareName(s.goType)+"."+f.Name)
			}
		case isLeftOut(f.Type):
			s.partial = true
			part := p.compile(f.Type)
			s.addHintOps(extent{memory: int(f.Offset)}, part.hintOps...)
			s.addFunctionsSum(f.Name, part)
		default:
			s.addField(f.Name, int(f.Offset), p.compile(f.Type))
			if len(consts) > 0 {
				s.fields[len(s.fields)-1].constRule, s.hasConst = consts[0], true
			}
		}
	}
}

// compileEntry returns the shape of a struct that holds a key and a value of a map.
func (p *planner) compileEntry(mapType reflect.Type) *shape {
	// The tag sets the type apart from any that a game declares.
	t := reflect.StructOf([]reflect.StructField{{Name: "Key", Type: mapType.Key(), Tag: `laige:"key"`}, {Name: "Value", Type: mapType.Elem()}})
	if s, ok := p.shapes[t]; ok {
		return s
	}
	s := p.newShape(t)
	s.mapType = mapType
	for f := range t.Fields() {
		s.addField(f.Name, int(f.Offset), p.compile(f.Type))
	}
	if s.fields[0].shape.partial {
		s.refusal = "has a key of which some part is left out, so the keys have no order"
	}
	s.finish()
	return s
}

func (s *shape) addField(name string, offset int, part *shape) {
	s.fields = append(s.fields, field{name: name, offset: extent{memory: offset}, shape: part})
	s.image.Fields = append(s.image.Fields, graph.Field{Name: asWord(name), Type: part.image})
	s.partial = s.partial || part.partial
	s.hasConst = s.hasConst || part.hasConst
}

func (s *shape) addFunctionsSum(name string, part *shape) {
	if part.functionsSum != 0 {
		s.functionsSum = xxh3.HashStringSeed(name, s.functionsSum) + part.functionsSum
	}
}

func (s *shape) addComplex(part *shape) {
	s.addField("real", 0, part)
	s.addField("imag", part.size.memory, part)
}

// opKinds has the op for each kind that needs exactly one.
var opKinds = map[graph.Kind]opKind{
	graph.Number: opNumber, graph.String: opString, graph.Printed: opPrinted, graph.Struct: opEmpty,
	graph.Pointer: opPointer, graph.Slice: opSlice, graph.Map: opMap, graph.Interface: opInterface,
}

// finish works out the size and the ops of a shape whose parts are known.
func (s *shape) finish() {
	if err := s.image.Measure(); err != nil {
		s.refusal = err.Error()
		return
	}
	s.size.image = s.image.Size
	switch kind := s.image.Kind; {
	case len(s.fields) > 0:
		for i := range s.fields {
			f := &s.fields[i]
			f.offset.image = s.image.Fields[i].Offset
			s.addOps(f.offset, f.shape.ops...)
			s.addHintOps(f.offset, f.shape.hintOps...)
			s.addFunctionsSum(f.name, f.shape)
		}
	case kind == graph.Array && s.elem.bulk,
		kind == graph.Number && s.size.memory == s.size.image && (s.size.memory == 1 || !cpu.IsBigEndian):
		s.addOps(extent{}, op{kind: opBytes, count: s.size.memory})
	case kind == graph.Array:
		s.addOps(extent{}, op{kind: opArray, count: s.image.Len, shape: s.elem})
		if len(s.elem.hintOps) > 0 {
			s.addHintOps(extent{}, s.ops...)
			s.addFunctionsSum("[]", s.elem)
		}
	default:
		s.addOps(extent{}, op{kind: opKinds[kind], shape: s})
		if kind == graph.Slice || s.codec == timeCodec || s.codec == zoneCodec {
			s.addHintOps(extent{}, s.ops...)
		}
	}
}
