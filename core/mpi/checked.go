package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// Collectives owns the collective calls. Each of its methods checks one call's arguments, and yields a Checked.
// The blocking, nonblocking and persistent forms of a call differ only in what they then do with that.
type Collectives struct {
	calls *Calls
	// inputs and outputs are where a call's buffers are compared, so that it allocates nothing.
	inputs, outputs []run
}

// Checked is a collective whose arguments have been checked, or else what was wrong with them.
// It lies in its communicator's scratch, so one of Run, Start and Keep must follow at once.
type Checked struct {
	collective *collective
	err        error
}

// collective is everything that is needed to do one call.
type collective struct {
	// call has the program's own buffers, which staging may replace with copies.
	call engine.Collective
	comm *communicator
	// direct says that the engine can be given call as it is.
	direct bool
	// toNeighbors says that it is done by messages on the edges of the topology.
	toNeighbors bool
	staging     staging
	// inputs is how many elements Send has in all. Only staging needs it.
	inputs int
	// numbers holds the counts and displacements of call's blocks.
	numbers []int
	calls   *Calls
}

// checkCollective is check for a call that all the ranks make, which one thread at a time may do.
func (m *Calls) checkCollective(comm abi.Comm) checker {
	a := m.check(comm)
	if a.comm.inCollective {
		a.fail(a.comm.inUse())
	}
	return a
}

// enterCollective keeps other threads out of the communicator's collectives, for a call that runs several steps of
// the engine's. It fails the check if one is inside.
func (a *checker) enterCollective() (leave func()) {
	c := a.comm
	if c.inCollective {
		a.fail(c.inUse())
	}
	if a.err != nil {
		return func() {}
	}
	c.inCollective = true
	return func() { c.inCollective = false }
}

func (c *communicator) inUse() *fault.Error {
	return fault.New(abi.ErrOther, "another thread of this rank is inside a collective call on %s", c.title()).
		Fix("let one thread at a time make a communicator's collective calls, " +
			"or give each thread its own with ryk_comm_dup")
}

// begin starts to describe a call. The result is nil if the communicator cannot take one.
func (a *checker) begin(kind engine.Kind, root int) *collective {
	if a.err != nil {
		return nil
	}
	c := a.comm.scratch
	if c == nil {
		c = new(collective)
		a.comm.scratch = c
	}
	numbers := c.numbers[:0]
	*c = collective{}
	c.call.Kind = kind
	c.call.Root = root
	c.comm = a.comm
	c.numbers = numbers
	c.calls = a.calls
	return c
}

// checked ends the description.
func (a *checker) checked(c *collective) Checked {
	if a.err != nil {
		return Checked{err: a.err}
	}
	c.direct = c.staging == unstaged && !c.toNeighbors && !a.calls.compares
	return Checked{collective: c}
}

// Run does the collective, and returns when this rank's part is over.
func (k Checked) Run() error {
	if k.err != nil {
		return k.err
	}
	c := k.collective
	var err error
	c.comm.inCollective = true
	if c.calls.host.Lock.On {
		c.calls.exposeRaces()
	}
	if c.direct {
		err = c.comm.Run(&c.call)
	} else {
		err = c.runIndirectly()
	}
	c.comm.inCollective = false
	return err
}

// exposeRaces lets other threads run during a rank's first collectives. Threads that share a core and wrongly share a
// communicator would otherwise seldom meet in one, and the report would come late in a run, or only in some runs.
func (m *Calls) exposeRaces() {
	const firstCalls = 8
	if m.threadedCollectives < firstCalls {
		m.threadedCollectives++
		m.host.Lock.Without(engine.Yield)
	}
}

func (c *collective) runIndirectly() error {
	if c.toNeighbors {
		_, err := c.startToNeighbors(sharedChannelTag).Wait()
		return err
	}
	call := &c.call
	if c.staging != unstaged {
		staged, finish := c.stage()
		defer finish()
		call = staged
	}
	// An intercommunicator always compares its ranks' calls.
	if c.calls.compares && !c.comm.isInter() {
		if err := c.calls.Collectives.agree(c.comm, call.Describe(), call.DataType()); err != nil {
			fault.Raise(err)
		}
	}
	return c.comm.Run(call)
}

// Start begins the collective, and gives the program a request for it.
func (k Checked) Start(request abi.Ptr[abi.Request]) error {
	if k.err != nil {
		return k.err
	}
	c := k.collective
	c.comm.inCollective = true
	started := c.start(c.comm.Comm, sharedChannelTag)
	c.comm.inCollective = false
	c.calls.Requests.track(started, &c.comm.guard, request)
	return nil
}

// start begins the collective on a communicator with the same ranks or, if it is to neighbours, with a tag.
// The request does not depend on c.
func (c *collective) start(on engine.Comm, channelTag int) engine.Request {
	switch {
	case c.toNeighbors:
		return c.startToNeighbors(channelTag)
	case c.staging == unstaged:
		return on.Start(&c.call)
	}
	staged, finish := c.stage()
	started := on.Start(staged)
	return engine.After(started, finish)
}

// persistentCollective is one that is kept for later. MPI lets the ranks start several of them in different orders,
// so each is kept apart from all the others: on its own duplicate or, if it is to neighbours, by its own tag.
type persistentCollective struct {
	collective collective
	duplicate  engine.Comm
	channelTag int
}

// Keep gives the program a persistent request for the collective. It is itself a blocking collective call.
func (k Checked) Keep(info abi.Info, request abi.Ptr[abi.Request]) error {
	if k.err != nil {
		return k.err
	}
	m := k.collective.calls
	comm := k.collective.comm
	a := m.checker()
	a.hints(info)
	if a.err != nil {
		return a.err
	}
	p := &persistentCollective{collective: *k.collective}
	// The copy's blocks refer to these, so the scratch must not use them again.
	k.collective.numbers = nil
	if p.collective.toNeighbors {
		comm.channelTag = comm.channelTag%m.traits.TagLimit + 1
		p.channelTag = comm.channelTag
	} else {
		comm.inCollective = true
		duplicate, err := comm.Dup()
		comm.inCollective = false
		if err != nil {
			return err
		}
		p.duplicate = duplicate
		m.Comms.serving[duplicate.Identity()] = comm
	}
	comm.holds++
	m.Requests.keep(p, &comm.guard, request)
	return nil
}

func (p *persistentCollective) start() (engine.Request, error) {
	return p.collective.start(p.duplicate, p.channelTag), nil
}

func (p *persistentCollective) free() {
	if p.duplicate != nil {
		delete(p.collective.calls.Comms.serving, p.duplicate.Identity())
		p.duplicate.Free()
	}
	p.collective.comm.release()
}
