package collective

import (
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/board"
)

// The mapped reduction wins wherever it can run: when every rank's buffers lie in the job's memory, as those of
// ryk_alloc_mem and of allocated windows do. Each rank combines one slice, straight from all the inputs and into all
// the results. So the data is read once and written once, in three rounds however large it is.
// A rank whose buffers lie elsewhere spends no round on saying so.

// leastMapped is worth the three rounds.
const leastMapped = 32 * kib

// mappedBuffers is a rank's proposal. recv is zero on a rank that gets no result.
type mappedBuffers struct{ send, recv shm.Place }

// mappedReduction is a communicator's room for one.
type mappedReduction struct {
	proposals       board.Proposals
	inputs, results []abi.Addr
}

func (c *Comm) mayReduceMapped(call *engine.Collective, bytes int) bool {
	return bytes >= leastMapped && hasOneResult(call.Kind) && !call.Op.Own && inHostMemory(call) &&
		c.lane.Size > 1 && c.shared.views != nil
}

// reduceMapped reports false if the call has yet to be done in another way.
func (c *Comm) reduceMapped(call *engine.Collective, bytes int) (done bool) {
	own, located := c.locate(call, bytes)
	if !located {
		return false
	}
	m := &c.mapped
	m.proposals = c.Board.NextProposals(board.InSharedMemory)
	*m.buffersOf(c.lane.Rank) = own
	unanimous := m.proposals.Offer()
	if !unanimous {
		return false
	}
	reached := m.reach(c.shared.views, call, c.lane.Rank, c.lane.Size)
	// This round also compares the ranks' calls, before any of them relies on another's size.
	allReached := c.allCould(reached)
	if !allReached {
		return false
	}
	m.combineSlice(call, c.lane.Rank, c.shared.scratchFor(scratchOutput)[:foldBlock])
	c.lane.Synchronize()
	return true
}

func (c *Comm) locate(call *engine.Collective, bytes int) (own mappedBuffers, located bool) {
	own.send, located = c.endpoint.Job.Locate(call.Send.Addr, bytes)
	if located && combinedRanks(call, c.lane.Rank, c.lane.Size) > 0 {
		own.recv, located = c.endpoint.Job.Locate(call.Recv.Addr, bytes)
	}
	return own, located
}

func (m *mappedReduction) buffersOf(rank int) *mappedBuffers {
	return (*mappedBuffers)(unsafe.Pointer(&m.proposals.Of(rank)[0]))
}

// reach lists where every rank's buffers are in this process, and reports false if one cannot be mapped.
func (m *mappedReduction) reach(views *shm.Views, call *engine.Collective, ownRank, ranks int) (reached bool) {
	views.Trim()
	m.inputs = m.inputs[:0]
	m.results = m.results[:0]
	reached = true
	find := func(rank int, place shm.Place, own abi.Addr) abi.Addr {
		if rank == ownRank {
			return own
		}
		address, found := views.Reach(place)
		reached = reached && found
		return address
	}
	for rank := range ranks {
		buffers := m.buffersOf(rank)
		input := find(rank, buffers.send, call.Send.Addr)
		m.inputs = append(m.inputs, input)
		if buffers.recv != (shm.Place{}) {
			result := find(rank, buffers.recv, call.Recv.Addr)
			m.results = append(m.results, result)
		}
	}
	return reached
}

// combineSlice goes through a small block, since any result may lie on its rank's input.
// No other rank touches the slice.
func (m *mappedReduction) combineSlice(call *engine.Collective, rank int, block []byte) {
	bytes := call.Send.Size()
	ranks := len(m.inputs)
	slice := roundUp((bytes+ranks-1)/ranks, shm.LinePair)
	end := min((rank+1)*slice, bytes)
	for at := rank * slice; at < end; at += len(block) {
		total := block[:min(len(block), end-at)]
		combineAll(&call.Op, total, m.inputs, at)
		for _, result := range m.results {
			copy(bytesAt(result, at, len(total)), total)
		}
	}
}
