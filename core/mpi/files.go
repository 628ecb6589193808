package mpi

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
	"rankyoke/core/mpi/mpiio"
)

// Files owns the open files. Their errors are returned by default, as MPI has it.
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
	// session is that of the communicator that opened it.
	session abi.Session
	// begun is the outcome of a split collective, between its halves.
	begun *engine.Finished
}

// warnOf warns of an error that may lose data, and returns it.
// A program that has set a handler is trusted to look at its codes.
func (fs *Files) warnOf(g *guard, err error) error {
	if err != nil && g.handler == returnsByDefault {
		e := fault.From(err)
		fs.calls.host.Warn("a file call has returned an error: " + e.Cause + "\n  remedy: " + e.Remedy)
	}
	return err
}

func (fs *Files) find(handle abi.File) (*file, error) {
	if f := fs.open.get(handle); f != nil {
		return *f, nil
	}
	err := fault.New(abi.ErrFile, "fh is %s, which is not an open file", abi.Name(handle)).
		Fix("check the code that ryk_file_open returns")
	if fs.lastRefusal != nil && handle == abi.FileNull {
		err.Cause += "; the latest open failed: " + fs.lastRefusal.Error()
	}
	return nil, fs.warnOf(&fs.unopened, err)
}

// with runs a call on an open file.
func (fs *Files) with(handle abi.File, use func(*file) error) error {
	f, err := fs.find(handle)
	if err != nil {
		return err
	}
	return use(f)
}

// change runs a call whose failure would lose data or put it in the wrong place.
func (fs *Files) change(handle abi.File, use func(*file) error) error {
	f, err := fs.find(handle)
	if err != nil {
		return err
	}
	err = use(f)
	return fs.warnOf(&f.guard, err)
}

// guardOf gives errors that have no open file to RYK_FILE_NULL's handler.
func (fs *Files) guardOf(handle abi.File) *guard {
	if f := fs.open.get(handle); f != nil {
		return &(*f).guard
	}
	return &fs.unopened
}

func (fs *Files) object(handle abi.File) (*object, error) {
	f, err := fs.find(handle)
	if err != nil {
		return nil, err
	}
	return &f.object, nil
}

// Open is collective, and opens a file on every rank or on none.
func (fs *Files) Open(comm abi.Comm, name abi.Text, mode int, info abi.Info, out abi.Ptr[abi.File]) error {
	out.Set(abi.FileNull)
	a := fs.calls.checkIntra(comm)
	leave := a.enterCollective()
	defer leave()
	hints := a.hints(info)
	if a.err != nil {
		return fs.warnOf(&fs.unopened, a.err)
	}
	opened, err := mpiio.Open(a.comm.Comm, name.String(), mode)
	fs.lastRefusal = err
	if tellsOfExistence(err, mode) {
		return err
	}
	if err != nil {
		return fs.warnOf(&fs.unopened, err)
	}
	handle, entry := fs.open.add("open files")
	f := &file{File: opened, object: newObject(handle, fs.unopened.handler), session: a.comm.session}
	f.hints = slices.Clone(hints)
	*entry = f
	out.Set(handle)
	return nil
}

// tellsOfExistence recognises the errors that need no warning, because programs open files to see whether they exist.
func tellsOfExistence(err error, mode int) bool {
	class := fault.Class(err)
	return class == abi.ErrFileExists || class == abi.ErrNoSuchFile && mode&abi.ModeCreate == 0
}

// Close is collective, and fails on every rank if any write has failed.
func (fs *Files) Close(pointer abi.Ptr[abi.File]) error {
	handle := *pointer.Ref()
	f, err := fs.find(handle)
	if err != nil {
		return err
	}
	fs.open.remove(handle)
	pointer.Set(abi.FileNull)
	err = f.Close()
	err = fs.warnOf(&f.guard, err)
	return f.blame(err)
}

// Delete deletes a file.
func (fs *Files) Delete(name abi.Text, info abi.Info) error {
	a := fs.calls.checker()
	a.hints(info)
	if a.err != nil {
		return a.err
	}
	return mpiio.Delete(name.String())
}

// Sync is collective. It puts the ranks' writes on the disk, and lets each see those of the others.
func (fs *Files) Sync(handle abi.File) error { return fs.change(handle, (*file).Sync) }

// SetSize is collective, and cuts or extends a file.
func (fs *Files) SetSize(handle abi.File, size int) error {
	return fs.change(handle, func(f *file) error { return f.SetSize(size) })
}

// Preallocate is collective, and reserves space for a file's first bytes.
func (fs *Files) Preallocate(handle abi.File, size int) error {
	return fs.change(handle, func(f *file) error { return f.Preallocate(size) })
}

// SeekOwn moves this rank's pointer.
func (fs *Files) SeekOwn(handle abi.File, offset, whence int) error {
	return fs.change(handle, func(f *file) error { return f.SeekOwn(offset, whence) })
}

// SeekShared is collective, and moves the shared pointer.
func (fs *Files) SeekShared(handle abi.File, offset, whence int) error {
	return fs.change(handle, func(f *file) error { return f.SeekShared(offset, whence) })
}

