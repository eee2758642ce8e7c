package cli

import (
	"errors"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/base/fault"
)

func TestEachRemedyHasAFlag(t *testing.T) {
	for i, words := range flagWording {
		remedy := fault.Remedy(i)
		err := InStage("log", fault.At("a.lgrp", fault.IO.Errorf("it broke; %w", remedy)))
		if got := Message(err); remedy.Error() == "" || !strings.Contains(words, "--") || got != "log: io_error: a.lgrp: it broke; "+words {
			t.Errorf("%q becomes %q", err, got)
		}
	}
}

func TestAUsersTextIsNotReworded(t *testing.T) {
	name := fault.RaiseTimeout.Error()
	if got := Message(errors.New(name)); got != name {
		t.Errorf("%q becomes %q", name, got)
	}
}
