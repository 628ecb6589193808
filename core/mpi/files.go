package mpi

import (
	"slices"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
	"rankyoke/core/mpi/mpiio"
)

// Files is a rank's file calls. Their errors are returned by default, as MPI has it.
type Files struct {
	calls *Calls
	open  table[abi.File, *file]
	// unopened is RYK_FILE_NULL's handler, which new files inherit.
	unopened guard
	// lastRefusal is why the latest open failed.
	lastRefusal error
}

func (fs *Files) init(m *Calls) {
	fs.calls = m
	fs.open.skip = fileGeneration
	fs.unopened = guard{handle: uintptr(abi.FileNull), handler: returnsByDefault}
}

type file struct {
	*mpiio.File
	object
	// begun is the outcome of a split collective, between its halves.
	begun *engine.Finished
}

// alert warns of lost data, unless the program has set a handler and so can be trusted to look at its codes.
func (fs *Files) alert(g *guard, err error) error {
	if err != nil && g.handler == returnsByDefault {
		e := fault.From(err)
		fs.calls.host.Warn("a file call has returned an error: " + e.Cause + "\n  remedy: " + e.Remedy)
	}
	return err
}

// guardOf gives errors that have no open file to RYK_FILE_NULL's handler.
func (fs *Files) guardOf(handle abi.File) *guard {
	if f := fs.open.get(handle); f != nil {
		return &(*f).guard
	}
	return &fs.unopened
}

func (fs *Files) object(handle abi.File) (found *object, err error) {
	err = fs.with(handle, func(f *file) error {
		found = &f.object
		return nil
	})
	return found, err
}

// with runs a call on an open file.
func (fs *Files) with(handle abi.File, use func(*file) error) error {
	if f := fs.open.get(handle); f != nil {
		return use(*f)
	}
	err := fault.New(abi.ErrFile, "fh is %s, which is not an open file", abi.Name(handle)).Fix("check the code that ryk_file_open returns")
	if fs.lastRefusal != nil && handle == abi.FileNull {
		err.Cause += "; the latest open failed: " + fs.lastRefusal.Error()
	}
	return fs.alert(&fs.unopened, err)
}

func (fs *Files) Open(comm abi.Comm, name abi.Text, mode int, info abi.Info, out abi.Ptr[abi.File]) error {
	a := fs.calls.checkIntra(comm)
	hints := a.hints(info)
	if out.Set(abi.FileNull); a.err != nil {
		return fs.alert(&fs.unopened, a.err)
	}
	opened, err := mpiio.Open(a.comm.Comm, name.String(), mode)
	if fs.lastRefusal = err; err != nil {
		// Programs open files to see whether they exist.
		if class := fault.Class(err); class == abi.ErrFileExists || class == abi.ErrNoSuchFile && mode&abi.ModeCreate == 0 {
			return err
		}
		return fs.alert(&fs.unopened, err)
	}
	handle, entry := fs.open.add("open files")
	*entry = &file{File: opened, object: newObject(handle, fs.unopened.handler)}
	(*entry).hints = slices.Clone(hints)
	return give(nil, out, handle)
}

func (fs *Files) Close(pointer abi.Ptr[abi.File]) error {
	return fs.with(*pointer.Ref(), func(f *file) error {
		fs.open.remove(*pointer.Ref())
		pointer.Set(abi.FileNull)
		return f.blame(fs.alert(&f.guard, f.Close()))
	})
}

func (fs *Files) Delete(name abi.Text, info abi.Info) error {
	a := fs.calls.checker()
	if a.hints(info); a.err != nil {
		return a.err
	}
	return mpiio.Delete(name.String())
}

// change runs a call whose failure would lose data or put it in the wrong place.
func (fs *Files) change(handle abi.File, use func(*file) error) error {
	return fs.with(handle, func(f *file) error { return fs.alert(&f.guard, use(f)) })
}

func (fs *Files) Sync(handle abi.File) error { return fs.change(handle, (*file).Sync) }

func (fs *Files) SetSize(handle abi.File, size int) error {
	return fs.change(handle, func(f *file) error { return f.SetSize(size) })
}

func (fs *Files) Preallocate(handle abi.File, size int) error {
	return fs.change(handle, func(f *file) error { return f.Preallocate(size) })
}

func (fs *Files) SeekOwn(handle abi.File, offset, whence int) error {
	return fs.change(handle, func(f *file) error { return f.SeekOwn(offset, whence) })
}

func (fs *Files) SeekShared(handle abi.File, offset, whence int) error {
	return fs.change(handle, func(f *file) error { return f.SeekShared(offset, whence) })
}