// SetView is collective, and chooses the bytes that this rank sees.
func (fs *Files) SetView(
	handle abi.File, displacement int, etype, filetype abi.Datatype, representation abi.Text, info abi.Info,
) error {
	return fs.change(handle, func(f *file) error {
		a := fs.calls.checker()
		view := mpiio.ViewArguments{Displacement: displacement, Representation: representationName(representation)}
		view.Etype = a.committed("etype", etype)
		view.Filetype = a.committed("filetype", filetype)
		if !slices.Contains([]string{mpiio.Native, mpiio.Internal, mpiio.External32}, view.Representation) {
			a.fail(fault.New(abi.ErrUnsupportedDatarep, "datarep is %q", representation.String()).
				Fix("pass %q, or %q for a file that other machines can read", mpiio.Native, mpiio.External32))
		}
		hints := a.hints(info)
		f.hints.merge(hints...)
		return f.SetView(view, a.err)
	})
}

// GetView gives the arguments of the latest SetView.
func (fs *Files) GetView(
	handle abi.File, displacement abi.Ptr[int], etype, filetype abi.Ptr[abi.Datatype], representation abi.Text,
) error {
	return fs.with(handle, func(f *file) error {
		displacement.Set(f.View.Displacement)
		*etype.Ref() = fs.calls.Types.handleFor(f.View.Etype, true)
		*filetype.Ref() = fs.calls.Types.handleFor(f.View.Filetype, true)
		representation.Put(f.View.Representation, abi.MaxDatarepString)
		return nil
	})
}

// measure gives the answer to a question about an open file.
func (fs *Files) measure(handle abi.File, out abi.Ptr[int], question func(*file) (int, error)) error {
	return fs.with(handle, func(f *file) error {
		answer, err := question(f)
		return give(err, out, answer)
	})
}

// GetSize gives a file's length in bytes.
func (fs *Files) GetSize(handle abi.File, size abi.Ptr[int]) error {
	return fs.measure(handle, size, (*file).Size)
}

// GetPosition gives this rank's pointer, in etypes.
func (fs *Files) GetPosition(handle abi.File, offset abi.Ptr[int]) error {
	return fs.measure(handle, offset, func(f *file) (int, error) { return f.Position(), nil })
}

// GetPositionShared gives the shared pointer, in etypes.
func (fs *Files) GetPositionShared(handle abi.File, offset abi.Ptr[int]) error {
	return fs.measure(handle, offset, (*file).SharedPosition)
}

// GetByteOffset gives the byte at which an offset in the view lies.
func (fs *Files) GetByteOffset(handle abi.File, offset int, displacement abi.Ptr[int]) error {
	return fs.measure(handle, displacement, func(f *file) (int, error) { return f.ByteOffset(offset) })
}

// GetTypeExtent gives a type's extent in the view's representation.
func (fs *Files) GetTypeExtent(handle abi.File, datatype abi.Datatype, extent abi.Ptr[int]) error {
	return fs.measure(handle, extent, func(f *file) (int, error) {
		t, err := fs.calls.Types.find(datatype)
		return f.View.InFile(t).Extent, err
	})
}

// GetGroup gives the group that opened a file.
func (fs *Files) GetGroup(handle abi.File, group abi.Ptr[abi.Group]) error {
	a := fs.calls.checker()
	return fs.with(handle, func(f *file) error { return a.newGroupIn(f.session, f.Comm.Members(), group) })
}

// GetAmode gives the mode in which a file was opened.
func (fs *Files) GetAmode(handle abi.File, mode abi.Ptr[int32]) error {
	return fs.with(handle, func(f *file) error { return give(nil, mode, int32(f.Mode)) })
}

// SetInfo keeps hints with a file.
func (fs *Files) SetInfo(handle abi.File, info abi.Info) error {
	return fs.calls.Infos.SetHints(OfFile, uintptr(handle), info)
}

// GetInfo gives a copy of a file's hints.
func (fs *Files) GetInfo(handle abi.File, info abi.Ptr[abi.Info]) error {
	return fs.calls.Infos.GetHints(OfFile, uintptr(handle), info)
}

// SetAtomicity is collective, and says whether each access locks the bytes that it spans.
func (fs *Files) SetAtomicity(handle abi.File, flag int) error {
	return fs.change(handle, func(f *file) error { return f.SetAtomic(flag != 0) })
}

// GetAtomicity tells whether accesses do.
func (fs *Files) GetAtomicity(handle abi.File, flag abi.Ptr[int32]) error {
	return fs.with(handle, func(f *file) error { return give(nil, flag, abi.Flag(f.Atomic())) })
}

// findGuard accepts RYK_FILE_NULL.
func (fs *Files) findGuard(handle abi.File) (*guard, error) {
	if handle == abi.FileNull {
		return &fs.unopened, nil
	}
	f, err := fs.find(handle)
	if err != nil {
		return nil, err
	}
	return &f.guard, nil
}

// SetErrhandler sets a file's handler or, for RYK_FILE_NULL, that of the files yet to be opened.
func (fs *Files) SetErrhandler(handle abi.File, errhandler abi.Errhandler) error {
	g, err := fs.findGuard(handle)
	if err != nil {
		return err
	}
	return fs.calls.Handlers.setHandler(g, OfFile, errhandler)
}

// GetErrhandler gives that handler, which the program is to free.
func (fs *Files) GetErrhandler(handle abi.File, errhandler abi.Ptr[abi.Errhandler]) error {
	g, err := fs.findGuard(handle)
	if err != nil {
		return err
	}
	held := fs.calls.Handlers.hold(g.handler)
	errhandler.Set(held)
	return nil
}

// CallErrhandler raises an error on a file.
func (fs *Files) CallErrhandler(handle abi.File, code int) error {
	g, err := fs.findGuard(handle)
	if err != nil {
		return err
	}
	return fs.calls.Handlers.raise(g, code)
}
