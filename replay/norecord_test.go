//go:build laige_norecord

package replay

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"github.com/laige-go/laige/sim"
)

func TestNoRecordBuild(t *testing.T) {
	var events bytes.Buffer
	e, path := must(sim.NewEngine(gameOf(func(*sim.World) {}))), tempPath(t)
	_, err := Record(e, path, RecordOptions{Logger: slog.New(slog.NewTextHandler(&events, nil))})
	wantError(t, err, sim.ErrInvalidArgument, "laige_norecord")
	wantFiles(t, path)
	if !strings.Contains(events.String(), "replay/record_disabled") {
		t.Errorf("events: %s", &events)
	}
	ok(e.Step(nil))
}
