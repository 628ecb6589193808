package mpiio

import (
	"cmp"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// explain gives a system call's error its class and remedy.
func explain(verb, path string, err error) error {
	class, remedy := abi.ErrIo, "check the file system"
	switch err {
	case nil:
		return nil
	case unix.ENOENT:
		class, remedy = abi.ErrNoSuchFile, "check the path and the working folder; a new file needs RYK_MODE_CREATE, and a folder that exists"
	case unix.EEXIST:
		class, remedy = abi.ErrFileExists, "delete the file first, or leave out RYK_MODE_EXCL"
	case unix.EACCES, unix.EPERM:
		class, remedy = abi.ErrAccess, "check the permissions of the file and its folder"
	case unix.EROFS:
		class, remedy = abi.ErrReadOnly, "write to another file system"
	case unix.ENOSPC:
		class, remedy = abi.ErrNoSpace, "free some space or write elsewhere; the file is incomplete"
	case unix.EDQUOT, unix.EFBIG:
		class, remedy = abi.ErrQuota, "check your quota and ulimit -f; the file is incomplete"
	case unix.EISDIR, unix.ENOTDIR, unix.ENAMETOOLONG, unix.ELOOP:
		class, remedy = abi.ErrBadFile, "name a file, not a folder, and check the path"
	case unix.EMFILE:
		remedy = "close the files that are finished, or raise ulimit -n"
	case unix.EFAULT:
		class, remedy = abi.ErrBuffer, "check that the buffer is allocated, and as long as its count and datatype say"
	}
	return fault.New(class, "cannot %s %q: %v", verb, path, err).Fix("%s", remedy)
}

func checkOffset(name string, offset, unit int) error {
	if offset < 0 || offset > datatype.MaxBytes/unit {
		return fault.New(abi.ErrArg, "%s is %d", name, offset).Fix("pass a value of 0 or more, of the type RYK_OFFSET_KIND in Fortran")
	}
	return nil
}

func (f *File) remember(err error) error {
	f.failed = cmp.Or(f.failed, err)
	return err
}

// agree gives every rank the error of the lowest rank that has one.
func (f *File) agree(errs ...error) error {
	own, first := cmp.Or(errs...), []int{f.Comm.Size()}
	var told *fault.Error
	if own != nil {
		first[0], told = f.Comm.Rank(), fault.From(own)
	}
	if err := engine.Combine(f.Comm, engine.Allreduce, abi.OpMin, first); err != nil || first[0] == f.Comm.Size() {
		return err
	}
	if err := engine.BcastValue(f.Comm, &told, first[0]); err != nil {
		return err
	}
	return told
}

// byFirst has rank 0 act for all.
func (f *File) byFirst(act func() error) error {
	if f.Comm.Rank() > 0 {
		return f.agree()
	}
	return f.agree(act())
}
