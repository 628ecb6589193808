package analysis

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/core/base/fault"
	"rankyoke/core/trace"
)

// Caveats are all the ways in which the timeline is not the whole story.
func (t *Timeline) Caveats() []string {
	var caveats []string
	if t.Damaged > 0 {
		caveats = append(caveats, fmt.Sprintf("the file is cut short or damaged in %s, and what was there is left out",
			fault.Count(t.Damaged, "place")))
	}
	if t.Unnamed > 0 {
		caveats = append(caveats, fmt.Sprintf("there are too many different names to keep, so %s count as %s; "+
			"leave step numbers out of names", fault.Count(t.Unnamed, "span"), otherNames))
	}
	return slices.Concat(caveats, t.missingRanks(), t.troubledRanks(), t.remarks())
}

func (t *Timeline) missingRanks() []string {
	// largestJob bounds the work that a damaged size can cause.
	const largestJob = 1 << 22
	size := 0
	known := map[int]bool{}
	for _, r := range t.Ranks {
		size = max(size, r.Size)
		known[r.Rank.Rank] = true
	}
	var missing []int
	for rank := range min(size, largestJob) {
		if !known[rank] {
			missing = append(missing, rank)
		}
	}
	if missing == nil {
		return nil
	}
	return []string{fmt.Sprintf("the job had %d ranks, and there is nothing from %s; every rank needs RYK_TRACE, "+
		"and if nodes do not share the folder, name each node's file", size, rankList(missing))}
}

func (t *Timeline) troubledRanks() (caveats []string) {
	check := func(format string, troubled func(Rank) bool) {
		var ranks []int
		for _, r := range t.Ranks {
			if troubled(r) {
				ranks = append(ranks, r.Rank.Rank)
			}
		}
		if ranks != nil {
			caveats = append(caveats, fmt.Sprintf(format, rankList(ranks)))
		}
	}
	check("more than one process wrote as %s", func(r Rank) bool { return r.Processes > 1 })
	check("%s did not finish, and the last spans may be missing", func(r Rank) bool { return r.State == trace.Running })
	check("the file took no more from %s, and the later spans are missing",
		func(r Rank) bool { return r.State == trace.Cut })
	return caveats
}

// remarks gives each note and each unfinished span once, with the ranks that have it.
func (t *Timeline) remarks() (caveats []string) {
	const noteWidth = 400
	var texts []string
	ranksOf := map[string][]int{}
	add := func(rank int, text string) {
		if ranksOf[text] == nil {
			texts = append(texts, text)
		}
		ranksOf[text] = append(ranksOf[text], rank)
	}
	for _, note := range t.Notes {
		add(note.Rank, printable(note.Text, noteWidth))
	}
	for s := range t.Spans() {
		if s.Unfinished {
			name := printable(t.Names[s.Name].Text, nameWidth)
			add(t.rankOf(s.Track), name+" never ended, and is counted to the end of the trace")
		}
	}
	for _, text := range texts {
		caveats = append(caveats, rankList(ranksOf[text])+": "+text)
	}
	return caveats
}

func rankList(ranks []int) string {
	const most = 8
	slices.Sort(ranks)
	ranks = slices.Compact(ranks)
	if len(ranks) == 1 {
		return fmt.Sprintf("rank %d", ranks[0])
	}
	numbers := strings.Trim(fmt.Sprint(ranks[:min(most, len(ranks))]), "[]")
	list := "ranks " + strings.ReplaceAll(numbers, " ", ", ")
	if len(ranks) > most {
		list += fmt.Sprintf(" and %d more", len(ranks)-most)
	}
	return list
}
