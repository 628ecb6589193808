package local

import (
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// signature travels in the cache line that the ranks read anyway. Its low 16 bits are the type of this call's data, and the rest
// is a hash of all the communicator's calls so far. So a call in which two ranks never hear from each other is compared at the next.
type signature uint64

// record is an entry in a rank's history on the board, which the others read only to explain a disagreement.
type record struct {
	number, hash uint32
	engine.Description
}

const historyDepth = 32

type history [historyDepth]record

// The slots that follow the histories must start on a cell.
var _ [unsafe.Sizeof(history{}) % cellSize]byte = [0]byte{}

func (c *comm) historyOf(rank int) *history {
	return (*history)(unsafe.Add(c.control, slotsOffset(rank)))
}

// enter starts every collective.
func (c *comm) enter(call engine.Description) {
	c.mapControl()
	c.calls++
	c.hash = call.After(c.hash)
	c.call = signature(c.hash<<16 | uint64(call.Type))
	c.historyOf(c.rank)[c.calls%historyDepth] = record{c.calls, uint32(c.hash), call}
}

func (c *comm) latest() engine.Description {
	return c.historyOf(c.rank)[c.calls%historyDepth].Description
}

// reconcile is for a rank whose signature is not this one's.
func (c *comm) reconcile(rank int, theirs signature) {
	if (theirs^c.call)>>16 != 0 {
		c.disagree(rank)
	}
	if err := c.engine.options.Checks.Types(rank, datatype.Signature(theirs), c.latest().Bytes, c.dataType); err != nil {
		fault.Raise(err)
	}
}

// disagreement finds the first call in which another rank differs from this one, as far back as both remember.
func (c *comm) disagreement(rank int) *fault.Error {
	own, theirs := c.historyOf(c.rank), c.historyOf(rank)
	for number := c.calls - min(c.calls, historyDepth) + 1; number <= c.calls; number++ {
		a, b := own[number%historyDepth], theirs[number%historyDepth]
		if a.number == b.number && a.hash != b.hash && a.After(0) != b.After(0) {
			cause, remedy := engine.Disagreement(c.rank, a.Description, rank, b.Description)
			if number < c.calls {
				cause += "; that was " + fault.Count(int(c.calls-number), "collective") + " ago"
			}
			return fault.New(abi.ErrNotSame, "%s", cause).Fix("%s", remedy)
		}
	}
	return nil
}

func (c *comm) disagree(rank int) {
	err := c.disagreement(rank)
	if err == nil {
		err = fault.New(abi.ErrNotSame, "the ranks of a communicator disagree: its ranks %d and %d have made different collective calls, more than %d calls ago", c.rank, rank, historyDepth).
			Fix("set RYK_CHECK=strict to compare each call as it is made")
	}
	fault.Raise(c.engine.withTable(err, c))
}
