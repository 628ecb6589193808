package mpi

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// unattended holds the operations that the program will never wait for: buffered sends and freed requests.
// The attached buffer only sets the budget. Copies live in our own memory, so they cannot fragment it.
type unattended struct {
	list []background
	// reapAt is the length at which the list is next searched, so that searching costs a constant for each entry.
	reapAt int

	buffer       abi.Addr
	budget, used int
}

type background struct {
	engine.Request
	copy *datatype.Spare
}

func (u *unattended) add(b background) {
	if u.list = append(u.list, b); len(u.list) > u.reapAt {
		u.reap()
	}
}

// reap takes the list first, because another thread may add to it while a request is tested.
func (u *unattended) reap() {
	list := u.list
	u.list = nil
	list = slices.DeleteFunc(list, func(b background) bool { return b.Done() && u.finish(b) })
	u.list = append(list, u.list...)
	u.reapAt = 2 * len(u.list)
}

// finish has nobody to return an error to.
func (u *unattended) finish(b background) bool {
	if _, err := b.Wait(); err != nil {
		fault.Raise(err)
	}
	if b.copy != nil {
		u.used -= len(b.copy.Bytes)
		b.copy.Release()
	}
	return true
}

func (pp *PointToPoint) sendBuffered(t *transfer) error {
	u, size := &pp.unattended, t.buf.Size()
	if u.used+size > u.budget {
		pp.calls.engine.Poll()
		if u.reap(); u.used+size > u.budget {
			return fault.New(abi.ErrBuffer, "the message has %d bytes, the attached buffer has %d, and messages not yet received take %d", size, u.budget, u.used).
				Fix("attach a larger buffer with ryk_buffer_attach, or use ryk_isend")
		}
	}
	copy := datatype.Snapshot(t.buf)
	u.used += size
	u.add(background{t.comm.Isend(copy.Like(t.buf), t.peer, t.tag), copy})
	return nil
}

func (pp *PointToPoint) BufferAttach(buffer abi.Addr, size int) error {
	u := &pp.unattended
	if u.buffer != 0 {
		return fault.New(abi.ErrBuffer, "a buffer of %d bytes is attached already", u.budget).Fix("call ryk_buffer_detach first")
	}
	err := notNegative("size", size)
	if err == nil {
		u.buffer, u.budget = buffer, size
	}
	return err
}

func (pp *PointToPoint) BufferDetach(buffer abi.Ptr[abi.Addr], size abi.Ptr[int32]) error {
	u := &pp.unattended
	var sends []background
	u.list = slices.DeleteFunc(u.list, func(b background) bool {
		if b.copy != nil {
			sends = append(sends, b)
		}
		return b.copy != nil
	})
	for _, b := range sends {
		u.finish(b)
	}
	buffer.Set(u.buffer)
	size.Set(int32(u.budget))
	u.buffer, u.budget = 0, 0
	return nil
}
