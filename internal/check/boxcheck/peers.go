package boxcheck

import (
	"cmp"
	"slices"
)

// This file says who agrees with whom, among three or more players.

// Groups are the indexes of the sides that agree with each other, from the largest group down.
type Groups [][]int

// GroupPeers puts each side in the first group with all of whose members it agrees.
func GroupPeers(sides int, agree func(a, b int) (bool, error)) (Groups, error) {
	var groups Groups
	var err error
	for side := range sides {
		i := slices.IndexFunc(groups, func(members []int) bool {
			return !slices.ContainsFunc(members, func(member int) bool {
				agrees, agreeErr := agree(member, side)
				err = cmp.Or(err, agreeErr)
				return !agrees
			})
		})
		switch {
		case err != nil:
			return nil, err
		case i < 0:
			groups = append(groups, []int{side})
		default:
			groups[i] = append(groups[i], side)
		}
	}
	slices.SortStableFunc(groups, func(a, b []int) int { return len(b) - len(a) })
	return groups, nil
}

// IsTie reports whether the two largest groups are equally large.
func (g Groups) IsTie() bool { return len(g) > 1 && len(g[0]) == len(g[1]) }

// Pair returns two sides to explain: one of the largest group, and one that differs from it, if any does.
func (g Groups) Pair(agree func(a, b int) (bool, error)) (a, b int) {
	if len(g) == 1 {
		return g[0][0], g[0][1]
	}
	// Sides may cover different ticks, so not every two of different groups differ.
	for _, b := range g[1] {
		for _, a := range g[0] {
			if agrees, _ := agree(a, b); !agrees {
				return a, b
			}
		}
	}
	return g[0][0], g[1][0]
}
