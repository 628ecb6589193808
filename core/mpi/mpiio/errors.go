package mpiio

import (
	"errors"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
)

// explain gives a system call's error its class and remedy.
func explain(verb, path string, err error) error {
	if err == nil {
		return nil
	}
	if _, explained := errors.AsType[*fault.Error](err); explained {
		return err
	}
	class, remedy := classify(err)
	return fault.New(class, "cannot %s %q: %v", verb, path, err).Fix("%s", remedy)
}

func classify(err error) (class int, remedy string) {
	switch err {
	case errNotOurs:
		return abi.ErrIo,
			"close only the descriptors that the program has opened, or close them before opening the file"
	case unix.ENOENT:
		return abi.ErrNoSuchFile,
			"check the path and the working folder; a new file needs RYK_MODE_CREATE, and a folder that exists"
	case unix.EEXIST:
		return abi.ErrFileExists, "delete the file first, or leave out RYK_MODE_EXCL"
	case unix.EACCES, unix.EPERM:
		return abi.ErrAccess, "check the permissions of the file and its folder"
	case unix.EROFS:
		return abi.ErrReadOnly, "write to another file system"
	case unix.ENOSPC:
		return abi.ErrNoSpace, "free some space or write elsewhere; the file is incomplete"
	case unix.EDQUOT, unix.EFBIG:
		return abi.ErrQuota, "check your quota and ulimit -f; the file is incomplete"
	case unix.EISDIR, unix.ENOTDIR, unix.ENAMETOOLONG, unix.ELOOP:
		return abi.ErrBadFile, "name a file, not a folder, and check the path"
	case unix.EMFILE:
		return abi.ErrIo, "close the files that are finished, or raise ulimit -n"
	case unix.ENOLCK, unix.ENOSYS:
		return abi.ErrIo,
			"use another file system, or ask for locks to be enabled on this one (lockd on NFS, flock on Lustre)"
	case unix.EFAULT:
		return abi.ErrBuffer, "check that the buffer is allocated, and as long as its count and datatype say"
	}
	return abi.ErrIo, "check the file system"
}

// checkOffset refuses a number of units that is negative, or too large to be counted in bytes.
func checkOffset(name string, offset, unit int) error {
	if offset < 0 || offset > datatype.MaxBytes/unit {
		return fault.New(abi.ErrArg, "%s is %d", name, offset).
			Fix("pass a value of 0 or more, of the type RYK_OFFSET_KIND in Fortran")
	}
	return nil
}

// remember keeps the first error that has left the file incomplete.
func (f *File) remember(err error) {
	if f.failed == nil {
		f.failed = err
	}
}
