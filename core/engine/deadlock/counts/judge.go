package counts

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/source"
	"rankyoke/core/engine/deadlock"
)

// Verdict is what the counts show of a job.
type Verdict struct {
	// Ranks is for deadlock.Table. Those that did not report are zero.
	Ranks []deadlock.Rank
	// Deadlocked says that no rank can ever go on, provided that the reports held at one moment.
	Deadlocked bool
	// Cause is the likely one, or nil if the job may only be slow.
	Cause *fault.Error
	// Unproved says why a job that looks deadlocked is not known to be.
	Unproved string
}

// outlook says whether an operation can complete while no rank starts anything.
type outlook uint8

const (
	unknown outlook = iota
	possible
	hopeless
	// These are sends for which no receive is posted, and which are small enough to have been buffered. Within a
	// node that takes no time, so one that is still waited for was not. Between nodes it may be on a slow link.
	unmatchedNearby
	unmatchedFarAway
)

func (o outlook) isUnmatched() bool {
	return o == hopeless || o == unmatchedNearby || o == unmatchedFarAway
}

type judge struct {
	job   []*Rank
	seats map[seatKey]seat
	// underWay lists the messages to each rank, and bySender indexes a list once a send has needed it.
	underWay [][]underWay
	bySender map[int]map[channel]*underWay
	// overcounted says that some rank has received more than was counted as sent.
	overcounted bool
	attendances map[collectiveKey]*attendance
	finder      source.Finder
}

// Judge takes each rank's report, or nil for one that has made none.
func Judge(job []*Rank) *Verdict {
	j := &judge{
		job:         job,
		seats:       seatsOf(job),
		underWay:    make([][]underWay, len(job)),
		bySender:    map[int]map[channel]*underWay{},
		attendances: map[collectiveKey]*attendance{},
	}
	j.findUnderWay()
	v := &Verdict{Ranks: make([]deadlock.Rank, len(job))}
	looksStuck := true
	for world, r := range job {
		if r == nil {
			looksStuck = false
			continue
		}
		s := j.describe(world, &v.Ranks[world])
		looksStuck = looksStuck && s.looksStuck
		v.Unproved = cmp.Or(v.Unproved, s.unproved)
	}
	j.describeOutsiders(v.Ranks)
	if j.overcounted {
		v.Unproved = cmp.Or(v.Unproved, "some messages were sent by calls that are not watched")
	}
	// A job whose ranks have all finalized is only slow to end.
	looksStuck = looksStuck && slices.ContainsFunc(job, func(r *Rank) bool { return !r.hasLeft() })
	if !looksStuck {
		v.Unproved = ""
	}
	v.Deadlocked = looksStuck && v.Unproved == ""
	v.Cause = j.likelyCause(v.Ranks, looksStuck)
	return v
}

func (r *Rank) hasLeft() bool { return r.Finalized || r.Activity == Ended }

// standing is the verdict on a rank or on one of its waits.
type standing struct {
	looksStuck bool
	// unproved says why it may yet go on, though it looks stuck.
	unproved string
}

func (j *judge) describe(world int, into *deadlock.Rank) standing {
	r := j.job[world]
	into.Unreceived = j.unreceived(world)
	s := standing{looksStuck: true}
	switch {
	case r.Finalized:
		into.Call = deadlock.Finalize
		into.Place = j.finder.Find(r.Last.Frames)
	case r.Activity == Ended:
		into.Remark = "ended without calling ryk_finalize"
	case len(r.Waits) == 0:
		return standing{}
	}
	for i := range r.Waits {
		// The first wait is shown, unless a later one can end.
		var shown deadlock.Rank
		one := j.describeWait(world, &r.Waits[i], &shown)
		if i == 0 || s.looksStuck && !one.looksStuck {
			shown.Unreceived = into.Unreceived
			*into = shown
		}
		s.looksStuck = s.looksStuck && one.looksStuck
		s.unproved = cmp.Or(s.unproved, one.unproved)
	}
	if r.Activity.IsHeld() {
		into.Remark = r.Activity.String()
	}
	s.unproved = cmp.Or(r.reservation(), s.unproved)
	return s
}

// reservation says what keeps the rank out of a proof, whatever it waits for.
func (r *Rank) reservation() string {
	switch {
	case r.Doubt != "":
		return fmt.Sprintf("rank %d %s, so its counts may be wrong", r.Rank, r.Doubt)
	case r.Activity.IsHeld():
		return fmt.Sprintf("rank %d is %s", r.Rank, r.Activity)
	case r.FreeThreads > 0 && !r.hasLeft():
		return fmt.Sprintf("rank %d has RYK_THREAD_MULTIPLE and another thread, which may yet send", r.Rank)
	}
	return ""
}

// mostJudged bounds the work on a wait for very many requests. The rest are taken to be able to complete.
const mostJudged = 1000

func (j *judge) describeWait(world int, wait *Wait, into *deadlock.Rank) standing {
	into.Call = wait.Name
	into.Place = j.finder.Find(wait.Frames)
	into.Polls = wait.Polls
	judged := wait.Operations[:min(len(wait.Operations), mostJudged)]
	outlooks := make([]outlook, len(judged))
	seen := map[outlook]int{unknown: len(wait.Operations) - len(judged)}
	for i := range judged {
		outlooks[i] = j.outlookOf(world, &judged[i])
		seen[outlooks[i]]++
	}
	s := wait.standing(world, seen)

	// Where some operations cannot complete, the others are of no interest.
	shows := func(o outlook) bool { return !s.looksStuck || o.isUnmatched() }
	if seen[hopeless] > 0 && !wait.ForAny {
		shows = func(o outlook) bool { return o == hopeless }
	}
	for i := range judged {
		if shows(outlooks[i]) {
			j.show(world, &judged[i], into)
		}
	}
	if len(judged) > 0 && seen[possible] == len(wait.Operations) && !wait.Polls {
		into.Remark = "the others have done their part"
	}
	return s
}

