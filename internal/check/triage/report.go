// Package triage sorts a folder of players' black boxes into a few groups. The
// files come from strangers, so each is replayed in a process of its own.
package triage

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Version numbers the JSON format of a [Report].
const Version = 1

// A Report counts some boxes. Its size does not grow with their number.
type Report struct {
	Mode    string `json:"mode"`
	Version int    `json:"version"`
	Game    string `json:"game"`

	// Shards has the part of the folder, as I/N, that each merged report covers.
	Shards []string `json:"shards"`

	Boxes      int `json:"boxes"`
	OK         int `json:"ok"`
	Diverged   int `json:"diverged"`
	Unreadable int `json:"unreadable"`

	// Groups and PassedOver go from the largest down.
	Groups     []Group   `json:"groups"`
	PassedOver []Skipped `json:"passed_over"`
}

// A Key is what the boxes of a group share.
type Key struct {
	Step  string `json:"step"`
	Cause string `json:"cause"`
	Field string `json:"field"`

	// Draw is the line of a draw that only one side made. Boxes that have the same are alike, whatever it led to.
	Draw string `json:"draw,omitempty"`
}

// A Group is the boxes that diverge alike.
type Group struct {
	Boxes int `json:"boxes"`
	Key
	Example string `json:"example"`

	// Common has the facts of the builds and the notes that all of them have.
	Common map[string]string `json:"common"`
}

// Skipped is the boxes that were passed over for one reason. Why is the example's message.
type Skipped struct {
	Boxes   int    `json:"boxes"`
	Reason  Reason `json:"reason"`
	Example string `json:"example"`
	Why     string `json:"why"`
}

// A Reason says why a box has no verdict.
type Reason string

// The reasons.
const (
	Damaged   Reason = "damaged"
	OtherGame Reason = "other_game_or_version"
	NoVerdict Reason = "no_verdict"
	Crashed   Reason = "crashed"
	Hung      Reason = "hung"
)

// An Outcome is what became of one box. Without a reason or a key, it is OK.
type Outcome struct {
	Reason Reason
	Why    string

	Key   *Key
	Facts map[string]string
}

// maxGroups bounds a report. All further boxes that diverge form one group.
const maxGroups = 1000

// NewReport returns one without boxes.
func NewReport(game string) *Report {
	return &Report{Mode: "triage", Version: Version, Game: game, Groups: []Group{}, PassedOver: []Skipped{}}
}

// Add counts a box.
func (r *Report) Add(file string, o Outcome) {
	switch {
	case o.Reason != "":
		r.addSkipped(Skipped{Boxes: 1, Reason: o.Reason, Example: file, Why: o.Why})
	case o.Key != nil:
		r.addGroup(Group{Boxes: 1, Key: *o.Key, Example: file, Common: o.Facts})
	default:
		r.Boxes++
		r.OK++
	}
}

func (r *Report) addSkipped(s Skipped) {
	r.Boxes += s.Boxes
	r.Unreadable += s.Boxes
	if i := slices.IndexFunc(r.PassedOver, func(known Skipped) bool { return known.Reason == s.Reason }); i < 0 {
		r.PassedOver = append(r.PassedOver, s)
	} else if known := &r.PassedOver[i]; s.Example < known.Example {
		s.Boxes += known.Boxes
		*known = s
	} else {
		known.Boxes += s.Boxes
	}
	slices.SortFunc(r.PassedOver, func(a, b Skipped) int { return cmp.Or(b.Boxes-a.Boxes, cmp.Compare(a.Reason, b.Reason)) })
}

func (r *Report) addGroup(g Group) {
	r.Boxes += g.Boxes
	r.Diverged += g.Boxes
	isSame := func(known Group) bool { return known.Key == g.Key || (g.Draw != "" && known.Draw == g.Draw) }
	if len(r.Groups) >= maxGroups && !slices.ContainsFunc(r.Groups, isSame) {
		g.Key = Key{Step: "other", Cause: "other", Field: "other"}
	}
	if i := slices.IndexFunc(r.Groups, isSame); i < 0 {
		r.Groups = append(r.Groups, g)
	} else {
		known := &r.Groups[i]
		known.Boxes += g.Boxes
		if g.Example < known.Example {
			known.Example, known.Key = g.Example, g.Key
		}
		maps.DeleteFunc(known.Common, func(name, value string) bool { return g.Common[name] != value })
	}
	slices.SortFunc(r.Groups, func(a, b Group) int { return cmp.Or(b.Boxes-a.Boxes, cmp.Compare(a.Example, b.Example)) })
}

// Merge adds the report of another shard.
func (r *Report) Merge(other *Report) error {
	switch {
	case other.Mode != r.Mode || other.Version < 1:
		return errors.New("this is no report of --triage --json; give a folder of black boxes, or such reports")
	case other.Version > Version:
		return fmt.Errorf("the report has version %d, which is newer than this build's %d; update the tools", other.Version, Version)
	case r.Shards != nil && other.Game != r.Game:
		return fmt.Errorf("the report is of the game %q, and the others are of %q", other.Game, r.Game)
	}
	for _, shard := range other.Shards {
		if slices.Contains(r.Shards, shard) && shard != "0/1" {
			return fmt.Errorf("the shard %s comes twice; give each report once", shard)
		}
	}
	before := r.Boxes
	r.Game, r.Shards = other.Game, append(r.Shards, other.Shards...)
	r.Boxes += other.OK
	r.OK += other.OK
	for _, g := range other.Groups {
		r.addGroup(g)
	}
	for _, s := range other.PassedOver {
		r.addSkipped(s)
	}
	if r.Boxes-before != other.Boxes {
		return fmt.Errorf("the report's groups have %d boxes, and not %d; make it again", r.Boxes-before, other.Boxes)
	}
	return nil
}
