package mpiio

import (
	"cmp"
	"runtime"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// Way says what kind of access a call makes. Without At or Shared it uses the rank's own pointer.
type Way uint8

// The ways.
const (
	Read Way = 1 << iota
	Write
	At
	Shared
	All
)

// Access is one call's arguments.
type Access struct {
	Way    Way
	Offset int // in etypes
	Buffer datatype.Buffer
	// Refused is this rank's objection to the arguments. It still takes part in a collective call, so that all hear of it.
	Refused error
}

func (f *File) permits(way Way) error {
	switch {
	case way&Write != 0 && f.Mode&abi.ModeRdonly != 0:
		return fault.New(abi.ErrReadOnly, "%q was opened with RYK_MODE_RDONLY", f.Path).Fix("open it with RYK_MODE_RDWR")
	case way&Read != 0 && f.Mode&abi.ModeWronly != 0:
		return fault.New(abi.ErrAccess, "%q was opened with RYK_MODE_WRONLY", f.Path).Fix("open it with RYK_MODE_RDWR")
	}
	return nil
}

func (f *File) check(a *Access) error {
	size, unit := a.Buffer.Size(), f.View.Etype.Size
	switch {
	case a.Way&Shared == 0 && f.Mode&abi.ModeSequential != 0:
		return fault.New(abi.ErrUnsupportedOperation, "%q was opened with RYK_MODE_SEQUENTIAL", f.Path).Fix("use the shared pointer, or leave that mode out")
	case size%unit != 0:
		return fault.New(abi.ErrType, "the buffer has %d bytes, and the view's etype has %d", size, unit).Fix("read and write whole etypes")
	case size > 0 && f.View.Filetype.Size == 0 && a.Way&Write != 0:
		return fault.New(abi.ErrType, "the buffer has %d bytes, and this rank's view is empty", size).Fix("pass a count of 0 on this rank")
	}
	return cmp.Or(f.permits(a.Way), checkOffset("offset", a.Offset, unit))
}

// place checks an access, moves its pointer, and gives its position. A refused one becomes empty.
func (f *File) place(a *Access) (position int, err error) {
	if a.Refused == nil {
		a.Refused = f.check(a)
	}
	if a.Refused != nil || f.View.Filetype.Size == 0 {
		a.Buffer = datatype.Buffer{Type: datatype.Byte}
	}
	switch size := a.Buffer.Size(); a.Way &^ (Read | Write) {
	case Shared:
		return f.claim(size)
	case Shared | All:
		return f.shared.claimInOrder(f.Comm, size)
	case At, At | All:
		return a.Offset * f.View.Etype.Size, nil
	default:
		f.pointer += size
		return f.pointer - size, nil
	}
}

// Do returns the bytes read or written. A collective access that fails on one rank fails on all.
func (f *File) Do(a Access) (moved int, err error) {
	position, err := f.place(&a)
	switch {
	case err != nil:
	case a.Way&(Write|All) == Write|All:
		moved, err = f.writeTogether(position, a.Buffer)
	default:
		moved, err = f.transfer(a.Way, position, a.Buffer)
	}
	if err = cmp.Or(a.Refused, err); a.Way&Write != 0 && a.Refused == nil {
		err = f.remember(err)
	}
	if a.Way&All != 0 {
		err = f.agree(err)
	}
	return moved, err
}

// Start moves this rank's data at once, because it may wait for no other rank. Only the agreement is left to the request.
func (f *File) Start(a Access) engine.Request {
	together := a.Way&All != 0
	a.Way &^= All
	moved, own := f.Do(a)
	status := engine.Status{Bytes: moved}
	if !together {
		return &engine.Finished{Status: status, Err: own}
	}
	pin, worst := new(runtime.Pinner), []int{fault.Class(own)}
	agreement := f.Comm.Start(engine.Reduction(pin, engine.Allreduce, abi.OpMax, worst))
	return &engine.Then{Request: agreement, Finish: func(_ engine.Status, err error) (engine.Status, error) {
		if pin.Unpin(); worst[0] != abi.Success && own == nil {
			own = fault.New(worst[0], "another rank's access to %q failed: %s", f.Path, abi.ClassText(worst[0])).Fix("treat the whole access as failed")
		}
		return status, cmp.Or(own, err)
	}}
}
