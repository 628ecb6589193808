package watch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/deadlock/counts"
	"rankyoke/core/place/bind"
)

// picture is a whole job, put together from its nodes' answers.
type picture struct {
	*counts.Verdict
	folder folder
	job    []*counts.Rank
	// longest is the wait that has lasted longest.
	longest reported
	silent  []roster
	// unlisted are the ranks of which the folder knows nothing.
	unlisted []int
	// unshared says why the folder is this node's alone, if that is known.
	unshared error
	// twice says that some rank was reported by two processes.
	twice bool
}

func newPicture(f folder, r replies) *picture {
	p := &picture{folder: f, silent: r.silent}
	for _, node := range slices.Sorted(maps.Keys(r.answers)) {
		p.add(r.answers[node])
	}
	for _, node := range slices.Sorted(maps.Keys(r.left)) {
		if r.answers[node] == nil {
			p.add(r.left[node])
		}
	}
	for _, node := range r.silent {
		p.grow(node.Size)
	}
	p.Verdict = counts.Judge(p.job)
	if p.twice && p.Deadlocked {
		p.Deadlocked = false
		p.Unproved = "two jobs share " + string(f)
	}
	p.describeAbsent()
	return p
}

func (p *picture) grow(size int) {
	if size > len(p.job) && size <= bind.MaxRanks {
		p.job = append(p.job, make([]*counts.Rank, size-len(p.job))...)
	}
}

func (p *picture) add(a *answer) {
	for i := range min(len(a.Ranks), len(a.Waited)) {
		r := &a.Ranks[i]
		p.grow(r.Size)
		if r.Rank < 0 || r.Rank >= len(p.job) || p.job[r.Rank] != nil {
			p.twice = true
			continue
		}
		p.job[r.Rank] = r
		isLonger := a.Waited[i] > p.longest.Waited || a.Waited[i] == p.longest.Waited && r.Rank < p.longest.Rank
		if isLonger {
			p.longest = reported{Rank: r.Rank, Progress: r.Progress, Waited: a.Waited[i]}
		}
	}
}

func (p *picture) describeAbsent() {
	// More names than this would not fit a line.
	const mostNamed = 4
	var hosts []string
	for _, node := range p.silent[:min(len(p.silent), mostNamed)] {
		hosts = append(hosts, node.Host)
	}
	silence := fmt.Sprintf("on %s, which does not answer", strings.Join(hosts, ", "))
	if len(p.silent) > mostNamed {
		hosts = append(hosts, "...")
	}
	if len(p.silent) > 1 {
		silence = fmt.Sprintf("on %d nodes that do not answer (%s)", len(p.silent), strings.Join(hosts, ", "))
	}
	for _, node := range p.silent {
		for _, rank := range node.Ranks {
			if rank >= 0 && rank < len(p.job) && p.job[rank] == nil {
				p.Ranks[rank].Remark = silence
			}
		}
	}
	for rank, r := range p.job {
		if r == nil && p.Ranks[rank].Remark == "" {
			p.Ranks[rank].Remark = "not in this report"
			p.unlisted = append(p.unlisted, rank)
		}
	}
}

// cause puts what the watchers could not see before any guess from what they could.
func (p *picture) cause() *fault.Error {
	if len(p.silent) == 0 {
		return p.Cause
	}
	return fault.New(abi.ErrOther,
		"%s does not answer: it is down or cut off, or its watcher has died", p.silent[0].Host).
		Fix("check that node; if it is healthy, check that it can reach %s", p.folder)
}

// explanation is the table and what follows it. Its remedy may be empty.
func (p *picture) explanation() *fault.Error {
	lines := []string{deadlock.Table(p.Ranks)}
	remedy := ""
	if cause := p.cause(); cause != nil {
		lines = append(lines, "likely cause: "+cause.Cause)
		remedy = cause.Remedy
	}
	if p.Unproved != "" {
		lines = append(lines, "this looks like a deadlock, but is not proved: "+p.Unproved)
	}
	if len(p.unlisted) > 0 {
		why := fmt.Sprintf("the other nodes do not share %s, or their ranks are not watched", p.folder)
		if p.unshared != nil {
			why = fmt.Sprint("the nodes have nowhere to meet: ", p.unshared)
		}
		lines = append(lines, "this is only a part of the job, because "+why)
		remedy = "set " + folderVariable + " to a folder that every node can write, and give RYK_STALL to every rank"
	}
	return fault.New(abi.ErrOther, "%s", strings.Join(lines, "\n")).Fix("%s", remedy)
}

func (p *picture) report(endsJob bool) string {
	explained := p.explanation()
	heading := "stall"
	summary := fmt.Sprintf("rank %d has waited for %s; the job goes on",
		p.longest.Rank, counts.Seconds(p.longest.Waited))
	if p.Deadlocked {
		heading = "error"
		summary = "deadlock: every rank is waiting, and no message can be delivered"
	}
	if p.Deadlocked && endsJob {
		explained.Cause += "\nthe job is ended, because RYK_STALL_END is on"
	} else if p.Deadlocked {
		explained.Cause += "\nthe job will never go on: cancel it, or set RYK_STALL_END=on to have it ended"
	}
	explained.Cause = summary + "\n" + explained.Cause
	return p.inProgramsNames(fault.Report(heading, explained))
}

func (p *picture) inProgramsNames(text string) string {
	if first := cmp.Or(p.job...); first != nil && first.OwnNames {
		return text
	}
	return abi.InStandardNames(text)
}
