package fault

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestTheCodeStaysInFront(t *testing.T) {
	err := At("a.lgrp", At("frame 3", Malformed.Errorf("it ends early: %w", io.ErrUnexpectedEOF)))
	if want := "malformed_input: a.lgrp: frame 3: it ends early: unexpected EOF"; err.Error() != want {
		t.Errorf("got %q, want %q", err, want)
	}
	if !errors.Is(err, Malformed) || !errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, IO) {
		t.Errorf("%v matches the wrong errors", err)
	}
	if got := Detail(err); got != "a.lgrp: frame 3: it ends early: unexpected EOF" {
		t.Errorf("the detail is %q", got)
	}
}

func TestWrapKeepsAnEarlierCode(t *testing.T) {
	if got := CodeOf(IO.Wrap(Budget.Errorf("too large"))); got != Budget {
		t.Errorf("an error with a code gets %q", got)
	}
	if got := CodeOf(IO.Wrap(io.EOF)); got != IO {
		t.Errorf("an error without a code gets %q", got)
	}
	if IO.Wrap(nil) != nil || At("here", nil) != nil {
		t.Error("nil has become an error")
	}
}

func TestARemedyIsWordedForItsReader(t *testing.T) {
	flags := Wording{RaiseTimeout: "raise --timeout"}
	err := At("run-a", fmt.Errorf("it is silent; %w", RaiseTimeout))
	if got := flags.Message(err); got != "run-a: it is silent; raise --timeout" {
		t.Errorf("got %q", got)
	}
	if got := flags.Message(io.EOF); got != "EOF" {
		t.Errorf("an error without a remedy gives %q", got)
	}
	for remedy := range remedyCount {
		if remedy.Error() == "" {
			t.Errorf("remedy %d has no words", remedy)
		}
	}
}
