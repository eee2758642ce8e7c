package cli

import (
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/boxcheck"
)

// Peers are three or more files, grouped by who agrees with whom. The zero value has none, and prints nothing.
type Peers struct {
	Paths  []string
	Groups boxcheck.Groups
}

// PeersJSON is a part of a JSON report.
type PeersJSON struct {
	Peers []peerJSON `json:"peers,omitempty"`
	Tie   bool       `json:"tie,omitempty"`
}

type peerJSON struct {
	Group int    `json:"group"`
	File  string `json:"file"`
}

// GroupPeers returns the groups of some files, and the indexes of the two to report on. Two files have no groups.
func GroupPeers(paths []string, agree func(a, b int) (bool, error)) (p Peers, a, b int, err error) {
	if len(paths) == 2 {
		return Peers{}, 0, 1, nil
	}
	groups, err := boxcheck.GroupPeers(len(paths), agree)
	if err != nil {
		return Peers{}, 0, 0, err
	}
	a, b = groups.Pair(agree)
	return Peers{paths, groups}, a, b, nil
}

// JSON returns the groups for a JSON report.
func (p Peers) JSON() PeersJSON {
	out := PeersJSON{Tie: p.Groups.IsTie()}
	for i, members := range p.Groups {
		for _, member := range members {
			out.Peers = append(out.Peers, peerJSON{i + 1, p.Paths[member]})
		}
	}
	return out
}

// Print follows the usual report.
func (p Peers) Print(t *Tool) {
	if len(p.Groups) == 0 {
		return
	}
	for _, peer := range p.JSON().Peers {
		if !JSON.Get(t) {
			t.Printf("peer group=%d file=%s\n", peer.Group, text.Term(peer.File))
		}
	}
	t.Stdout.Flush()
	switch {
	case len(p.Groups) == 1:
		t.Say("all %d agree", len(p.Paths))
	case p.Groups.IsTie():
		t.Say("this is a tie: no group is the largest, so side a is no more right than side b; hold each against a replay")
	default:
		t.Say("%d of %d agree with side a, so side b is the odd one", len(p.Groups[0]), len(p.Paths))
	}
}
