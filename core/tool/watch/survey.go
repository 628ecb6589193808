package watch

import (
	"os"
	"slices"
	"time"

	"rankyoke/core/engine/deadlock/counts"
)

// leader conducts one survey, while its node goes on answering like any other.
type leader struct {
	folder  folder
	number  int
	endsJob bool
	// unshared is the node's.
	unshared error
}

// reported is the stall that the job has last been told of. It goes from one survey to the next.
type reported struct {
	// Rank had waited longest, and Progress identifies its wait.
	Rank       int
	Progress   uint64
	Waited     time.Duration
	Deadlocked bool
	// Stuck says that it looked like a deadlock.
	Stuck bool
}

func (l leader) entry(kind string) string { return numbered(kind, l.number) }

func (l leader) run() {
	// Another node may have led this survey, and closed it, since this one last looked.
	if _, err := os.Stat(l.folder.path(l.entry(closed))); err == nil {
		l.folder.remove(l.entry(survey))
		return
	}
	var told reported
	_ = l.folder.read(&told, numbered(closed, l.number-1))

	p := newPicture(l.folder, l.folder.gather(l.entry(survey)))
	p.unshared = l.unshared
	if p.Deadlocked && (l.endsJob || !told.Deadlocked) {
		p.Deadlocked = l.confirm()
	}
	if p.isNews(told) {
		complain(p.report(l.endsJob))
		told = p.longest
		told.Deadlocked = p.Deadlocked
		told.Stuck = p.Unproved != ""
	}
	if p.Deadlocked && l.endsJob {
		// A launcher that sees a rank die may drop the output that it has not yet passed on.
		time.Sleep(200 * time.Millisecond)
		_ = l.folder.ask(l.entry(end))
	}

	_ = l.folder.write(told, l.entry(closed))
	l.folder.remove(l.entry(survey))
	l.folder.remove(l.entry(confirm))
	l.folder.remove(numbered(closed, l.number-1))
}

// confirm asks again, after every first answer was given. If nothing has changed, they all held at one moment.
// The pause gives a rank that was only short of a core the time to move.
func (l leader) confirm() bool {
	time.Sleep(time.Second)
	if l.folder.ask(l.entry(confirm)) != nil {
		return false
	}
	first := l.folder.list(l.entry(survey))
	second := l.folder.gather(l.entry(confirm))
	for _, node := range first {
		if a := second.answers[node]; a == nil || !a.Unchanged {
			return false
		}
	}
	return len(first) > 0
}

// isNews keeps a stall to one report each time that its length doubles, and a deadlock to one in all.
func (p *picture) isNews(told reported) bool {
	if p.longest.Waited == 0 {
		// The wait has ended by itself.
		return false
	}
	isAtWork := func(r *counts.Rank) bool { return r == nil || !r.Finalized }
	if p.longest.Waited < slowStartOrEnd && !slices.ContainsFunc(p.job, isAtWork) {
		return false
	}
	isSameStall := told.Waited > 0 && told.Rank < len(p.job) &&
		p.job[told.Rank] != nil && p.job[told.Rank].Progress == told.Progress
	switch {
	case !isSameStall:
		return true
	case told.Deadlocked:
		return false
	case p.Deadlocked, p.Unproved != "" && !told.Stuck:
		return true
	}
	// Each node doubles the time of its own ranks, so a survey may come a little early.
	return p.longest.Waited >= told.Waited*7/4
}
