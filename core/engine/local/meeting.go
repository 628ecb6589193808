package local

import (
	"sync/atomic"
	"unsafe"

	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
)

// A rank whose buffers are on a GPU takes a seat before the first round of a collective, and waits to learn whether all do.
// A rank with host buffers knows nothing of this. It just publishes the round, and so tells the others to stage.
type seat struct {
	round    uint64
	proposal [engine.ProposalLimit]byte
}

func seatsSize(ranks int) int { return shm.Align(stageDepth * ranks * int(unsafe.Sizeof(seat{}))) }

func (c *comm) seatsFor(round uint64) []seat {
	if c.seats == nil {
		c.seats = c.engine.mapped(c.offset+uint64(controlSize(c.size)+stagesSize(c.size)), seatsSize(c.size))
	}
	return unsafe.Slice((*seat)(c.seats), stageDepth*c.size)[int(round%stageDepth)*c.size:][:c.size]
}

// runOnDevice is Run for a rank that has a buffer on a GPU.
func (c *comm) runOnDevice(call *engine.Collective) error {
	switch c.meet(call) {
	case engine.Done:
		return nil
	case engine.ByMessages:
		return c.byMessages(call)
	}
	streamed := *call
	if call.Kind <= engine.Exscan || call.Kind == engine.Allgather {
		streamed.Send.Buffer = call.Send.Stream()
		defer streamed.Send.EndStream()
	}
	if call.Kind <= engine.ReduceScatter {
		streamed.Recv.Buffer = call.Recv.Stream()
		defer streamed.Recv.EndStream()
	}
	return c.run(&streamed)
}

func (c *comm) meet(call *engine.Collective) engine.Verdict {
	devices := c.engine.options.GPUPaths
	if c.size == 1 || call.Kind > engine.Alltoall || call.Kind == engine.Alltoall && !call.Recv.Uniform() {
		return engine.ByStaging
	}
	round := c.round + 1
	c.settle(round, stageDepth)
	seats := c.seatsFor(round)
	if !devices.Propose(call, c.rank, c.size, seats[c.rank].proposal[:]) {
		return engine.ByStaging
	}
	shm.Publish(&seats[c.rank].round, round)
	if c.engine.mailbox.Watched.Load() != 0 {
		c.engine.wakeWatchers()
	}
	if !c.allSeated(round, seats) {
		return engine.ByStaging
	}
	c.synchronize()
	// The meeting's own collectives must not stand between this call and its fallback.
	dataType, signature := c.dataType, c.call
	defer func() { c.dataType, c.call = dataType, signature }()
	return devices.Meet(c, call, func(rank int) []byte { return seats[rank].proposal[:] })
}

func (c *comm) allSeated(round uint64, seats []seat) bool {
	var w waiter
	for rank := 0; rank < c.size; {
		// A rank that has a seat publishes the round too, but only afterwards.
		published := atomic.LoadUint64(&c.row(round)[rank].round) >= round
		switch {
		case atomic.LoadUint64(&seats[rank].round) == round:
			rank++
		case published:
			return false
		default:
			c.awaited = round
			c.engine.idle(&w, int(c.members[rank]), c)
		}
	}
	return true
}
