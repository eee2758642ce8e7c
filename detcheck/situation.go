package detcheck

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/protocol"
)

// situation gathers what differs between the two commands, for the advice.
func (p *pair) situation(found catch) advice.Situation {
	a, b := p.sides[0], p.sides[1]
	s := advice.Situation{
		OtherProgram:   !sameContents(proc.Locate(a.Path), proc.Locate(b.Path)),
		OtherArguments: !slices.Equal(a.Args, b.Args),
		Layouts:        found.layouts,
		HasCells:       found.hasCells,
	}
	var environments [2]map[string]string
	for side, scenario := range p.sides {
		build := found.builds[side]
		s.Foreign = s.Foreign || !build.IsGo()
		s.Sides[side].Build = build
		environments[side], s.Sides[side].Launcher = scenario.surroundings()
	}
	for _, env := range environments {
		for name := range maps.Keys(env) {
			if environments[0][name] != environments[1][name] && !slices.Contains(s.Variables, name) {
				s.Variables = append(s.Variables, name)
			}
		}
	}
	slices.Sort(s.Variables)
	return s
}

// surroundings returns a scenario's variables and its launcher. A launcher such
// as "env TZ=UTC" counts among the variables, and one that only picks cores as none.
func (s Scenario) surroundings() (variables map[string]string, launcher string) {
	settings, rest := protocol.Scenario(s).Environment(), s.Launcher
	if len(rest) > 0 && filepath.Base(rest[0]) == "env" {
		rest = rest[1:]
		for len(rest) > 0 && strings.Contains(rest[0], "=") {
			settings = append(settings, rest[0])
			rest = rest[1:]
		}
	}
	if len(rest) > 0 && filepath.Base(rest[0]) == "taskset" {
		settings, rest = append(settings, "cores="+strings.Join(rest, " ")), nil
	}
	variables = map[string]string{}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		variables[name] = value
	}
	return variables, strings.Join(rest, " ")
}

func sameContents(pathA, pathB string) bool {
	if pathA == pathB {
		return true
	}
	a, errA := os.ReadFile(pathA)
	b, errB := os.ReadFile(pathB)
	return errA == nil && errB == nil && bytes.Equal(a, b)
}