func (wait *Wait) standing(world int, seen map[outlook]int) standing {
	all := len(wait.Operations)
	unmatched := seen[hopeless] + seen[unmatchedNearby] + seen[unmatchedFarAway]
	certain := all > 0 && seen[hopeless]+seen[unmatchedNearby] == all || seen[hopeless] > 0 && !wait.ForAny
	s := standing{looksStuck: unmatched > 0 && (unmatched == all || !wait.ForAny)}
	switch {
	case wait.Polls:
		s.unproved = fmt.Sprintf("rank %d polls, and a loop may end by itself", world)
	case !certain:
		s.unproved = fmt.Sprintf("rank %d's send is small enough to be buffered, and may only be slow", world)
	}
	return s
}

func (j *judge) outlookOf(world int, operation *Operation) outlook {
	own, known := j.seats[seatKey{comm: operation.Comm, world: world}]
	if !known {
		return unknown
	}
	switch operation.Kind {
	case Send, SynchronousSend:
		return j.sendOutlook(world, own, operation)
	case Receive, Probe:
		return j.receiveOutlook(world, own, operation)
	case Collective:
		return j.attendanceAt(own.comm, operation.Ordinal).outlook
	}
	return unknown
}

func (j *judge) show(world int, operation *Operation, into *deadlock.Rank) {
	own, known := j.seats[seatKey{comm: operation.Comm, world: world}]
	if !known || operation.Kind == Opaque {
		return
	}
	if operation.Kind == Collective {
		j.showCollective(own, operation.Ordinal, into)
		return
	}
	m := deadlock.Message{
		Sends: operation.Kind == Send || operation.Kind == SynchronousSend,
		Peer:  own.worldRankOf(operation.Peer),
		Tag:   operation.Tag,
		Comm:  own.named(),
	}
	if operation.Peer == Any {
		m.Peer = abi.AnySource
	}
	if operation.Tag == Any {
		m.Tag = abi.AnyTag
	}
	if len(into.Awaits) < deadlock.ListLimit {
		into.Awaits = append(into.Awaits, m)
	}
}

func (j *judge) showCollective(own seat, number uint64, into *deadlock.Rank) {
	if into.Collective != "" {
		return
	}
	into.Collective = "collective"
	if call, recent := own.view.call(number); recent {
		into.Collective = call.String()
	}
	a := j.attendanceAt(own.comm, number)
	into.In = own.named()
	into.Missing = a.missing
	into.Disagreement = a.disagreement
}

func (r *Rank) isOutside() bool { return r != nil && len(r.Waits) == 0 && !r.hasLeft() }

// describeOutsiders words the ranks that are in no call. Like ones get the shortest of their times, and so one line.
func (j *judge) describeOutsiders(ranks []deadlock.Rank) {
	shortest := map[string]time.Duration{}
	for world, r := range j.job {
		if !r.isOutside() {
			continue
		}
		text := fmt.Sprintf("not in a call, and %s; its last was %s%v",
			r.Activity, r.Last.Name, j.finder.Find(r.Last.Frames))
		ranks[world].Remark = text
		if still, seen := shortest[text]; !seen || r.Still < still {
			shortest[text] = r.Still
		}
	}
	for world, r := range j.job {
		if r.isOutside() {
			ranks[world].Remark += ", " + Seconds(shortest[ranks[world].Remark]) + " ago"
		}
	}
}

// Seconds words a time for a report.
func Seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }

func (j *judge) likelyCause(ranks []deadlock.Rank, looksStuck bool) *fault.Error {
	for world, r := range j.job {
		if r != nil && r.Activity == Ended && !r.Finalized {
			return fault.New(abi.ErrOther, "rank %d on %s has ended without calling ryk_finalize", world, r.Node).
				Fix("look for its own message above; to have srun end the others, pass --kill-on-bad-exit")
		}
	}
	if looksStuck {
		return deadlock.LikelyCause(ranks)
	}
	for _, r := range ranks {
		if r.Disagreement != nil {
			return r.Disagreement
		}
	}
	return j.slowRank(ranks)
}

// slowRank finds a rank that holds another up, and is not itself waiting.
func (j *judge) slowRank(ranks []deadlock.Rank) *fault.Error {
	for world := range ranks {
		awaited := ranks[world].Missing[:min(len(ranks[world].Missing), deadlock.ListLimit)]
		for _, m := range ranks[world].Awaits {
			awaited = append(slices.Clip(awaited), m.Peer)
		}
		for _, other := range awaited {
			if other < 0 || j.job[other] == nil {
				continue
			}
			r := j.job[other]
			if r.isOutside() || r.Activity.IsHeld() {
				return fault.New(abi.ErrOther, "rank %d waits for rank %d, which is %s", world, other, r.doing()).
					Fix("if it should not take so long, see where it is with gdb -p %d on %s", r.Process, r.Node)
			}
		}
	}
	return nil
}

func (r *Rank) doing() string {
	if r.isOutside() {
		return r.Activity.String() + " outside MPI"
	}
	return r.Activity.String()
}
