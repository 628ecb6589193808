package deadlock

import (
	"fmt"
	"slices"
	"strings"
)

// lineLimit keeps a report on one screen.
const lineLimit = 14

type line struct {
	ranks []int
	state string
}

func grouped(ranks []int, state func(rank int) string) (lines []line) {
	at := map[string]int{}
	for _, rank := range ranks {
		text := state(rank)
		if _, seen := at[text]; !seen {
			at[text], lines = len(lines), append(lines, line{state: text})
		}
		lines[at[text]].ranks = append(lines[at[text]].ranks, rank)
	}
	return lines
}

// relative names a peer by its distance, round the ring of all the ranks.
func relative(rank, size int) func(peer int) string {
	return func(peer int) string {
		switch distance := (peer-rank+size+(size-1)/2)%size - (size-1)/2; {
		case peer < 0:
			return peerName(peer)
		case distance == 0:
			return "itself"
		default:
			return fmt.Sprintf("its rank%+d", distance)
		}
	}
}

// Table has a line for each group of ranks that are alike: in the same place, and waiting for the same ranks or the same neighbours.
func Table(job []Rank) string {
	all := make([]int, len(job))
	for rank := range all {
		all[rank] = rank
	}
	var lines []line
	var single []int
	for _, l := range grouped(all, func(rank int) string { return job[rank].State() }) {
		if len(l.ranks) > 2 || len(job[l.ranks[0]].Awaits) == 0 {
			lines = append(lines, l)
		} else {
			single = append(single, l.ranks...)
		}
	}
	slices.Sort(single)
	for _, l := range grouped(single, func(rank int) string { return job[rank].state(relative(rank, len(job))) }) {
		if len(l.ranks) > 2 {
			lines = append(lines, l)
		} else {
			lines = append(lines, grouped(l.ranks, func(rank int) string { return job[rank].State() })...)
		}
	}
	slices.SortFunc(lines, func(a, b line) int { return a.ranks[0] - b.ranks[0] })
	return layOut(job, lines)
}

// layOut shows the first line for each place before any second one, since the odd one out is the likely culprit.
func layOut(job []Rank, lines []line) string {
	placeOf := func(l line) string { return fmt.Sprint(job[l.ranks[0]].Call, job[l.ranks[0]].Place) }
	unseen := map[string]bool{}
	for _, l := range lines {
		unseen[placeOf(l)] = true
	}
	var text []string
	var left []int
	for _, l := range lines {
		if len(text) < lineLimit && (unseen[placeOf(l)] || len(text)+len(unseen) < lineLimit) {
			text = append(text, Ranks(l.ranks)+": "+l.state)
			delete(unseen, placeOf(l))
		} else {
			left = append(left, l.ranks...)
		}
	}
	if slices.Sort(left); len(left) > 0 {
		text = append(text, Ranks(left)+": waiting too, with other peers or tags")
	}
	if slices.ContainsFunc(job, func(r Rank) bool { return r.Call != "" && r.Place.File == "" }) {
		text = append(text, "(build with -g to see files and lines)")
	}
	return strings.Join(text, "\n")
}
