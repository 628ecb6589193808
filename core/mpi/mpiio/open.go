package mpiio

import (
	"cmp"
	"math/bits"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// Open is collective, and succeeds on every rank or on none.
func Open(parent engine.Comm, name string, mode int) (*File, error) {
	c, err := parent.Dup()
	if err != nil {
		return nil, err
	}
	f := &File{Comm: c, Path: plainPath(name), Mode: mode, View: defaultView()}
	f.absolutePath = fromWorkingFolder(f.Path)
	err = f.openEverywhere()
	if err != nil {
		if f.storage != nil {
			_ = f.storage.close()
		}
		c.Free()
		return nil, err
	}
	return f, nil
}

// fromWorkingFolder is filepath.Abs without its cleaning, which is wrong for ".." after a symbolic link.
func fromWorkingFolder(path string) string {
	folder, err := unix.Getwd()
	if err != nil || filepath.IsAbs(path) {
		return path
	}
	return folder + "/" + path
}

func (f *File) folder() string {
	folder, _ := filepath.Split(f.absolutePath)
	return folder
}

func (f *File) openEverywhere() error {
	err := f.checkMode()
	if err != nil {
		return err
	}
	err = f.shared.counter.choosePath(f.Comm, f.folder())
	if err != nil {
		return err
	}
	// Rank 0 alone creates, so that the others do not find that the file exists.
	err = f.onFirstRank(func() error {
		opened := f.open(f.creationFlags())
		return explain("open", f.Path, opened)
	})
	if err != nil {
		return err
	}
	if f.Comm.Rank() > 0 {
		err = f.openAfterFirstRank()
	}
	if err == nil && f.hasMode(abi.ModeAppend) {
		f.pointer, err = f.Size()
		f.shared.base = f.pointer
	}
	return f.agree(err)
}

// checkMode is collective.
func (f *File) checkMode() error {
	least, greatest, err := engine.Extremes(f.Comm, f.Mode)
	if err != nil {
		return err
	}
	if least != greatest {
		return fault.New(abi.ErrNotSame, "amode is %d on one rank and %d on another", least, greatest).
			Fix("pass the same amode on every rank")
	}
	const (
		access  = abi.ModeRdonly | abi.ModeRdwr | abi.ModeWronly
		options = abi.ModeAppend | abi.ModeCreate | abi.ModeDeleteOnClose | abi.ModeExcl | abi.ModeSequential |
			abi.ModeUniqueOpen
	)
	problem := fault.New(abi.ErrAmode, "amode is %d", f.Mode)
	switch {
	case f.Mode&^(access|options) != 0 || bits.OnesCount(uint(f.Mode&access)) != 1:
		return problem.Fix("pass one of RYK_MODE_RDONLY, RYK_MODE_WRONLY and RYK_MODE_RDWR, plus any other file modes")
	case f.hasMode(abi.ModeRdonly) && f.hasMode(abi.ModeCreate|abi.ModeExcl):
		return problem.Fix("RYK_MODE_CREATE and RYK_MODE_EXCL go only with RYK_MODE_WRONLY or RYK_MODE_RDWR")
	case f.hasMode(abi.ModeRdwr) && f.hasMode(abi.ModeSequential):
		return problem.Fix("RYK_MODE_SEQUENTIAL goes only with RYK_MODE_RDONLY or RYK_MODE_WRONLY")
	}
	return nil
}

func (f *File) creationFlags() int {
	switch {
	case !f.hasMode(abi.ModeCreate):
		return 0
	case f.hasMode(abi.ModeExcl):
		return unix.O_CREAT | unix.O_EXCL
	}
	return unix.O_CREAT
}

// open asks to read even if the program only writes, because the quick ways to write small pieces need that.
func (f *File) open(flags int) error {
	const permissions = 0o666
	access := unix.O_RDONLY
	if f.writable() {
		access = unix.O_RDWR
	}
	d, err := openDescriptor(f.Path, flags|access, permissions)
	if err == unix.EACCES && f.hasMode(abi.ModeWronly) {
		d, err = openDescriptor(f.Path, flags|unix.O_WRONLY, permissions)
	}
	if err != nil {
		return err
	}
	f.storage = d
	f.readable = d.readable
	f.system = fileSystemOf(d)
	return nil
}

func (f *File) openAfterFirstRank() error {
	err := f.open(0)
	if err == unix.ENOENT {
		// An NFS client may remember that the name was missing. Opening the folder makes it ask the server again.
		folder, refused := os.Open(f.folder())
		if refused == nil {
			_ = folder.Close()
		}
		err = f.open(0)
	}
	if err == unix.ENOENT {
		const cause = "rank 0 has opened %q, but rank %d finds no such file"
		return fault.New(abi.ErrNoSuchFile, cause, f.Path, f.Comm.Rank()).
			Fix("pass the same name on every rank, in a folder that all the nodes share")
	}
	return explain("open", f.Path, err)
}

// Close is collective. The file is closed even if it fails.
func (f *File) Close() error {
	f.enter(closing)
	closed := f.storage.close()
	f.remember(explain("close", f.Path, closed))
	err := f.agree(f.failed)
	if f.hasMode(abi.ModeDeleteOnClose) {
		deleted := f.onFirstRank(func() error { return Delete(f.absolutePath) })
		err = cmp.Or(err, deleted)
	}
	f.shared.counter.remove()
	f.Comm.Free()
	return err
}

// Delete removes a file.
func Delete(name string) error {
	err := unix.Unlink(plainPath(name))
	return explain("delete", name, err)
}
