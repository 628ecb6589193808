package deadlock

import (
	"fmt"
	"slices"
	"strings"
)

// lineLimit keeps a report on one screen.
const lineLimit = 14

// line is some ranks that are alike.
type line struct {
	ranks []int
	state string
}

func grouped(ranks []int, state func(rank int) string) (lines []line) {
	at := map[string]int{}
	for _, rank := range ranks {
		text := state(rank)
		i, seen := at[text]
		if !seen {
			i = len(lines)
			at[text] = i
			lines = append(lines, line{state: text})
		}
		lines[i].ranks = append(lines[i].ranks, rank)
	}
	return lines
}

// relative names a peer by its distance, the short way round the ring of all the ranks.
func relative(rank, size int) func(peer int) string {
	return func(peer int) string {
		if peer < 0 {
			return peerName(peer)
		}
		half := (size - 1) / 2
		distance := (peer-rank+size+half)%size - half
		if distance == 0 {
			return "itself"
		}
		return fmt.Sprintf("its rank%+d", distance)
	}
}

// Table has a line for each group of ranks that are alike: in the same place, and waiting for the same ranks or the
// same neighbours.
func Table(job []Rank) string {
	// Fewer ranks than this read better with their peers' own numbers.
	const worthFolding = 3
	all := make([]int, len(job))
	for rank := range all {
		all[rank] = rank
	}
	absolutely := func(rank int) string { return job[rank].State() }
	relatively := func(rank int) string { return job[rank].state(relative(rank, len(job))) }

	var lines []line
	var unfolded []int
	for _, l := range grouped(all, absolutely) {
		if len(l.ranks) >= worthFolding || len(job[l.ranks[0]].Awaits) == 0 {
			lines = append(lines, l)
		} else {
			unfolded = append(unfolded, l.ranks...)
		}
	}
	slices.Sort(unfolded)
	for _, l := range grouped(unfolded, relatively) {
		if len(l.ranks) >= worthFolding {
			lines = append(lines, l)
		} else {
			lines = append(lines, grouped(l.ranks, absolutely)...)
		}
	}
	slices.SortFunc(lines, func(a, b line) int { return a.ranks[0] - b.ranks[0] })
	return layOut(job, lines)
}

// layOut shows the first line for each place before any second one, since the odd one out is the likely culprit.
func layOut(job []Rank, lines []line) string {
	placeOf := func(l line) string { return job[l.ranks[0]].where() }
	unseen := map[string]bool{}
	for _, l := range lines {
		unseen[placeOf(l)] = true
	}
	var text []string
	var left []int
	for _, l := range lines {
		hasRoom := len(text) < lineLimit && (unseen[placeOf(l)] || len(text)+len(unseen) < lineLimit)
		if hasRoom {
			text = append(text, Ranks(l.ranks)+": "+l.state)
			delete(unseen, placeOf(l))
		} else {
			left = append(left, l.ranks...)
		}
	}
	if len(left) > 0 {
		slices.Sort(left)
		text = append(text, Ranks(left)+": "+leftOut(job, left))
	}
	if slices.ContainsFunc(job, func(r Rank) bool { return r.Call != "" && r.Place.File == "" }) {
		text = append(text, "(build with -g to see files and lines)")
	}
	return strings.Join(text, "\n")
}

func leftOut(job []Rank, ranks []int) string {
	if slices.ContainsFunc(ranks, func(rank int) bool { return job[rank].Call == "" }) {
		return "elsewhere, or waiting with other peers or tags"
	}
	return "waiting too, with other peers or tags"
}
