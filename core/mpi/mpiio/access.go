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

// A Way is Read or Write, with any of the others.
const (
	Read Way = 1 << iota
	Write
	// At is for an offset that the call gives.
	At
	// Shared is for the shared pointer.
	Shared
	// All is for a collective call.
	All
)

func (w Way) has(flags Way) bool { return w&flags == flags }

func (w Way) collectiveCall() collectiveCall {
	switch {
	case w.has(Shared | Write):
		return writingInOrder
	case w.has(Shared):
		return readingInOrder
	case w.has(Write):
		return writing
	}
	return reading
}

// Access is one call's arguments.
type Access struct {
	Way Way
	// Offset counts etypes.
	Offset int
	Buffer datatype.Buffer
	// Refused is this rank's objection to the arguments. It still takes part in a collective call, so that all hear.
	Refused error
}

func (f *File) permits(way Way) error {
	const remedy = "open it with RYK_MODE_RDWR"
	switch {
	case way.has(Write) && f.hasMode(abi.ModeRdonly):
		return fault.New(abi.ErrReadOnly, "%q was opened with RYK_MODE_RDONLY", f.Path).Fix(remedy)
	case way.has(Read) && f.hasMode(abi.ModeWronly):
		return fault.New(abi.ErrAccess, "%q was opened with RYK_MODE_WRONLY", f.Path).Fix(remedy)
	}
	return nil
}

// check takes the size that the data has in the file.
func (f *File) check(a Access, size int) error {
	switch {
	case !a.Way.has(Shared) && f.hasMode(abi.ModeSequential):
		return fault.New(abi.ErrUnsupportedOperation, "%q was opened with RYK_MODE_SEQUENTIAL", f.Path).
			Fix("use the shared pointer, or leave that mode out")
	case size%f.View.unit != 0:
		return fault.New(abi.ErrType, "the buffer has %d bytes, and the view's etype has %d", size, f.View.unit).
			Fix("read and write whole etypes")
	case size > 0 && f.View.isEmpty() && a.Way.has(Write):
		return fault.New(abi.ErrType, "the buffer has %d bytes, and this rank's view is empty", size).
			Fix("pass a count of 0 on this rank")
	}
	offset := a.Offset
	if !a.Way.has(At) && !a.Way.has(Shared) {
		offset = f.Position()
	}
	return cmp.Or(f.permits(a.Way), f.View.checkRange(offset, size))
}

// stream is an access's data as it lies in the file. It is empty if the access is refused.
func (f *File) stream(a Access) (data datatype.Buffer, refused error) {
	nothing := datatype.Buffer{Type: datatype.Byte}
	if a.Refused != nil {
		return nothing, a.Refused
	}
	data = a.Buffer
	if f.View.IsExternal() {
		data = data.External()
	}
	refused = f.check(a, data.Size())
	if refused != nil || f.View.isEmpty() {
		return nothing, refused
	}
	return data, nil
}

// advance gives the position of an access of some size, and moves its pointer past it.
func (f *File) advance(a Access, size int) (position int, err error) {
	switch {
	case a.Way.has(Shared | All):
		return f.shared.claimInOrder(f.Comm, size)
	case a.Way.has(Shared):
		return f.shared.claim(f.Comm, size)
	case a.Way.has(At):
		return a.Offset * f.View.unit, nil
	}
	position = f.pointer
	f.pointer += size
	return position, nil
}

func (f *File) move(a Access, data datatype.Buffer) (moved int, err error) {
	position, err := f.advance(a, data.Size())
	if err != nil {
		return 0, err
	}
	if a.Way.has(Write | All) {
		return f.writeCollectively(position, data)
	}
	return f.transfer(a.Way, position, data)
}

// Do returns the bytes of the buffer that were read or written.
// A collective access that fails on one rank fails on all.
func (f *File) Do(a Access) (moved int, err error) {
	if a.Way.has(All) {
		f.enter(a.Way.collectiveCall())
	}
	data, refused := f.stream(a)
	moved, err = f.move(a, data)
	if a.Way.has(Write) {
		f.remember(err)
	}
	if moved > 0 && f.View.IsExternal() {
		moved = a.Buffer.Type.NativeBytes(moved)
	}
	err = cmp.Or(refused, err)
	if a.Way.has(All) {
		err = f.agree(err)
	}
	return moved, err
}

// Start moves this rank's data at once, because it may wait for no other rank.
// Only the agreement on errors is left to the request.
func (f *File) Start(a Access) engine.Request {
	collective := a.Way.has(All)
	a.Way &^= All
	moved, own := f.Do(a)
	status := engine.Status{Bytes: moved}
	if !collective {
		return &engine.Finished{Status: status, Err: own}
	}
	pin := new(runtime.Pinner)
	worst := []int{fault.Class(own)}
	agreement := f.Comm.Start(engine.Reduction(pin, engine.Allreduce, abi.OpMax, worst))
	finish := func(_ engine.Status, err error) (engine.Status, error) {
		pin.Unpin()
		if class := worst[0]; class != abi.Success && own == nil {
			own = fault.New(class, "another rank's access to %q failed: %s", f.Path, abi.ClassText(class)).
				Fix("treat the whole access as failed")
		}
		return status, cmp.Or(own, err)
	}
	return &engine.Then{Request: agreement, Finish: finish}
}
