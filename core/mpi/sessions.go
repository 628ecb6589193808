package mpi

import (
	"strconv"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/mpi/group"
)

// Sessions owns the sessions. They all use the process's one engine, so a session is little more than an error handler.
type Sessions struct {
	calls *Calls
	made  table[abi.Session, *session]
	open  int
	used  bool
}

type session struct {
	object
}

// These are the process sets that every session has.
const (
	worldSet = "mpi://WORLD"
	selfSet  = "mpi://SELF"
)

var processSets = []string{worldSet, selfSet}

const threadLevelKey = "thread_level"

var threadLevelNames = map[int]string{
	abi.ThreadSingle:     "MPI_THREAD_SINGLE",
	abi.ThreadFunneled:   "MPI_THREAD_FUNNELED",
	abi.ThreadSerialized: "MPI_THREAD_SERIALIZED",
	abi.ThreadMultiple:   "MPI_THREAD_MULTIPLE",
}

// Open counts the sessions that have not been finalized.
func (ss *Sessions) Open() int { return ss.open }

// Used tells whether the program has ever asked for a session.
func (ss *Sessions) Used() bool { return ss.used }

// ThreadLevel is the one that a session's hints ask for. Without one it is the highest, since a session
// usually belongs to a library that knows nothing of the program's threads.
func (io *InfoObjects) ThreadLevel(info abi.Info) int {
	requested, _ := io.Lookup(info, threadLevelKey)
	level, _ := parseThreadLevel(requested)
	return level
}

func parseThreadLevel(text string) (level int, known bool) {
	for level, name := range threadLevelNames {
		if strings.EqualFold(text, name) {
			return level, true
		}
	}
	return abi.ThreadMultiple, false
}

func (a *checker) threadLevelHint(requested hints) {
	text, given := requested.get(threadLevelKey)
	if _, known := parseThreadLevel(text); given && !known {
		a.fail(fault.New(abi.ErrInfoValue, "the hint %s is %q, which is not a thread level", threadLevelKey, text).
			Fix("give the name of a constant, such as %q", threadLevelNames[abi.ThreadFunneled]))
	}
}

// Init makes a session at the process's thread level. The engine's world must be usable.
func (ss *Sessions) Init(info abi.Info, errhandler abi.Errhandler, level int, out abi.Ptr[abi.Session]) error {
	ss.used = true
	g, err := ss.calls.Handlers.guardToBe(OfSession, uintptr(abi.SessionNull), errhandler)
	if err != nil {
		return err
	}
	a := ss.calls.checker()
	requested := a.hints(info)
	a.threadLevelHint(requested)
	if out == 0 {
		a.note(NullArgument("session"))
	}
	if a.err != nil {
		return g.blame(a.err)
	}
	handle, entry := ss.made.add("sessions")
	s := &session{object: newObject(handle, g.handler)}
	s.hints = requested
	s.hints.set(threadLevelKey, threadLevelNames[level])
	*entry = s
	ss.open++
	ss.calls.Comms.worldStarted = true
	return give(nil, out, handle)
}

// Finalize frees a session, and the communicators that came from it.
func (ss *Sessions) Finalize(pointer abi.Ptr[abi.Session]) error {
	handle := *pointer.Ref()
	s, err := ss.find(handle)
	if err != nil {
		return err
	}
	if err := ss.calls.Comms.freeAllOf(handle); err != nil {
		return s.blame(err)
	}
	ss.calls.PointToPoint.forget(&s.object)
	ss.made.remove(handle)
	ss.open--
	return give(nil, pointer, abi.SessionNull)
}

func (ss *Sessions) find(handle abi.Session) (*session, error) {
	if s := ss.made.get(handle); s != nil {
		return *s, nil
	}
	return nil, fault.New(abi.ErrSession, "session is %s, which is not a session", abi.Name(handle)).
		Fix("pass a result of ryk_session_init that has not been finalized")
}

func (ss *Sessions) object(handle abi.Session) (*object, error) {
	s, err := ss.find(handle)
	if err != nil {
		return nil, err
	}
	return &s.object, nil
}

// check starts the checks of a call on a session.
func (ss *Sessions) check(handle abi.Session) checker {
	a := ss.calls.checker()
	_, a.err = ss.find(handle)
	return a
}

// processSet finds a set's members by its name, in any case. It gives nil if there is no such set.
func (ss *Sessions) processSet(name string) group.Group {
	switch comms := &ss.calls.Comms; {
	case strings.EqualFold(name, worldSet):
		return comms.world.Members()
	case strings.EqualFold(name, selfSet):
		return group.Group{int32(comms.world.rank)}
	}
	return nil
}

func (a *checker) processSet(name abi.Text) group.Group {
	members := a.calls.Sessions.processSet(strings.TrimSpace(name.String()))
	if members == nil {
		a.fail(fault.New(abi.ErrArg, "pset_name is %q, which is not a process set", name.String()).
			Fix("pass %q or %q", worldSet, selfSet))
	}
	return members
}

// SessionGetNumPsets counts the process sets.
func (ss *Sessions) SessionGetNumPsets(handle abi.Session, info abi.Info, count abi.Ptr[int32]) error {
	a := ss.check(handle)
	a.hints(info)
	return give(a.err, count, int32(len(processSets)))
}

// SessionGetNthPset gives as much of a process set's name as fits, and the room that all of it needs.
func (ss *Sessions) SessionGetNthPset(language Language, handle abi.Session, info abi.Info, n int,
	room abi.Ptr[int32], name abi.Text,
) error {
	a := ss.check(handle)
	a.hints(info)
	out := textResult{language: language, room: room, text: name}
	a.note(out.check("pset_len", "pset_name"))
	if n < 0 || n >= len(processSets) {
		a.fail(fault.New(abi.ErrArg, "n is %d, and there are %d process sets", n, len(processSets)).Fix("count from 0"))
	}
	if a.err == nil {
		out.put(processSets[n])
	}
	return a.err
}

// SessionGetPsetInfo describes a process set.
func (ss *Sessions) SessionGetPsetInfo(handle abi.Session, name abi.Text, info abi.Ptr[abi.Info]) error {
	a := ss.check(handle)
	members := a.processSet(name)
	description := hints{{key: "mpi_size", value: strconv.Itoa(len(members))}}
	return ss.calls.Infos.newInfo(a.err, description, info)
}

// GroupFromSessionPset makes the group of a process set.
func (ss *Sessions) GroupFromSessionPset(handle abi.Session, name abi.Text, newgroup abi.Ptr[abi.Group]) error {
	a := ss.check(handle)
	members := a.processSet(name)
	return a.newGroupIn(handle, members, newgroup)
}
