package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
	"rankyoke/core/mpi/mpiio"
)

// checkAccess leaves a fault in the result, because a rank must still take part in a collective access.
func (fs *Files) checkAccess(way mpiio.Way, offset int, buf abi.Addr, count int, t abi.Datatype) mpiio.Access {
	a := fs.calls.checker()
	buffer := a.buffer(theBuffer, buf, count, t)
	return mpiio.Access{Way: way, Offset: offset, Buffer: buffer, Refused: a.err}
}

// Access is every blocking read and write.
func (fs *Files) Access(
	way mpiio.Way, handle abi.File, offset int, buf abi.Addr, count int, t abi.Datatype, status abi.Ptr[abi.Status],
) error {
	access := fs.checkAccess(way, offset, buf, count, t)
	return fs.change(handle, func(f *file) error {
		moved, err := f.Do(access)
		report(engine.Status{Bytes: moved}, status)
		return err
	})
}

// StartAccess is every nonblocking read and write.
func (fs *Files) StartAccess(
	way mpiio.Way, handle abi.File, offset int, buf abi.Addr, count int, t abi.Datatype, request abi.Ptr[abi.Request],
) error {
	access := fs.checkAccess(way, offset, buf, count, t)
	return fs.with(handle, func(f *file) error {
		started := f.Start(access)
		warn := func(got engine.Status, err error) (engine.Status, error) { return got, fs.warnOf(&f.guard, err) }
		r := fs.calls.Requests.track(&engine.Then{Request: started, Finish: warn}, &f.guard, request)
		r.purpose.kind = filePurpose
		return nil
	})
}

// BeginAccess does the whole of a split collective, as MPI allows.
func (fs *Files) BeginAccess(
	way mpiio.Way, handle abi.File, offset int, buf abi.Addr, count int, t abi.Datatype,
) error {
	access := fs.checkAccess(way, offset, buf, count, t)
	return fs.change(handle, func(f *file) error {
		if f.begun != nil {
			return fault.New(abi.ErrIo, "a split collective is under way on %q already", f.Path).Fix("end it first")
		}
		moved, err := f.Do(access)
		f.begun = &engine.Finished{Status: engine.Status{Bytes: moved}, Err: err}
		return err
	})
}

// EndAccess gives the outcome of a split collective.
func (fs *Files) EndAccess(handle abi.File, status abi.Ptr[abi.Status]) error {
	return fs.change(handle, func(f *file) error {
		begun := f.begun
		if begun == nil {
			return fault.New(abi.ErrIo, "no split collective is under way on %q", f.Path).
				Fix("pair each _end call with a _begin")
		}
		f.begun = nil
		return await(begun, status)
	})
}
