package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/history/journal"
)

func TestStopsOfTicksWithTheirOwnSteps(t *testing.T) {
	describe := func(stops []stop) string {
		var words []string
		for _, s := range stops {
			if s.parting != nil {
				words = append(words, fmt.Sprintf("%v/%v", s.parting.A, s.parting.B))
			} else {
				words = append(words, fmt.Sprint(s.name, int(s.labels[0]-journal.FirstSystem), int(s.labels[1]-journal.FirstSystem)))
			}
		}
		return strings.Join(words, ", ")
	}
	all, fewer := strings.Fields("move think move end"), strings.Fields("move move end")
	if got, want := describe(commonStops(all, fewer)), "move0 0, move2 1, end3 2"; got != want {
		t.Errorf("the common stops are %q, want %q", got, want)
	}
	if got, want := describe(stopsUntilParting(all, fewer)), "move0 0, think/move"; got != want {
		t.Errorf("the stops until they part are %q, want %q", got, want)
	}
}
