package canon

import (
	"cmp"

	"github.com/laige-go/laige/internal/state/graph"
)

// Graph parses the state's image.
func (s *State) Graph() (g *graph.Graph, err error) {
	if g = s.checked.takeFor(s); g == nil {
		g, err = graph.Parse(*s.Image())
	}
	if err == nil && s.ConstantNames != nil {
		g.Constants = s.ConstantNames(false)
	}
	return g, err
}

// Graphs parses the images of two states that are to be compared.
func Graphs(a, b *State) (graphA, graphB *graph.Graph, err error) {
	graphA, errA := a.Graph()
	graphB, errB := b.Graph()
	if err := cmp.Or(errA, errB); err != nil {
		return nil, nil, err
	}
	// An older box has no names, and a name cannot be compared with a number.
	if graphA.Constants == nil || graphB.Constants == nil {
		graphA.Constants, graphB.Constants = nil, nil
	}
	return graphA, graphB, nil
}

// A parsedImage is a graph with the checksum of its image. To parse takes far longer than to hash.
type parsedImage struct {
	graph *graph.Graph
	sum   uint64
}

func (s *State) imageSum() uint64 { return imagePart{}.checksum(new(Hasher), s, 0, nil) }

// takeFor gives up the graph if a state has the same image, and otherwise returns nil.
func (p *parsedImage) takeFor(s *State) *graph.Graph {
	g := p.graph
	if g == nil || p.sum != s.imageSum() {
		return nil
	}
	p.graph, g.Image = nil, *s.Image()
	return g
}