func (fs *Files) SetView(handle abi.File, displacement int, etype, filetype abi.Datatype, representation abi.Text, info abi.Info) error {
	return fs.change(handle, func(f *file) error {
		a := fs.calls.checker()
		element, tile := a.committed("etype", etype), a.committed("filetype", filetype)
		if name := strings.ToLower(strings.TrimSpace(representation.String())); name != "native" && name != "internal" {
			a.fail(fault.New(abi.ErrUnsupportedDatarep, "datarep is %q", representation.String()).Fix(`pass "native"`))
		}
		f.hints.merge(a.hints(info)...)
		return f.SetView(displacement, element, tile, a.err)
	})
}

func (fs *Files) GetView(handle abi.File, displacement abi.Ptr[int], etype, filetype abi.Ptr[abi.Datatype], representation abi.Text) error {
	return fs.with(handle, func(f *file) error {
		etype.Set(fs.calls.Types.handleFor(f.View.Etype, true))
		filetype.Set(fs.calls.Types.handleFor(f.View.Filetype, true))
		representation.Put("native", abi.MaxDatarepString)
		return give(nil, displacement, f.View.Displacement)
	})
}

func (fs *Files) measure(handle abi.File, out abi.Ptr[int], question func(*file) (int, error)) error {
	return fs.with(handle, func(f *file) error {
		answer, err := question(f)
		return give(err, out, answer)
	})
}

func (fs *Files) GetSize(handle abi.File, size abi.Ptr[int]) error {
	return fs.measure(handle, size, (*file).Size)
}

func (fs *Files) GetPosition(handle abi.File, offset abi.Ptr[int]) error {
	return fs.measure(handle, offset, func(f *file) (int, error) { return f.Position(false) })
}

func (fs *Files) GetPositionShared(handle abi.File, offset abi.Ptr[int]) error {
	return fs.measure(handle, offset, func(f *file) (int, error) { return f.Position(true) })
}

func (fs *Files) GetByteOffset(handle abi.File, offset int, displacement abi.Ptr[int]) error {
	return fs.measure(handle, displacement, func(f *file) (int, error) { return f.ByteOffset(offset) })
}

func (fs *Files) GetTypeExtent(handle abi.File, t abi.Datatype, extent abi.Ptr[int]) error {
	return fs.with(handle, func(*file) error { return fs.calls.Types.TypeExtent(t, extent) })
}

func (fs *Files) GetGroup(handle abi.File, group abi.Ptr[abi.Group]) error {
	a := fs.calls.checker()
	return fs.with(handle, func(f *file) error { return a.newGroup(f.Comm.Members(), group) })
}

func (fs *Files) GetAmode(handle abi.File, mode abi.Ptr[int32]) error {
	return fs.with(handle, func(f *file) error { return give(nil, mode, int32(f.Mode)) })
}

func (fs *Files) SetInfo(handle abi.File, info abi.Info) error {
	a := fs.calls.checker()
	return fs.with(handle, func(f *file) error {
		f.hints.merge(a.hints(info)...)
		return a.err
	})
}

func (fs *Files) GetInfo(handle abi.File, info abi.Ptr[abi.Info]) error {
	return fs.with(handle, func(f *file) error { return fs.calls.Infos.newInfo(nil, f.hints, info) })
}

func (fs *Files) SetAtomicity(handle abi.File, flag int) error {
	return fs.with(handle, func(f *file) error {
		f.Atomic = flag != 0
		return nil
	})
}

func (fs *Files) GetAtomicity(handle abi.File, flag abi.Ptr[int32]) error {
	return fs.with(handle, func(f *file) error { return give(nil, flag, abi.Flag(f.Atomic)) })
}

func (fs *Files) guarded(handle abi.File, use func(*guard) error) error {
	if handle == abi.FileNull {
		return use(&fs.unopened)
	}
	return fs.with(handle, func(f *file) error { return use(&f.guard) })
}

func (fs *Files) SetErrhandler(handle abi.File, errhandler abi.Errhandler) error {
	return fs.guarded(handle, func(g *guard) error { return fs.calls.Handlers.setHandler(g, OfFile, errhandler) })
}

func (fs *Files) GetErrhandler(handle abi.File, errhandler abi.Ptr[abi.Errhandler]) error {
	return fs.guarded(handle, func(g *guard) error { return give(nil, errhandler, fs.calls.Handlers.hold(g.handler)) })
}

func (fs *Files) CallErrhandler(handle abi.File, code int) error {
	return fs.guarded(handle, func(g *guard) error { return fs.calls.Handlers.raise(g, code) })
}
