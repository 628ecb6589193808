package mpiio

import (
	"errors"
	"math/rand/v2"

	"golang.org/x/sys/unix"
)

// storage is what a File asks of the operating system. Its errors are those of the system calls, or errNotOurs.
type storage interface {
	// readAt is short only at the end of the file.
	readAt(data []byte, offset int) (int, error)
	writeAt(data []byte, offset int) (int, error)
	// lock waits for a lock on some bytes, of the kind unix.F_RDLCK or unix.F_WRLCK. unlock drops it.
	lock(kind int16, bytes span) error
	unlock() error
	// mapForWriting maps bytes that exist, from the start of a page. Storing to them cannot run out of space.
	mapForWriting(bytes span) ([]byte, error)
	size() (int, error)
	truncate(size int) error
	allocate(size int) error
	sync() error
	close() error
}

// span is the bytes from one offset up to another.
type span struct{ from, to int }

func (s span) length() int { return s.to - s.from }

// errNotOurs says that the program has closed a descriptor of the library's.
var errNotOurs = errors.New("the program has closed the library's descriptor for it")

// descriptor is storage in an open file. A program may close descriptors that it did not open, and then reuse their
// numbers, even for the same file. So every use first makes sure that the number is still ours. We never need the
// descriptor's own position, which is therefore set to a random mark that no other descriptor will have.
type descriptor struct {
	number int
	// mark is 0 for a device that keeps no position. That is recognised by its identity instead.
	mark          int64
	device, inode uint64
	readable      bool
}

// openDescriptor refuses a folder.
func openDescriptor(path string, flags int, permissions uint32) (*descriptor, error) {
	number, err := unix.Open(path, flags|unix.O_CLOEXEC, permissions)
	if err == nil && number <= unix.Stderr {
		number, err = moveAboveStandardStreams(number)
	}
	if err != nil {
		return nil, err
	}
	var stat unix.Stat_t
	err = unix.Fstat(number, &stat)
	if err == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		err = unix.EISDIR
	}
	if err != nil {
		_ = unix.Close(number)
		return nil, err
	}
	d := &descriptor{number: number, device: stat.Dev, inode: stat.Ino, readable: flags&unix.O_ACCMODE != unix.O_WRONLY}
	// Every file system allows positions below 2 GiB.
	mark := 1<<30 + rand.Int64N(1<<30)
	position, err := unix.Seek(number, mark, unix.SEEK_SET)
	if err == nil && position == mark {
		d.mark = mark
	}
	return d, nil
}

// moveAboveStandardStreams keeps the output of a program that has closed one of them out of the file.
func moveAboveStandardStreams(number int) (int, error) {
	defer func() { _ = unix.Close(number) }()
	return unix.FcntlInt(uintptr(number), unix.F_DUPFD_CLOEXEC, unix.Stderr+1)
}

func (d *descriptor) isOurs() bool {
	if d.mark != 0 {
		position, err := unix.Seek(d.number, 0, unix.SEEK_CUR)
		return err == nil && position == d.mark
	}
	var stat unix.Stat_t
	err := unix.Fstat(d.number, &stat)
	return err == nil && stat.Dev == d.device && stat.Ino == d.inode
}

// use makes a system call on the descriptor, and makes it again if a signal interrupts it.
func (d *descriptor) use(call func(number int) error) error {
	for d.isOurs() {
		err := call(d.number)
		if err != unix.EINTR {
			return err
		}
	}
	return errNotOurs
}

// moveAll repeats a read or a write until all the data has moved, or none does.
func (d *descriptor) moveAll(move func(int, []byte, int64) (int, error), data []byte, offset int) (int, error) {
	done := 0
	for done < len(data) {
		var n int
		err := d.use(func(number int) (err error) {
			n, err = move(number, data[done:], int64(offset+done))
			return err
		})
		if err != nil || n == 0 {
			return done, err
		}
		done += n
	}
	return done, nil
}

func (d *descriptor) readAt(data []byte, offset int) (int, error) {
	return d.moveAll(unix.Pread, data, offset)
}

func (d *descriptor) writeAt(data []byte, offset int) (int, error) {
	n, err := d.moveAll(unix.Pwrite, data, offset)
	if err == nil && n < len(data) {
		err = unix.ENOSPC
	}
	return n, err
}

// lock belongs to the descriptor and not to the process, so two handles in one rank exclude each other too.
func (d *descriptor) lock(kind int16, bytes span) error {
	request := unix.Flock_t{Type: kind, Start: int64(bytes.from), Len: int64(bytes.length())}
	return d.use(func(number int) error { return unix.FcntlFlock(uintptr(number), unix.F_OFD_SETLKW, &request) })
}

// unlock passes a length of 0, which stands for the whole file.
func (d *descriptor) unlock() error { return d.lock(unix.F_UNLCK, span{}) }

func (d *descriptor) mapForWriting(bytes span) (memory []byte, err error) {
	const access = unix.PROT_READ | unix.PROT_WRITE
	err = d.use(func(number int) (err error) {
		memory, err = unix.Mmap(number, int64(bytes.from), bytes.length(), access, unix.MAP_SHARED)
		return err
	})
	if err != nil {
		return nil, err
	}
	// A full disk must show now, as an error, and not later as SIGBUS. Linux has had this advice since 5.14.
	err = unix.Madvise(memory, unix.MADV_POPULATE_WRITE)
	if err == unix.EINVAL {
		err = d.use(func(number int) error {
			return unix.Fallocate(number, unix.FALLOC_FL_KEEP_SIZE, int64(bytes.from), int64(bytes.length()))
		})
	}
	if err != nil {
		_ = unix.Munmap(memory)
		return nil, err
	}
	return memory, nil
}

func (d *descriptor) size() (int, error) {
	var stat unix.Stat_t
	err := d.use(func(number int) error { return unix.Fstat(number, &stat) })
	return int(stat.Size), err
}

func (d *descriptor) truncate(size int) error {
	return d.use(func(number int) error { return unix.Ftruncate(number, int64(size)) })
}

func (d *descriptor) allocate(size int) error {
	return d.use(func(number int) error { return unix.Fallocate(number, 0, 0, int64(size)) })
}

func (d *descriptor) sync() error {
	err := d.use(unix.Fsync)
	if err == unix.EINVAL {
		// This is a device, which has nothing to sync.
		return nil
	}
	return err
}

// close is never repeated, because Linux frees the number even if a signal interrupts it.
func (d *descriptor) close() error {
	if !d.isOurs() {
		return errNotOurs
	}
	return unix.Close(d.number)
}
