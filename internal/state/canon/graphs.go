package canon

import (
	"cmp"

	"github.com/laige-go/laige/internal/state/graph"
)

// Graph parses the state's image.
func (s *State) Graph() (*graph.Graph, error) {
	g, err := graph.Parse(*s.Image())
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
