package analysis

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/core/base/fault"
	"rankyoke/core/trace"
)

// Caveats are all the ways in which the timeline is not the whole story.
func (t *Timeline) Caveats() (caveats []string) {
	say := func(format string, args ...any) { caveats = append(caveats, fmt.Sprintf(format, args...)) }
	if t.Damaged > 0 {
		say("the file is cut short or damaged in %s, and what was there is left out", fault.Count(t.Damaged, "place"))
	}
	size, known := 0, map[int]bool{}
	for _, r := range t.Ranks {
		size, known[r.Rank.Rank] = max(size, r.Size), true
	}
	var missing []int
	for rank := range min(size, 1<<22) {
		if !known[rank] {
			missing = append(missing, rank)
		}
	}
	if missing != nil {
		say("the job had %d ranks, and there is nothing from %s; every rank needs RYK_TRACE, and if nodes do not share the folder, name each node's file",
			size, rankList(missing))
	}
	for _, trouble := range []struct {
		has  func(Rank) bool
		text string
	}{
		{func(r Rank) bool { return r.Processes > 1 }, "more than one process wrote as %s"},
		{func(r Rank) bool { return r.State == trace.Running }, "%s did not finish, and the last spans may be missing"},
		{func(r Rank) bool { return r.State == trace.Cut }, "the file took no more from %s, and the later spans are missing"},
	} {
		var ranks []int
		for _, r := range t.Ranks {
			if trouble.has(r) {
				ranks = append(ranks, r.Rank.Rank)
			}
		}
		if ranks != nil {
			say(trouble.text, rankList(ranks))
		}
	}

	var texts []string
	ranksOf := map[string][]int{}
	add := func(rank int, text string) {
		ranks := ranksOf[text]
		if ranks == nil {
			texts = append(texts, text)
		}
		ranksOf[text] = append(ranks, rank)
	}
	for _, note := range t.Notes {
		add(note.Rank, printable(note.Text, 400))
	}
	for _, s := range t.Spans {
		if s.Unfinished {
			add(t.Ranks[t.Tracks[s.Track].Rank].Rank.Rank, printable(t.Names[s.Name].Text, nameWidth)+" never ended, and is counted to the end of the trace")
		}
	}
	for _, text := range texts {
		say("%s: %s", rankList(ranksOf[text]), text)
	}
	return caveats
}

func rankList(ranks []int) string {
	const most = 8
	slices.Sort(ranks)
	if ranks = slices.Compact(ranks); len(ranks) == 1 {
		return fmt.Sprintf("rank %d", ranks[0])
	}
	list := "ranks " + strings.ReplaceAll(strings.Trim(fmt.Sprint(ranks[:min(most, len(ranks))]), "[]"), " ", ", ")
	if len(ranks) > most {
		list += fmt.Sprintf(" and %d more", len(ranks)-most)
	}
	return list
}
