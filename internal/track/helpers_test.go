package track_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/internal/track/shape"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tryTracking[T any](value *T, opts scan.Options) (*track.Tracker, error) {
	return track.New([]scan.Root{{Name: "game", Pointer: reflect.ValueOf(value)}}, opts)
}

func tracking[T any](value *T, skips ...string) *track.Tracker {
	return must(tryTracking(value, scan.Options{Rules: skipRules(skips)}))
}

// imageOf returns a copy that outlasts the tracker's next use.
func imageOf(t *track.Tracker) *graph.Image {
	image := new(graph.Image)
	image.CopyFrom(t.View())
	if err := t.Check(); err != nil {
		panic(err)
	}
	return image
}

// listing returns an image's fields, one to a line.
func listing(image *graph.Image) string {
	var b strings.Builder
	for f := range must(graph.Parse(*image)).Fields {
		b.WriteString(f.Path.String() + " " + f.Value.String() + "\n")
	}
	return b.String()
}

// differences returns the lines that a report would have.
func differences(a, b *graph.Image) string {
	finding := must(diff.Graphs(must(graph.Parse(*a)), must(graph.Parse(*b)), 64))
	var lines strings.Builder
	for _, f := range diff.Print(finding.Fields()) {
		lines.WriteString(f.Name + " a=" + f.A + " b=" + f.B + "\n")
	}
	return lines.String()
}

func wantLines(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func skipRules(names []string) (rules []shape.Rule) {
	for _, name := range names {
		rules = append(rules, shape.Rule{Verb: shape.Skip, Text: name})
	}
	return rules
}
