package board

import (
	"slices"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/local/watchdog"
)

// signature travels in the cache line that the ranks read anyway. Its low bits are the type of this call's data, and
// the rest is a hash of the communicator's calls so far. So a call in which two ranks never hear from each other
// is compared at the next.
type signature uint64

const typeBits = 16

func (s signature) hash() uint64 { return uint64(s >> typeBits) }

// Call is a collective that has been entered.
type Call struct {
	Description engine.Description
	signature   signature
	dataType    *datatype.Type
}

// Check is a byte of the call's hash, for its messages to carry.
func (c *Call) Check() uint8 { return uint8(c.signature.hash()) }

// record is an entry in a rank's history, which the others read only to explain a disagreement.
type record struct {
	number, hash uint32
	description  engine.Description
}

const historyDepth = 32

type history [historyDepth]record

// The slots that follow the histories must start on a pair of cache lines.
var _ [unsafe.Sizeof(history{}) % SlotStride]byte = [0]byte{}

func (b *Board) historyOf(rank int) *history {
	return (*history)(unsafe.Add(b.control, historyOffset(rank)))
}

// Enter starts every collective, and fills in call. dataType may be nil if the description has no size.
func (b *Board) Enter(call *Call, description engine.Description, dataType *datatype.Type) {
	if b.control == nil {
		b.mapControl()
	}
	b.calls++
	b.hash = description.After(b.hash)
	call.Description = description
	call.signature = signature(b.compared(description)<<typeBits | uint64(description.Type))
	call.dataType = dataType
	entry := &b.ownHistory[b.calls%historyDepth]
	entry.number = b.calls
	entry.hash = uint32(b.hash)
	entry.description = description
	b.endpoint.NoteActivity()
}

// compared adds a call to the hash of its form, and gives the hash that the ranks must share.
// MPI orders blocking and nonblocking calls in one series. Other MPIs let ranks interleave the two forms differently,
// and programs such as mpi4py lean on that, so only strict checking refuses it.
func (b *Board) compared(description engine.Description) uint64 {
	switch {
	case b.endpoint.Checks.Strict:
		return b.hash
	case description.IsNonblocking():
		b.nonblockingHash = description.After(b.nonblockingHash)
		return b.nonblockingHash
	case description.Kind() == engine.Finalize:
		return description.After(b.blockingHash ^ b.nonblockingHash)
	}
	b.blockingHash = description.After(b.blockingHash)
	return b.blockingHash
}

func (l *Lane) reconcileAll(from, to int) {
	for rank := from; rank < to; rank++ {
		if theirs := l.slot(rank, l.round).signature; theirs != l.Call.signature {
			l.reconcile(rank, theirs)
		}
	}
}

// reconcile is for a rank whose signature is not this one's. It returns only if the difference is harmless.
func (l *Lane) reconcile(rank int, theirs signature) {
	if theirs.hash() != l.Call.signature.hash() {
		l.board.RaiseDisagreement(rank, l)
	}
	err := l.endpoint.Checks.Types(rank, datatype.Signature(theirs), l.Call.Description.Bytes, l.Call.dataType)
	if err != nil {
		fault.Raise(err)
	}
}

// RaiseDisagreement ends the job, because a rank is known to have made other calls than this one.
func (b *Board) RaiseDisagreement(rank int, subject watchdog.Subject) {
	err := b.disagreement(rank)
	if err == nil {
		remedy := "set RYK_CHECK=strict to compare each call as it is made"
		if b.endpoint.Checks.Strict {
			remedy = "compare the nonblocking collectives that these two ranks have started"
		}
		err = fault.New(abi.ErrNotSame, "the ranks of a communicator disagree: its ranks %d and %d have made "+
			"different collective calls, more than %d calls ago", b.group.Rank(), rank, historyDepth).Fix("%s", remedy)
	}
	fault.Raise(b.endpoint.Watchdog.WithTable(err, subject))
}

// disagreement finds the first call in which another rank differs from this one, as far back as both remember.
func (b *Board) disagreement(rank int) *fault.Error {
	remembered := min(b.calls, historyDepth)
	for i := range remembered {
		ago := remembered - 1 - i
		at := (b.calls - ago) % historyDepth
		own := b.ownHistory[at]
		theirs := b.historyOf(rank)[at]
		// Once the hashes differ they stay so, even in calls that are alike.
		alike := own.description.After(0) == theirs.description.After(0)
		if own.number != theirs.number || own.hash == theirs.hash || alike {
			continue
		}
		cause, remedy := engine.Disagreement(b.group.Rank(), own.description, rank, theirs.description)
		if ago > 0 {
			cause += "; that was " + fault.Count(int(ago), "collective") + " ago"
		}
		return fault.New(abi.ErrNotSame, "%s", cause).Fix("%s", remedy)
	}
	return nil
}

// Describe says that this rank is in a collective, and waits for some ranks, as numbered in the world.
func (b *Board) Describe(into *deadlock.Rank, call engine.Description, missing []int) {
	slices.Sort(missing)
	into.Collective = call.String()
	into.In = b.group.Named()
	into.Missing = slices.Compact(missing)
	for rank := 0; rank < b.group.Size() && b.InUse() && into.Disagreement == nil; rank++ {
		into.Disagreement = b.disagreement(rank)
	}
}
