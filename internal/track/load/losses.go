package load

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
	"github.com/laige-go/laige/internal/track/snapshot"
)

// A Loss is something that a restore could not bring back.
type Loss = fields.Loss

const functionRemedy = `If a function decides play, store a kind in its place and look the function up. If it does not, give its field the tag laige:"-" or name it in sim.Skip.`

// The reasons for a loss, with their remedies.
var (
	notSaved      = Loss{Reason: "is a function, which no save brings back", Remedy: functionRemedy}
	notRolledBack = Loss{Reason: "is a function, which no rollback brings back", Remedy: functionRemedy}
	notReplaced   = Loss{Reason: "is a function that was set after Setup, which no load replaces", Remedy: functionRemedy}
	notHinted     = Loss{Reason: "is a function, and the save does not say which", Remedy: `Files of version 1 lack that. If the function does not decide play, give its field the tag laige:"-".`}
	notRewritten  = Loss{Reason: "is a function of an object that was made between ticks, which no replay brings back", Remedy: functionRemedy}
	otherSetup    = Loss{
		Reason: "is a function, and the saved world's Setup made other values than this one's",
		Remedy: "Let Setup make the same values in every world, and choose the level or the players in a tick.",
	}
	noRoom = Loss{Reason: "had more spare capacity than a load may allocate", Remedy: "Reserve that much in Setup."}
	shared = Loss{
		Reason: "is shared with another world and differs in the save, so this world now has a copy",
		Remedy: "Let Setup give each world its own copy of what the game changes.",
	}
	notImported = Loss{Reason: "is exported, but Import did not bring it back", Remedy: "Let Import restore all that Export returns."}
)

// maxLosses bounds the kinds of loss that one restore names.
const maxLosses = 8

// A lossList keeps the first loss of each kind, and names it by a graph.
type lossList struct {
	graph *graph.Graph
	all   []Loss

	// These say where the last function lay in its value.
	lastShape  *shape.Shape
	lastOffset int
}

func (l *lossList) has(kind string) bool {
	return len(l.all) == maxLosses || slices.ContainsFunc(l.all, func(lost Loss) bool { return lost.Kind == kind })
}

// add takes a loss at a place in the graph. All with one reason are of one kind.
func (l *lossList) add(p graph.Place, t *graph.Type, lost Loss) {
	if !l.has(lost.Reason) {
		lost.Field, lost.Kind = l.graph.NameAt(p, t), lost.Reason
		l.all = append(l.all, lost)
	}
}

// addFunction takes the loss of the function that lies at an offset in the memory of a block.
func (l *lossList) addFunction(block int, s *shape.Shape, offset int, lost Loss) {
	// Thousands of units may have lost the same field, and naming one takes time.
	index := offset / s.Size.Memory
	if l.lastShape == s && l.lastOffset == offset%s.Size.Memory {
		return
	}
	l.lastShape, l.lastOffset = s, offset%s.Size.Memory
	path, kind := shape.PathInType(s.GoType, l.lastOffset, s.MapType != nil)
	if l.has(kind) {
		return
	}
	lost.Field, lost.Kind = "a tracked value"+path, kind
	if l.graph != nil {
		named := l.graph.Blocks[block].Type
		if s.MapType != nil {
			named = named.Fields[1].Type
		}
		lost.Field = l.graph.NameAt(graph.Place{Block: block, Offset: index*s.Size.Image + valueOffset(s)}, named) + path
	}
	l.all = append(l.all, lost)
}

// valueOffset returns where in its image a map's entry has the value, or 0 for any other shape.
func valueOffset(s *shape.Shape) int {
	if s.MapType == nil {
		return 0
	}
	return s.Fields[1].Offset.Image
}

// A lostFunction is one that a load could not set. It lies at an offset in the
// memory of a block, and has kept the ID that it had.
type lostFunction struct {
	block, offset int
	shape         *shape.Shape
	id            uint64
	loss          *Loss
}

// Finish returns what the load has lost, and the game has not mended since.
func (l *Loader) Finish() []Loss {
	// The blocks were decoded backward, and the first unit makes a better example than the last.
	slices.SortStableFunc(l.lostFunctions, func(a, b lostFunction) int { return cmp.Compare(a.block, b.block) })
	for _, f := range l.lostFunctions {
		b := &l.loaded[f.block]
		if l.graph.Blocks[f.block].Role != graph.Memory || shape.FunctionID(f.shape, unsafe.Add(b.identity, f.offset)) == f.id {
			l.losses.addFunction(f.block, b.Shape, f.offset, *f.loss)
		}
	}
	return append(l.losses.all, l.checkImports()...)
}

// checkImports returns the first field of a loaded image that the game has not taken in.
func (l *Loader) checkImports() []Loss {
	if !l.HasExporters() || l.Look() != nil || l.Image.Equal(&l.graph.Image) {
		return nil
	}
	now, err := graph.Parse(l.Image)
	if err != nil {
		return nil
	}
	var first fields.Path
	graph.Pair(l.graph, now).Differences(func(p fields.Pair) { first = cmp.Or(first, p.Path) })
	if !slices.Contains(l.Exported(), first.Root()) {
		return nil
	}
	lost := notImported
	lost.Field, lost.Kind = first.String(), lost.Reason
	return []Loss{lost}
}

// LossesOfRollback names the functions that are no longer what they were in the snapshot.
func LossesOfRollback(s *snapshot.Snapshot) []Loss {
	var losses lossList
	for i := range s.Functions {
		f := &s.Functions[i]
		if !f.HasChanged() {
			continue
		}
		if losses.graph == nil {
			// A tracker of this process has made the image, so it is sound.
			losses.graph, _ = graph.Parse(s.Image)
		}
		losses.addFunction(f.Block, f.Owner, f.Offset, notRolledBack)
	}
	return losses.all
}
