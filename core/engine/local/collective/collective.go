// Package collective holds the collective algorithms of the embedded engine. Each has a file that opens with its cost
// and says where it wins. Every reduction combines in rank order, so no choice of algorithm changes a bit of a result.
//
//	collective.go  running and starting a call
//	choice.go      the table that picks an algorithm
//	run.go         running a schedule of rounds on the board, whether blocking or not
//	queue.go       nonblocking calls that wait their turn on the board
//	exchange.go    running steps of messages, whether blocking or not
//	blocks.go      the blocks of a gather or a scatter, on the board or as messages
//	copies.go      copying between the program's buffers and the board
//	fold.go        combining what the ranks have published
//
// The other files are named for a collective or an algorithm.
package collective

import (
	"math"

	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/board"
	"rankyoke/core/engine/local/transport"
)

// Comm is one rank's part in a communicator's collectives.
type Comm struct {
	Board board.Board
	// lane is the board's blocking lane.
	lane     *board.Lane
	group    *transport.Group
	endpoint *transport.Endpoint
	shared   *Shared

	// One blocking collective is under way at a time. It uses these.
	run      run
	exchange exchange
	mapped   mappedReduction
	// samples are of the inputs that the kernel might have copied.
	samples transport.Samples
	// ownInput keeps the input of a small reduction in place. It is allocated apart, so as to be aligned for any type.
	ownInput *[board.SlotStride]byte

	queue queue
	// started counts the nonblocking collectives. It is the tag of their messages.
	started int32
}

// Shared is what all of a rank's communicators use in turn.
type Shared struct {
	// scratch holds a piece of a reduction's input and of its output, when they cannot be used where they lie.
	scratch *[2][board.AreaLimit]byte
	free    *queued
	// views reach the other ranks' buffers. It is nil if the address space is limited.
	views *shm.Views
}

// NewShared makes a rank's.
func NewShared(job *shm.Job) *Shared {
	if !shm.HasAddressSpace() {
		return &Shared{}
	}
	return &Shared{views: shm.NewViews(job)}
}

// Close unmaps the other ranks' buffers.
func (s *Shared) Close() {
	if s.views != nil {
		s.views.Close()
	}
}

// Init prepares a group's collectives. Its Board has to be placed before the first.
func (c *Comm) Init(group *transport.Group, shared *Shared) {
	c.lane = &c.Board.Blocking
	c.group = group
	c.endpoint = group.Endpoint
	c.shared = shared
	c.run = run{lane: c.lane, shared: shared}
	c.exchange.init(c, transport.BlockingSpace, 0)
	c.queue.comm = c
}

// Enter starts every blocking collective, so that the ranks can compare their calls.
func (c *Comm) Enter(description engine.Description, dataType *datatype.Type) {
	c.endpoint.KeepUp()
	c.Board.Enter(&c.lane.Call, description, dataType)
}

// Synchronize is a barrier within the call that has been entered.
func (c *Comm) Synchronize() { c.lane.Synchronize() }

// Run does the blocking collective that has been entered.
func (c *Comm) Run(call *engine.Collective) error {
	bytes := blockBytes(call)
	if c.mayReduceMapped(call, bytes) {
		done := c.reduceMapped(call, bytes)
		if done {
			return nil
		}
	}
	chosen := choose(&blockingRules, call, bytes, c.lane.Size, c.endpoint.Job.Crowded)
	switch chosen {
	case flatBarrier:
		c.lane.Synchronize()
		return nil
	case slotReduce:
		c.reduceInSlots(call, bytes)
		return nil
	case slotBcast:
		c.bcastInSlot(call.Recv.Buffer, call.Root)
		return nil
	case linearGather:
		return c.gather(call.Send.Buffer, &call.Recv, call.Root)
	case linearScatter:
		return c.scatter(&call.Send, call.Recv.Buffer, call.Root)
	case unevenAlltoall:
		return c.alltoallUneven(call)
	case byMessages:
		// A rank that has another size may have chosen the board. This round finds it.
		c.lane.Synchronize()
		return c.RunAsMessages(call)
	case singleCopy, reduceHalves:
		done := c.tryKernelCopy(chosen, call)
		if done {
			return nil
		}
		chosen = fallback(chosen, call.Kind)
	}
	c.run.complete(schedules[chosen], call, bytes)
	return nil
}

// tryKernelCopy reports false, on every rank, if the system or some rank's buffers do not allow the algorithm.
func (c *Comm) tryKernelCopy(chosen algorithm, call *engine.Collective) (done bool) {
	if chosen == reduceHalves {
		return c.reduceHalves(call)
	}
	return c.readDirectly(call)
}

// RunAsMessages is Run for a call that every rank has agreed to send as messages.
func (c *Comm) RunAsMessages(call *engine.Collective) error {
	x := c.messages()
	x.begin(call)
	return x.complete()
}

// messages is the exchange for the blocking collective that has been entered.
func (c *Comm) messages() *exchange {
	c.exchange.join(&c.lane.Call)
	return &c.exchange
}

// Start begins a nonblocking collective, and keeps neither call nor its slices.
func (c *Comm) Start(call *engine.Collective) engine.Request {
	var entered board.Call
	c.Board.Enter(&entered, call.Describe().Nonblocking(), call.DataType())
	c.started = (c.started + 1) & math.MaxInt32
	bytes := blockBytes(call)
	chosen := choose(&nonblockingRules, call, bytes, c.lane.Size, c.endpoint.Job.Crowded)
	if s := schedules[chosen]; s != nil {
		return c.queue.start(s, call, bytes, &entered)
	}
	x := new(exchange)
	x.init(c, transport.NonblockingSpace, int(c.started))
	x.join(&entered)
	x.begin(call)
	x.advance()
	return x
}

// BcastAmong gives the first rank's buffer to the other listed ranks. They alone call it, and the tag tells
// concurrent calls apart.
func (c *Comm) BcastAmong(ranks []int32, tag int, buf datatype.Buffer) error {
	x := new(exchange)
	x.init(c, transport.SubsetSpace, tag)
	x.description = engine.Plainly(engine.Construct)
	if first := int(ranks[0]); first != c.group.Rank() {
		x.receive(buf, first)
		return x.complete()
	}
	for _, rank := range ranks[1:] {
		x.send(buf, int(rank))
	}
	return x.complete()
}

// Free gives up the board, once the nonblocking collectives that need it are over.
func (c *Comm) Free() {
	if c.queue.first != nil {
		c.queue.freeWhenEmpty = true
		return
	}
	c.Board.Free()
}
