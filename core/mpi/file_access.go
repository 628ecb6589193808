package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
	"rankyoke/core/mpi/mpiio"
)

func (fs *Files) describe(way mpiio.Way, offset int, buf abi.Addr, count int, t abi.Datatype) mpiio.Access {
	a := fs.calls.checker()
	buffer := a.buffer(theBuffer, buf, count, t)
	return mpiio.Access{Way: way, Offset: offset, Buffer: buffer, Refused: a.err}
}

// Access is every read and write. It waits if it has no request.
func (fs *Files) Access(way mpiio.Way, handle abi.File, offset int, buf abi.Addr, count int, t abi.Datatype,
	status abi.Ptr[abi.Status], request abi.Ptr[abi.Request],
) error {
	access := fs.describe(way, offset, buf, count, t)
	return fs.change(handle, func(f *file) error {
		if request == 0 {
			moved, err := f.Do(access)
			report(engine.Status{Bytes: moved}, status)
			return err
		}
		fs.calls.Requests.track(&engine.Then{Request: f.Start(access), Finish: func(got engine.Status, err error) (engine.Status, error) {
			return got, fs.alert(&f.guard, err)
		}}, &f.guard, request)
		return nil
	})
}

// BeginAccess does the whole of a split collective, as MPI allows.
func (fs *Files) BeginAccess(way mpiio.Way, handle abi.File, offset int, buf abi.Addr, count int, t abi.Datatype) error {
	return fs.change(handle, func(f *file) error {
		if f.begun != nil {
			return fault.New(abi.ErrIo, "a split collective is under way on %q already", f.Path).Fix("end it first")
		}
		f.begun = new(engine.Finished)
		f.begun.Status.Bytes, f.begun.Err = f.Do(fs.describe(way, offset, buf, count, t))
		return f.begun.Err
	})
}

func (fs *Files) EndAccess(handle abi.File, status abi.Ptr[abi.Status]) error {
	return fs.change(handle, func(f *file) error {
		begun := f.begun
		if f.begun = nil; begun == nil {
			return fault.New(abi.ErrIo, "no split collective is under way on %q", f.Path).Fix("pair each _end call with a _begin")
		}
		return await(begun, status)
	})
}
