// Package comm gives MPI's calls their meaning above any engine: it owns the handles and checks the arguments.
// Each exported method of Calls is one row of the API table.
package comm

import (
	"rankyoke/core/abi"
	"rankyoke/core/engine"
	"rankyoke/core/fault"
)

// Calls is a rank's communicators and requests.
type Calls struct {
	answers     *abi.Answers
	world, self communicator
	comms       table[abi.Comm, communicator]
	requests    table[abi.Request, request]
	offsets     []int32 // scratch for ReduceScatter
}

type communicator struct {
	engine.Comm
	handle        abi.Comm
	rank, size    int
	returnsErrors bool
}

// New starts with the two predefined communicators.
func New(e engine.Engine, answers *abi.Answers) *Calls {
	m := &Calls{answers: answers}
	m.world = m.describe(abi.CommWorld, e.World(), false)
	m.self = m.describe(abi.CommSelf, e.Self(), false)
	return m
}

func (m *Calls) describe(handle abi.Comm, c engine.Comm, returnsErrors bool) communicator {
	m.answers.SetComm(handle, c.Rank(), c.Size())
	return communicator{c, handle, c.Rank(), c.Size(), returnsErrors}
}

func (m *Calls) find(handle abi.Comm) *communicator {
	switch handle {
	case abi.CommWorld:
		return &m.world
	case abi.CommSelf:
		return &m.self
	}
	return m.comms.get(handle)
}

// Engine gives the library's own collectives a communicator to run on.
func (m *Calls) Engine(handle abi.Comm) (engine.Comm, error) {
	a := m.check(handle)
	if a.err != nil {
		return nil, a.err
	}
	return a.comm.Comm, nil
}

// ReturnsErrors tells whether an error on a communicator, or on none if the handle is not valid, is returned as a code.
func (m *Calls) ReturnsErrors(handle abi.Comm) bool {
	if c := m.find(handle); c != nil {
		return c.returnsErrors
	}
	return m.self.returnsErrors || m.world.returnsErrors
}

func (m *Calls) CommRank(comm abi.Comm, rank abi.Ptr[int32]) error {
	a := m.check(comm)
	if a.err == nil {
		*rank.Ref() = int32(a.comm.rank)
	}
	return a.err
}

func (m *Calls) CommSize(comm abi.Comm, size abi.Ptr[int32]) error {
	a := m.check(comm)
	if a.err == nil {
		*size.Ref() = int32(a.comm.size)
	}
	return a.err
}

func (m *Calls) CommDup(comm abi.Comm, newcomm abi.Ptr[abi.Comm]) error {
	return m.CommSplit(comm, 0, 0, newcomm)
}

func (m *Calls) CommSplit(comm abi.Comm, color, key int, newcomm abi.Ptr[abi.Comm]) error {
	return m.Split(comm, color, key, newcomm.Ref())
}

// Split is CommSplit for a result in Go's memory.
func (m *Calls) Split(comm abi.Comm, color, key int, newcomm *abi.Comm) error {
	a := m.check(comm)
	if color < 0 && color != abi.Undefined {
		a.fail(fault.New(abi.ErrArg, "color is %d", color).Fix("pass a color of 0 or more, or RYK_UNDEFINED to stay out"))
	}
	if a.err != nil {
		return a.err
	}
	made, err := a.comm.Split(color, key)
	if err != nil {
		return err
	}
	return m.adopt(made, a.comm, newcomm)
}

func (m *Calls) CommSplitType(comm abi.Comm, splitType, key int, info abi.Info, newcomm abi.Ptr[abi.Comm]) error {
	a := m.check(comm)
	if splitType != abi.CommTypeShared && splitType != abi.Undefined {
		a.fail(fault.New(abi.ErrArg, "split_type is %d", splitType).Fix("pass RYK_COMM_TYPE_SHARED, or RYK_UNDEFINED to stay out"))
	}
	if info != abi.InfoNull {
		a.fail(fault.New(abi.ErrInfo, "info is %s, which is not an info object", abi.Name(info)).Fix("pass RYK_INFO_NULL"))
	}
	if a.err != nil {
		return a.err
	}
	made, err := a.comm.SplitByNode(splitType == abi.CommTypeShared, key)
	if err != nil {
		return err
	}
	return m.adopt(made, a.comm, newcomm.Ref())
}

func (m *Calls) adopt(made engine.Comm, parent *communicator, newcomm *abi.Comm) error {
	if made == nil {
		*newcomm = abi.CommNull
		return nil
	}
	handle, c := m.comms.add()
	if c == nil {
		return fault.New(abi.ErrNoMem, "this rank has %d communicators, which is the limit", maxHandles).Fix("free them with ryk_comm_free")
	}
	*c = m.describe(handle, made, parent.returnsErrors)
	*newcomm = handle
	return nil
}

func (m *Calls) CommFree(comm abi.Ptr[abi.Comm]) error {
	handle := *comm.Ref()
	a := m.check(handle)
	if a.comm == &m.world || a.comm == &m.self {
		a.fail(fault.New(abi.ErrComm, "comm is %s, which cannot be freed", abi.Name(handle)).Fix("free only communicators that the program made"))
	}
	if a.err != nil {
		return blame(a.err, handle)
	}
	a.comm.Free()
	m.answers.ForgetComm(handle)
	m.comms.remove(handle)
	*comm.Ref() = abi.CommNull
	return nil
}

func (m *Calls) CommSetErrhandler(comm abi.Comm, errhandler abi.Errhandler) error {
	a := m.check(comm)
	if errhandler != abi.ErrorsReturn && errhandler != abi.ErrorsAreFatal && errhandler != abi.ErrorsAbort {
		a.fail(fault.New(abi.ErrErrhandler, "errhandler is %s, which is not an error handler", abi.Name(errhandler)).
			Fix("pass RYK_ERRORS_ARE_FATAL or RYK_ERRORS_RETURN"))
	}
	if a.err == nil {
		a.comm.returnsErrors = errhandler == abi.ErrorsReturn
	}
	return a.err
}

// Blamed is an error whose handler is that of a communicator that is not among the call's arguments.
type Blamed struct {
	error
	Comm abi.Comm
}

func (b Blamed) Unwrap() error { return b.error }

func blame(err error, comm abi.Comm) error {
	if err == nil {
		return nil
	}
	return Blamed{err, comm}
}
