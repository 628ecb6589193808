package collective

import (
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/board"
)

// reduceHalves wins for large data when two ranks reduce to one. Each reads half of the other's input from its memory
// and combines it with its own, and the one that is not the root writes its result across.
// It reports false, on both, if they cannot, or had better not.
func (c *Comm) reduceHalves(call *engine.Collective) (done bool) {
	send := call.Send.Buffer
	recv := call.Recv.Buffer
	able := send.Device == nil
	if c.lane.Rank == call.Root {
		// A failure half way must leave the input as it was.
		able = able && recv.Device == nil && send.Addr != recv.Addr && !c.endpoint.Unaided
	}
	if able && send.Size() <= largestFreshInPair && c.endpoint.IsFresh(&c.samples, send) {
		able = false
	}
	var own bufferAddresses
	if able {
		own = bufferAddresses{send: uintptr(send.Addr), recv: uintptr(recv.Addr)}
	}
	share(c, own)
	theirs := shared[bufferAddresses](c, 1-c.lane.Rank)
	if !able || theirs.send == 0 {
		return false
	}
	combined := c.combineHalf(call, theirs)
	return c.allCould(combined)
}

// largestFreshInPair is the most data for which the pair reduction wins if either rank has just written its input.
const largestFreshInPair = 1 << 20

type bufferAddresses struct{ send, recv uintptr }

func (c *Comm) combineHalf(call *engine.Collective, theirs bufferAddresses) (combined bool) {
	rank := c.lane.Rank
	other := 1 - rank
	pid, readable := c.process(other)
	if !readable {
		return false
	}
	// The rank that is not the root copies twice, so it takes less.
	from := 0
	to := call.Send.Size() * 3 / 5 &^ (shm.Line - 1)
	if rank != call.Root {
		from = to
		to = call.Send.Size()
	}
	for at := from; at < to; at += board.AreaLimit {
		n := min(board.AreaLimit, to-at)
		var result []byte
		if rank == call.Root {
			result = call.Recv.Run(at, n)
		} else {
			result = c.shared.scratchFor(scratchOutput)[:n]
		}
		copied := shm.ReadProcess(pid, result, theirs.send+uintptr(at))
		if !copied {
			return false
		}
		var inputs [2][]byte
		inputs[rank] = call.Send.Run(at, n)
		inputs[other] = result
		call.Op.Combine(result, inputs[0], inputs[1])
		if rank != call.Root {
			copied = shm.WriteProcess(pid, result, theirs.recv+uintptr(at))
		}
		if !copied {
			return false
		}
	}
	return true
}
