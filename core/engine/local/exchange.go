package local

import (
	"cmp"

	"rankyoke/core/datatype"
	"rankyoke/core/engine"
)

// exchange runs a collective as steps of messages that no receive of the user's can match.
// A blocking one is completed by its caller. A nonblocking one is a request, and progress takes its steps.
type exchange struct {
	comm  *comm
	space space
	tag   int

	pending []*request
	spares  []*datatype.Spare
	// next, if not nil, starts the step after this one.
	next func()
	err  error

	unfinished int
	done       bool
}

func (x *exchange) post(buf datatype.Buffer, source int) {
	x.pending = append(x.pending, x.comm.startReceive(buf, source, x.tag, x.space.of(x.comm.context)))
}

func (x *exchange) dispatch(buf datatype.Buffer, dest int) {
	if r := x.comm.startSend(buf, dest, x.tag, x.space.of(x.comm.context)); r != nil {
		x.pending = append(x.pending, r)
	}
}

// keep holds temporary memory until the last step is over.
func (x *exchange) keep(spare *datatype.Spare) *datatype.Spare {
	x.spares = append(x.spares, spare)
	return spare
}

// step waits for the messages of this step, and tells whether it then began another.
func (x *exchange) step() bool {
	for _, r := range x.pending {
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
				r.owner = x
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
		x.comm.engine.idle(&w, nobody)
	}
	return engine.Status{}, x.err
}
