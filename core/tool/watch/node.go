package watch

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine/deadlock/counts"
	"rankyoke/core/tool/watch/record"
)

// node is the watcher of one job's ranks on this machine.
type node struct {
	pace
	settings         config.Settings
	key, name, lobby string
	ranks            []*rank
	// tracer is nil if there is no trace.
	tracer *tracer

	// folder is empty until the first rank has come, and always if there is no limit.
	folder folder
	// unshared says why the folder is one that no other node can see, if it is.
	unshared  error
	published roster
	lookedAt  time.Time
	// alertUntil is when to stop looking at every tick, as a node does while a survey may have another step.
	alertUntil time.Time
	// seen holds the entries of the latest look.
	seen map[string]bool

	// latest is the highest survey's number, and openSince is when it was first seen, or zero once it is closed.
	latest    int
	openSince time.Time
	// answered is this node's answer to the survey numbered answeredTo, and spins its ranks' counts at that time.
	answered   []counts.Rank
	spins      []uint64
	answeredTo int
	confirmed  int
}

// WatchNode is the watcher's process. It returns when all its ranks are over.
func WatchNode(key string, env config.Env) error {
	settings, err := config.Parse(env)
	if err != nil {
		return err
	}
	// A report that nobody reads any more is no reason to leave the folder behind.
	signal.Ignore(unix.SIGPIPE, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2)
	wakes := make(chan os.Signal, 1)
	signal.Notify(wakes, wakeSignal)
	unix.CloseOnExec(lockDescriptor)

	n := &node{pace: paceFor(settings.Stall), settings: settings, key: key, name: nodeName(), lobby: lobbyOf(key)}
	if err := os.WriteFile(filepath.Join(n.lobby, watcherFile), []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
		return err
	}
	n.tracer = newTracer(settings.Trace)
	n.adopt()
	removeDeadLobbies(n.lobby)
	ticks := time.NewTicker(n.tick)
	for n.step() {
		select {
		case <-ticks.C:
		case <-wakes:
		}
	}
	n.finish()
	return nil
}

// step reports false when there is nothing more to watch.
func (n *node) step() bool {
	n.adopt()
	now := time.Now()
	for _, r := range n.ranks {
		r.sample(now, n.pace)
		n.tracer.drain(r)
	}
	n.admitToFinalize()
	if !slices.ContainsFunc(n.ranks, func(r *rank) bool { return !r.over }) {
		return false
	}
	for _, r := range n.ranks {
		if r.over {
			r.Release()
		}
	}
	if n.limit > 0 {
		n.publish()
		n.attend(now)
	}
	return true
}

// admitToFinalize keeps the ranks of a job on one node out of the launcher's last barrier until all have come to it,
// so that the job can be killed safely. capi/watch/lifetime.c says why.
func (n *node) admitToFinalize() {
	isAtWork := func(r *rank) bool { return !r.CalledFinalize() && !r.ended }
	someAreAtWork := slices.ContainsFunc(n.ranks, isAtWork)
	for _, r := range n.ranks {
		if !r.Finalizing() {
			continue
		}
		_, size := r.Place()
		if someAreAtWork && size == len(n.ranks) {
			r.KeepWaiting()
		} else {
			r.LetFinalize()
		}
	}
}

// adopt takes the records that ranks have left in the lobby.
func (n *node) adopt() {
	entries, _ := os.ReadDir(n.lobby)
	for _, entry := range entries {
		if entry.Type() != os.ModeSymlink {
			continue
		}
		link := filepath.Join(n.lobby, entry.Name())
		opened, err := record.Open(link)
		_ = os.Remove(link)
		// A rank in a container with its own process IDs cannot be reached.
		if err != nil || strconv.Itoa(opened.Process()) != entry.Name() || opened.Adopted() {
			continue
		}
		process, _ := os.FindProcess(opened.Process())
		r := &rank{Record: opened, process: process, movedAt: time.Now(), due: n.limit}
		if n.tracer != nil {
			r.timeline = new(timeline)
		}
		n.ranks = append(n.ranks, r)
		r.Adopt(n.tracer != nil)
	}
}

// publish keeps the node's roster current. It changes a few times while the job starts, and then no more.
func (n *node) publish() {
	if n.folder == "" {
		n.openFolder()
	}
	current := roster{Host: hostName()}
	for _, r := range n.ranks {
		number, size := r.Place()
		current.Ranks = append(current.Ranks, number)
		current.Size = size
	}
	slices.Sort(current.Ranks)
	// While ranks are still coming, an early roster is enough to make the node known.
	starting := slices.ContainsFunc(n.ranks, func(r *rank) bool { return !r.Initialized() })
	if reflect.DeepEqual(current, n.published) || starting && n.published.Ranks != nil {
		return
	}
	n.published = current
	_ = n.folder.write(current, nodesFolder, n.name)
}

// openFolder falls back on the lobby, where this node meets itself alone.
func (n *node) openFolder() {
	n.folder, n.unshared = makeFolder(n.settings.StallDir, n.key)
	if n.unshared == nil {
		// An earlier job with this key may have been killed.
		n.folder.remove(leftFolder, n.name)
		return
	}
	n.folder, _ = makeFolder(n.lobby, n.key)
	if n.folder == "" {
		n.folder = folder(n.lobby)
	}
}

