package local

import (
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// exchange runs a collective as steps of messages that no receive of the user's can match.
// A blocking one is completed by its caller. A nonblocking one is a request, and progress takes its steps.
type exchange struct {
	comm  *comm
	space space
	tag   int
	check uint8
	// description is set unless it is the communicator's latest call.
	description engine.Description

	pending []*request
	spares  []*datatype.Spare
	// next, if not nil, starts the step after this one.
	next func()
	err  error

	unfinished int
	done       bool
}

func (x *exchange) post(buf datatype.Buffer, source int) {
	x.add(x.comm.startReceive(buf, source, x.tag, x.space.of(x.comm.context)))
}

func (x *exchange) dispatch(buf datatype.Buffer, dest int) {
	if r := x.comm.startSend(buf, dest, x.tag, x.space.of(x.comm.context)|uint64(x.check)<<8); r != nil {
		x.add(r)
	}
}

func (x *exchange) add(r *request) { r.collective, x.pending = x, append(x.pending, r) }

// examine compares a message that has come with what this rank's call expects.
func (x *exchange) examine(r *request) error {
	c, source := x.comm, int(r.envelope.source)
	if r.label.check != x.check && c.control != nil {
		c.disagree(source)
	}
	return c.shortBlock(source, r.size, r.buf)
}

func (c *comm) shortBlock(source, size int, into datatype.Buffer) error {
	if checks := c.engine.options.Checks; size < into.Size() && checks.WouldWarn(shm.AboutCounts) {
		return checks.WarnOrFail(shm.AboutCounts, fault.New(abi.ErrCount, "rank %d sent %d bytes, but this rank expects %d from it (%d of %s)",
			source, size, into.Size(), into.Count, into.Type.Name()).Fix("make both counts the size of one rank's block, not of the whole buffer"))
	}
	return nil
}

// keep holds temporary memory until the last step is over.
func (x *exchange) keep(spare *datatype.Spare) *datatype.Spare {
	x.spares = append(x.spares, spare)
	return spare
}

// step waits for the messages of this step, and tells whether it then began another.
func (x *exchange) step() bool {
	for _, r := range x.pending {
		if r.await(); r.received {
			x.err = cmp.Or(x.err, x.examine(r))
		}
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

func (x *exchange) complete() (err error) {
	for x.step() {
	}
	err, x.err = x.err, nil
	return err
}

// advance takes steps until one has to wait. The last of that step's messages puts it on the ready list.
func (x *exchange) advance() {
	for !x.done {
		for _, r := range x.pending {
			if !r.done {
				r.counted = true
				x.unfinished++
			}
		}
		if x.unfinished > 0 {
			return
		}
		x.done = !x.step()
	}
}

func (x *exchange) oneFewer() {
	if x.unfinished--; x.unfinished == 0 {
		e := x.comm.engine
		e.ready = append(e.ready, x)
	}
}

func (e *Engine) advanceReady() bool {
	for len(e.ready) > 0 {
		x := e.ready[0]
		e.ready[0], e.ready = nil, e.ready[1:]
		x.advance()
	}
	return true
}

// Done implements engine.Request.
func (x *exchange) Done() bool { return x.done }

// Cancel implements engine.Request. A collective cannot be withdrawn.
func (x *exchange) Cancel() {}

// Wait implements engine.Request.
func (x *exchange) Wait() (engine.Status, error) {
	var w waiter
	for !x.done {
		x.comm.engine.idle(&w, nobody, x)
	}
	return engine.Status{}, x.err
}
