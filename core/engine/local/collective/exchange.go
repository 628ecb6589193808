package collective

import (
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/local/board"
	"rankyoke/core/engine/local/transport"
)

// exchange runs a collective as steps of messages. A blocking one is completed by its caller. A nonblocking one is
// a request, and the last message of each step has progress take the next.
type exchange struct {
	comm        *Comm
	channel     transport.Channel
	description engine.Description
	rank, size  int

	// pending are the messages of this step.
	pending []*transport.Request
	// next, if not nil, starts the step after this one.
	next func()
	// spares is temporary memory, which is held until the last step is over.
	spares []*datatype.Spare
	err    error

	// unfinished counts the pending messages that a nonblocking exchange has yet to hear of.
	unfinished int
	done       bool
}

func (x *exchange) init(c *Comm, space transport.Space, tag int) {
	x.comm = c
	x.channel = transport.Channel{Group: c.group, Space: space, Tag: tag, Owner: x}
	x.rank = c.group.Rank()
	x.size = c.group.Size()
}

// join makes the next messages a part of a call.
func (x *exchange) join(call *board.Call) {
	x.channel.Check = call.Check()
	x.description = call.Description
}

// begin starts the first step.
func (x *exchange) begin(call *engine.Collective) {
	switch call.Kind {
	case engine.Bcast:
		x.bcast(call.Recv.Buffer, call.Root)
	case engine.Allgather:
		x.allgather(call.Send.Buffer, &call.Recv)
	case engine.Alltoall:
		x.alltoall(&call.Send, &call.Recv)
	case engine.Gather:
		x.gather(call.Send.Buffer, &call.Recv, call.Root)
	case engine.Scatter:
		x.scatter(&call.Send, call.Recv.Buffer, call.Root)
	default:
		x.reduce(call)
	}
}

func (x *exchange) receive(buf datatype.Buffer, source int) {
	r := x.channel.Irecv(buf, source)
	x.pending = append(x.pending, r)
}

func (x *exchange) send(buf datatype.Buffer, dest int) {
	r := x.channel.Isend(buf, dest)
	if r != nil {
		x.pending = append(x.pending, r)
	}
}

// sendCopy sends what a buffer holds now, so that a receive may overwrite it.
func (x *exchange) sendCopy(buf datatype.Buffer, dest int) {
	snapshot := datatype.Snapshot(buf)
	x.spares = append(x.spares, snapshot)
	x.send(snapshot.Like(buf), dest)
}

// finishStep waits for the messages of this step, and tells whether it then began another.
func (x *exchange) finishStep() (more bool) {
	for i, r := range x.pending {
		r.Await()
		if arrival, received := r.Arrival(); received {
			err := x.examine(arrival)
			x.err = cmp.Or(x.err, err)
		}
		x.pending[i] = nil
		_, err := r.Wait()
		x.err = cmp.Or(x.err, err)
	}
	x.pending = x.pending[:0]
	if next := x.next; next != nil {
		x.next = nil
		next()
		return true
	}
	for _, spare := range x.spares {
		spare.Release()
	}
	clear(x.spares)
	x.spares = x.spares[:0]
	return false
}

// examine compares a message that has come with what this rank's call expects.
func (x *exchange) examine(arrival transport.Arrival) error {
	if arrival.Check != x.channel.Check && x.comm.Board.InUse() {
		x.comm.Board.RaiseDisagreement(arrival.Source, x)
	}
	return x.comm.checkShortBlock(arrival.Source, arrival.Bytes, arrival.Into)
}

// checkShortBlock warns of a block that does not fill the room for it.
func (c *Comm) checkShortBlock(source, size int, into datatype.Buffer) error {
	checks := c.endpoint.Checks
	if size >= into.Size() || !checks.WouldWarn(shm.AboutCounts) {
		return nil
	}
	problem := fault.New(abi.ErrCount, "rank %d sent %d bytes, but this rank expects %d from it (%d of %s)",
		source, size, into.Size(), into.Count, into.Type.Name()).
		Fix("make both counts the size of one rank's block, not of the whole buffer")
	return checks.WarnOrFail(shm.AboutCounts, problem)
}

// complete takes all the steps of a blocking exchange, and leaves it ready for another.
func (x *exchange) complete() error {
	for more := true; more; {
		more = x.finishStep()
	}
	err := x.err
	x.err = nil
	return err
}

// advance takes the steps of a nonblocking exchange until one has to wait.
func (x *exchange) advance() {
	for !x.done {
		for _, r := range x.pending {
			if !r.Done() {
				r.TellOwner()
				x.unfinished++
			}
		}
		if x.unfinished > 0 {
			return
		}
		more := x.finishStep()
		x.done = !more
	}
}

// PartDone implements transport.Owner.
func (x *exchange) PartDone() {
	x.unfinished--
	if x.unfinished == 0 {
		x.comm.endpoint.Schedule(x)
	}
}

// Advance implements transport.Task.
func (x *exchange) Advance() (again bool) {
	x.advance()
	x.comm.endpoint.NoteActivity()
	return false
}

// Awaited implements transport.Condition. Only frames are.
func (x *exchange) Awaited() int { return transport.Nobody }

// Describe implements transport.Condition.
func (x *exchange) Describe(into *deadlock.Rank) {
	var missing []int
	for _, r := range x.pending {
		if r == nil {
			continue
		}
		if peer, unmatched := r.Unmatched(); unmatched {
			missing = append(missing, peer)
		}
	}
	x.comm.Board.Describe(into, x.description, missing)
}

// Done implements engine.Request.
func (x *exchange) Done() bool { return x.done }

// Cancel implements engine.Request. A collective cannot be withdrawn.
func (x *exchange) Cancel() {}

// Wait implements engine.Request.
func (x *exchange) Wait() (engine.Status, error) {
	x.comm.endpoint.Wait(x)
	return engine.Status{}, x.err
}
