// Package mpiio is MPI's files, on POSIX calls and any engine's collectives.
package mpiio

import (
	"cmp"
	"math/bits"
	"strings"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// File is one rank's view of a file that a communicator has opened.
type File struct {
	// Comm is private to the file.
	Comm   engine.Comm
	Path   string
	Mode   int
	View   View
	Atomic bool

	fd       int
	readable bool
	// Both pointers count bytes of the view.
	pointer int
	shared  sharedPointer
	counter counterFile
	// failed is this rank's first write that did not happen. Sync and Close give it to every rank.
	failed error
}

// plainPath drops the prefixes with which programs tell other MPIs the kind of file system.
func plainPath(name string) string {
	for _, prefix := range []string{"ufs:", "nfs:", "lustre:", "gpfs:"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return name
}

// Open is collective, and succeeds on every rank or on none.
func Open(parent engine.Comm, name string, mode int) (*File, error) {
	c, err := parent.Dup()
	if err != nil {
		return nil, err
	}
	f := &File{Comm: c, Path: plainPath(name), Mode: mode, fd: -1}
	f.View, _ = NewView(0, datatype.Byte, datatype.Byte, true)
	if err := f.openEverywhere(); err != nil {
		_ = unix.Close(f.fd)
		c.Free()
		return nil, err
	}
	return f, nil
}

func (f *File) openEverywhere() error {
	least, greatest, err := engine.Extremes(f.Comm, f.Mode)
	if err != nil {
		return err
	}
	if least != greatest {
		return fault.New(abi.ErrNotSame, "amode is %d on one rank and %d on another", least, greatest).Fix("pass the same amode on every rank")
	}
	if err := checkMode(f.Mode); err != nil {
		return err
	}
	if err := f.nameCounter(); err != nil {
		return err
	}
	// Rank 0 alone creates, so that the others do not find that the file exists.
	if err := f.byFirst(func() error { return f.open(true) }); err != nil {
		return err
	}
	if f.Comm.Rank() > 0 {
		err = f.open(false)
	}
	if err == nil && f.Mode&abi.ModeAppend != 0 {
		f.pointer, err = f.Size()
		f.shared.base = f.pointer
	}
	return f.agree(err)
}

func checkMode(mode int) error {
	const all = 2*abi.ModeWronly - 1
	if mode&^all != 0 || bits.OnesCount(uint(mode&(abi.ModeRdonly|abi.ModeRdwr|abi.ModeWronly))) != 1 ||
		mode&abi.ModeRdonly != 0 && mode&(abi.ModeCreate|abi.ModeExcl) != 0 || mode&abi.ModeRdwr != 0 && mode&abi.ModeSequential != 0 {
		return fault.New(abi.ErrAmode, "amode is %d", mode).
			Fix("pass one of RYK_MODE_RDONLY, RYK_MODE_WRONLY and RYK_MODE_RDWR; only the last two go with RYK_MODE_CREATE")
	}
	return nil
}

// open asks to read even if the program only writes, because a collective write fills its gaps from the file.
func (f *File) open(create bool) (err error) {
	flags, access := unix.O_CLOEXEC, unix.O_RDWR
	if f.Mode&abi.ModeRdonly != 0 {
		access = unix.O_RDONLY
	}
	if create && f.Mode&abi.ModeCreate != 0 {
		if flags |= unix.O_CREAT; f.Mode&abi.ModeExcl != 0 {
			flags |= unix.O_EXCL
		}
	}
	f.fd, err = unix.Open(f.Path, flags|access, 0o666)
	if f.readable = err == nil; err == unix.EACCES && f.Mode&abi.ModeWronly != 0 {
		f.fd, err = unix.Open(f.Path, flags|unix.O_WRONLY, 0o666)
	}
	var stat unix.Stat_t
	if err == nil && unix.Fstat(f.fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		err = unix.EISDIR
	}
	return explain("open", f.Path, err)
}

// Close is collective. The file is closed even if it fails.
func (f *File) Close() error {
	err := f.agree(cmp.Or(f.failed, explain("close", f.Path, unix.Close(f.fd))))
	if f.Mode&abi.ModeDeleteOnClose != 0 {
		err = cmp.Or(err, f.byFirst(func() error { return Delete(f.Path) }))
	}
	f.counter.remove()
	f.Comm.Free()
	return err
}

// Delete removes a file.
func Delete(name string) error { return explain("delete", name, unix.Unlink(plainPath(name))) }

// Sync is collective.
func (f *File) Sync() error {
	err := unix.Fsync(f.fd)
	if err == unix.EINVAL {
		err = nil // a device, which has nothing to sync
	}
	return f.agree(f.remember(explain("sync", f.Path, err)), f.failed)
}

// Size is the file's length in bytes.
func (f *File) Size() (int, error) {
	var stat unix.Stat_t
	err := unix.Fstat(f.fd, &stat)
	return int(stat.Size), explain("measure", f.Path, err)
}

// SetSize is collective.
func (f *File) SetSize(size int) error {
	return f.resize(size, func() error { return unix.Ftruncate(f.fd, int64(size)) })
}

// Preallocate is collective. Where the file system cannot reserve space, it only extends the file.
func (f *File) Preallocate(size int) error {
	return f.resize(size, func() error {
		if size == 0 {
			return nil
		}
		err := unix.Fallocate(f.fd, 0, 0, int64(size))
		if now, _ := f.Size(); err == unix.EOPNOTSUPP {
			return unix.Ftruncate(f.fd, int64(max(size, now)))
		}
		return err
	})
}

func (f *File) resize(size int, change func() error) error {
	// Agreeing first also lets every rank's earlier accesses finish.
	if err := f.agree(f.permits(Write), checkOffset("size", size, 1)); err != nil {
		return err
	}
	return f.byFirst(func() error { return f.remember(explain("resize", f.Path, change())) })
}

// SetView is collective, and puts both pointers at the start. refused is this rank's objection to the arguments, if any.
func (f *File) SetView(displacement int, etype, filetype *datatype.Type, refused error) error {
	shared, err := f.shared.settle(f.Comm)
	if err != nil {
		return err
	}
	if displacement == abi.DisplacementCurrent && f.Mode&abi.ModeSequential != 0 {
		displacement = f.View.Locate(shared)
	}
	view := f.View
	if refused == nil {
		view, refused = NewView(displacement, etype, filetype, f.Mode&abi.ModeRdonly == 0)
	}
	if err := f.agree(refused); err != nil {
		return err
	}
	f.View, f.pointer = view, 0
	f.shared.base -= shared
	return nil
}
