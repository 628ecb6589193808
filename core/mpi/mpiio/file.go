// Package mpiio is MPI's files, on POSIX calls and any engine's collectives.
//
// Writes that do not overlap are never lost, through any number of handles. To that end a write changes only its own
// bytes. The one exception is on NFS, where every write holds a lock, so that one may also rewrite small gaps.
//
//	open.go, file.go       opening and closing; size, sync and the choice of a view
//	view.go                where a rank's bytes lie in the file
//	pointers.go            a rank's own pointer and the shared one
//	counter.go             the shared pointer across nodes
//	access.go              a read or a write, from its checks to its outcome
//	transfer.go            one rank's access by itself
//	collective.go          a collective write, in which ranks exchange pieces
//	window.go, coverage.go writing many small pieces at once
//	locks.go               locks, for atomic mode and for NFS
//	filesystem.go          what kind of file system a file is on
//	descriptor.go          the system calls
//	agreement.go           keeping the ranks in step, and giving them all one error
//	errors.go              explaining errors
package mpiio

import (
	"cmp"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// File is one rank's handle for a file that a communicator has opened.
type File struct {
	// Comm is private to the file.
	Comm engine.Comm
	// Path is the program's name for the file.
	Path string
	Mode int
	View View

	// absolutePath stays right if the program changes its working folder.
	absolutePath string
	storage      storage
	system       fileSystem
	readable     bool
	atomic       bool
	// pointer and shared count bytes of the view.
	pointer int
	shared  sharedPointer
	// failed is this rank's first write that did not happen. Sync and Close give it to every rank.
	failed error
}

func (f *File) hasMode(flag int) bool { return f.Mode&flag != 0 }

func (f *File) writable() bool { return !f.hasMode(abi.ModeRdonly) }

// Sync is collective. It puts this rank's writes on the disk, and then shows it those of the others.
func (f *File) Sync() error {
	f.enter(syncing)
	synced := f.storage.sync()
	f.remember(explain("sync", f.Path, synced))
	err := f.agree(f.failed)
	if err != nil {
		return err
	}
	dropped := f.dropCache()
	return f.agree(dropped)
}

// Size is the file's length in bytes.
func (f *File) Size() (int, error) {
	if f.writable() {
		err := f.dropCache()
		if err != nil {
			return 0, err
		}
	}
	size, err := f.storage.size()
	return size, explain("measure", f.Path, err)
}

// SetSize is collective.
func (f *File) SetSize(size int) error { return f.resize(size, f.storage.truncate) }

// Preallocate is collective. Where the file system cannot reserve space, it only extends the file.
func (f *File) Preallocate(size int) error { return f.resize(size, f.reserve) }

func (f *File) reserve(size int) error {
	if size == 0 {
		return nil
	}
	err := f.storage.allocate(size)
	if err != unix.EOPNOTSUPP {
		return err
	}
	now, err := f.Size()
	if err != nil || now >= size {
		return err
	}
	return f.storage.truncate(size)
}

func (f *File) resize(size int, change func(size int) error) error {
	// Entering also lets every rank's earlier accesses finish.
	f.enter(resizing)
	err := f.agree(cmp.Or(f.permits(Write), checkOffset("size", size, 1)))
	if err != nil {
		return err
	}
	return f.onFirstRank(func() error {
		changed := change(size)
		err := explain("resize", f.Path, changed)
		f.remember(err)
		return err
	})
}

// Atomic tells whether each access locks the bytes that it spans.
func (f *File) Atomic() bool { return f.atomic }

// SetAtomic is collective.
func (f *File) SetAtomic(atomic bool) error {
	f.enter(settingAtomicity)
	least, greatest, err := engine.Extremes(f.Comm, int(abi.Flag(atomic)))
	if err != nil {
		return err
	}
	if least != greatest {
		return fault.New(abi.ErrNotSame, "flag is true on one rank and false on another").
			Fix("pass the same flag on every rank")
	}
	f.atomic = atomic
	return nil
}

// SetView is collective, and puts both pointers at the start. refused is this rank's objection to the arguments.
func (f *File) SetView(wanted ViewArguments, refused error) error {
	f.enter(settingView)
	shared, err := f.shared.settle(f.Comm)
	if err != nil {
		return err
	}
	if wanted.Displacement == abi.DisplacementCurrent && f.hasMode(abi.ModeSequential) {
		wanted.Displacement = f.View.locate(shared)
	}
	var view View
	if refused == nil {
		view, refused = newView(wanted, f.writable())
	}
	err = f.agree(refused)
	if err != nil {
		return err
	}
	least, greatest, err := engine.Extremes(f.Comm, int(abi.Flag(view.IsExternal())))
	if err != nil {
		return err
	}
	if least != greatest {
		return fault.New(abi.ErrNotSame, "datarep is %q on some ranks only", External32).
			Fix("pass the same datarep on every rank")
	}
	f.View = view
	f.pointer = 0
	f.shared.base -= shared
	return nil
}