// attend answers the folder's questions, and starts a survey if a rank has waited too long.
func (n *node) attend(now time.Time) {
	isDue := func(r *rank) bool { return r.isDue(now, n.pace) }
	interval := betweenLooks
	if slices.ContainsFunc(n.ranks, isDue) || now.Before(n.alertUntil) {
		interval = n.tick / 2
	}
	if now.Sub(n.lookedAt) < interval {
		return
	}
	n.lookedAt = now
	n.look(now)

	// A leader that takes this long has died.
	const lease = 2 * time.Minute
	isOpen := !n.openSince.IsZero() && now.Sub(n.openSince) < lease
	if !isOpen && slices.ContainsFunc(n.ranks, isDue) {
		n.lead(now)
	}
}

func (n *node) look(now time.Time) {
	entries := n.folder.list()
	before := n.seen
	n.seen = map[string]bool{}
	for _, entry := range entries {
		n.seen[entry] = true
		if !before[entry] {
			n.reply(entry, now)
		}
	}
	if n.seen[numbered(closed, n.latest)] {
		n.openSince = time.Time{}
	}
}

func (n *node) reply(entry string, now time.Time) {
	kind, number := parseEntry(entry)
	if (kind == survey || kind == closed) && number > n.latest {
		n.latest = number
		n.openSince = now
	}
	switch {
	case kind == status:
		_ = n.folder.write(n.answer(now), entry, n.name)
	case kind == survey:
		n.answerSurvey(number, now)
	case kind == confirm:
		unchanged := number == n.answeredTo && n.isAsAnswered(now)
		if unchanged {
			n.confirmed = number
		}
		n.alertUntil = now.Add(2 * betweenLooks)
		_ = n.folder.write(answer{Unchanged: unchanged}, entry, n.name)
	case kind == end && number > 0 && number == n.confirmed:
		n.killRanks()
	}
}

func (n *node) answer(now time.Time) answer {
	var a answer
	for _, r := range n.ranks {
		a.Ranks = append(a.Ranks, r.report(now, n.pace))
		a.Waited = append(a.Waited, r.waited(now, n.pace))
	}
	return a
}

func (n *node) answerSurvey(number int, now time.Time) {
	a := n.answer(now)
	n.answered = a.Ranks
	n.answeredTo = number
	n.spins = nil
	for _, r := range n.ranks {
		n.spins = append(n.spins, r.Pulse().Spins)
	}
	n.postpone(now)
	n.alertUntil = now.Add(2 * betweenLooks)
	_ = n.folder.write(a, numbered(survey, number), n.name)
}

// postpone doubles the time for the waits that have been surveyed.
func (n *node) postpone(now time.Time) {
	for _, r := range n.ranks {
		if waited := r.waited(now, n.pace); waited >= n.limit {
			r.due = 2 * waited
		}
	}
}

// isAsAnswered tells whether no rank has moved, and each still waits for the same things in the same way.
func (n *node) isAsAnswered(now time.Time) bool {
	if len(n.answered) != len(n.ranks) {
		return false
	}
	for i, r := range n.ranks {
		before, current := n.answered[i], r.report(now, n.pace)
		if before.Finalized {
			continue
		}
		pulse := r.Pulse()
		waiting := r.ended || pulse.Blocked || pulse.Spins != n.spins[i]
		same := current.Progress == before.Progress && current.FreeThreads == before.FreeThreads
		if current.Activity.IsHeld() || !waiting || !same || !reflect.DeepEqual(current.Waits, before.Waits) {
			return false
		}
	}
	return true
}

// lead starts a survey, unless another node has just done so.
func (n *node) lead(now time.Time) {
	number := n.latest + 1
	err := n.folder.ask(numbered(survey, number))
	switch {
	case os.IsExist(err):
		return
	case err != nil && n.unshared == nil:
		// Someone has removed the folder, or the disk is full.
		n.unshared = err
		n.folder, _ = makeFolder(n.lobby, n.key)
		_ = n.folder.write(n.published, nodesFolder, n.name)
		return
	case err != nil:
		n.postpone(now)
		complain(fault.Warnings(fmt.Sprintf("a rank on %s has stalled, and cannot be reported: %v", hostName(), err)))
		return
	}
	n.look(now)
	l := leader{folder: n.folder, number: number, endsJob: n.settings.StallEnd, unshared: n.unshared}
	go l.run()
}

// killRanks uses the signal that no handler can turn into a hang or a status of 0.
func (n *node) killRanks() {
	for _, r := range n.ranks {
		if !r.ended {
			_ = r.process.Kill()
		}
	}
}

// finish lets the last rank go only once nothing is left to do, because the launcher may then kill this process.
func (n *node) finish() {
	if n.folder != "" {
		_ = n.folder.write(n.answer(time.Now()), leftFolder, n.name)
		n.folder.leave(n.name)
	}
	_ = os.RemoveAll(n.lobby)
	for _, r := range n.ranks {
		r.Release()
	}
}

func complain(text string) { _, _ = os.Stderr.WriteString(text) }
