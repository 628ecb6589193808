// Package counts decides whether a job on a network is deadlocked. There, silence proves nothing, so it goes by what
// each rank has counted: the messages that it has started and received, and the collectives that it has entered.
//
// The proof has three parts. Every rank waits, and so starts nothing. What each waits for needs something that has not
// been started. And all that held at one moment, which the caller shows by asking twice and finding no change.
// Wherever a count is missing or may be wrong, the wait is taken to be able to end.
//
//	counts.go       what a rank reports
//	comms.go        who belongs to each communicator
//	messages.go     which messages are under way, and which sends and receives they can complete
//	collectives.go  who has entered a collective, and with what
//	judge.go        the verdict on each rank and on the job
package counts

import (
	"time"

	"rankyoke/core/base/source"
)

// Rank is one rank's state. Its peers and roots are ranks of their communicators.
type Rank struct {
	Rank, Size int
	Node       string
	Process    int
	Activity   Activity
	// Still is how long ago the rank last began or completed anything.
	Still time.Duration
	// Progress differs between two reports if it has done so in between.
	Progress uint64
	// Finalized says that it has entered MPI_Finalize, and that its callbacks have returned.
	Finalized bool
	// OwnNames says that the program knows its calls by their ryk_ names.
	OwnNames bool

	// Waits has an entry for each thread that waits or polls, and Last is the rank's latest call.
	Waits []Wait
	Last  Call
	// FreeThreads counts its other threads that could call MPI meanwhile.
	FreeThreads int
	// Doubt says why its counts may be wrong, as in "has had an MPI call fail". It is empty if they are right.
	Doubt string

	Comms   []Comm
	Tallies []Tally
	// Posted are the receives that it has started and not completed.
	Posted []Operation
}

// Activity is what the system says of a process.
type Activity uint8

// The activities.
const (
	Running Activity = iota
	Asleep
	Stopped
	// Debugged is any process that a debugger is attached to.
	Debugged
	Ended
)

var activities = map[Activity]string{
	Running:  "running",
	Asleep:   "asleep",
	Stopped:  "stopped",
	Debugged: "held by a debugger",
	Ended:    "ended",
}

func (a Activity) String() string { return activities[a] }

// IsHeld tells whether someone may be keeping the process from running.
func (a Activity) IsHeld() bool { return a == Stopped || a == Debugged }

// Call is a call and where it was made.
type Call struct {
	Name   string
	Frames []source.Frame
}

// Wait is a call that has not returned, or a loop of tests and probes.
type Wait struct {
	Call
	// ForAny says that one operation is enough to end it.
	ForAny bool
	// Polls says that the program has control between the calls, and so may stop waiting whenever it likes.
	Polls      bool
	Operations []Operation
}

// Kind is a kind of operation.
type Kind uint8

// The kinds of operation.
const (
	// Opaque operations are those of which the counts say nothing.
	Opaque Kind = iota
	Send
	SynchronousSend
	Receive
	Probe
	Collective
)

// Any is a wildcard for a peer or a tag, and None a root or a size that a collective does not have.
const (
	Any  = -1
	None = -1
)

// Operation is something that a rank has started.
type Operation struct {
	Kind      Kind
	Comm      uint64
	Peer, Tag int
	Bytes     int
	// Ordinal is, for a send, the Count of its Tally once it was added; for a receive, its place among the rank's;
	// and for a collective, its number on the communicator.
	Ordinal uint64
}

// TagBuckets is the number of tallies that a rank may have for each peer and direction.
const TagBuckets = 31

// Tally counts the messages to or from one peer whose tags are Bucket modulo TagBuckets.
// Its sums of tags and of their squares may wrap round.
type Tally struct {
	Comm                        uint64
	Peer, Bucket                int
	Received                    bool
	Count, TagSum, TagSquareSum uint64
}

// Comm is a rank's view of a communicator, or of a window or a file.
type Comm struct {
	// ID is the same on all its members.
	ID uint64
	// Noun is "communicator", "window" or "file", and Name is the program's own for it, if any.
	Noun, Name string
	Rank, Size int
	// RemoteSize is 0 unless it is an intercommunicator, whose groups are sides 0 and 1.
	RemoteSize, Side int
	// LikeWorld says that each member has the rank that it has in the world.
	LikeWorld bool
	// Collectives counts those that the rank has entered, and Recent ends with the latest.
	Collectives uint64
	Recent      []CollectiveCall
}

// CollectiveCall is what the ranks of a collective must agree on. Call alone may differ.
type CollectiveCall struct {
	Kind, Call  string
	Root, Bytes int
}
