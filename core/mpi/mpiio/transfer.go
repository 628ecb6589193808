package mpiio

import (
	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

const (
	// window is how much of the file a rank holds in memory at a time.
	window = 4 << 20
	// smallGap is the spacing below which moving the unwanted bytes costs less than a system call for each piece.
	smallGap = 16 << 10
)

// transfer is one rank's access by itself. A read is short only at the end of the file.
func (f *File) transfer(way Way, position int, buf datatype.Buffer) (moved int, err error) {
	size, move := buf.Size(), f.readView
	if size == 0 {
		return 0, nil
	}
	if way&Write != 0 {
		move = f.writeView
	}
	if f.Atomic {
		if err := f.lock(way, position, size); err != nil {
			return 0, err
		}
		defer f.unlock()
	}
	if flat, ok := buf.Flat(); ok {
		return move(position, flat.Run(0, size))
	}
	stage := datatype.NewSpare(min(size, window))
	defer stage.Release()
	for more := true; more && moved < size; {
		part := stage.Bytes[:min(size-moved, window)]
		if way&Write != 0 {
			buf.Pack(part, moved)
		}
		var n int
		if n, err = move(position+moved, part); way&Read != 0 {
			buf.Unpack(part[:n], moved)
		}
		moved, more = moved+n, n == len(part)
	}
	return moved, err
}

func (f *File) lock(way Way, position, n int) error {
	lock := unix.Flock_t{Type: unix.F_RDLCK}
	if way&Write != 0 {
		lock.Type = unix.F_WRLCK
	}
	if f.View.rising {
		lock.Start = int64(f.View.Locate(position))
		lock.Len = int64(f.View.Locate(position+n-1)) + 1 - lock.Start
	}
	return explain("lock", f.Path, waitForLock(f.fd, lock))
}

func (f *File) unlock() { _ = waitForLock(f.fd, unix.Flock_t{Type: unix.F_UNLCK}) }

func waitForLock(fd int, lock unix.Flock_t) error {
	for {
		if err := unix.FcntlFlock(uintptr(fd), unix.F_OFD_SETLKW, &lock); err != unix.EINTR {
			return err
		}
	}
}

// eachRun makes one call for each piece, until one comes up short.
func (f *File) eachRun(position int, data []byte, move func(data []byte, offset int) (int, error)) (moved int, err error) {
	short := false
	f.View.walk(position, len(data), func(s datatype.Strip) {
		for i := 0; i < s.Count && !short; i++ {
			var n int
			n, err = move(data[moved:moved+s.Size], s.At+i*s.Stride)
			moved, short = moved+n, n < s.Size
		}
	})
	return moved, err
}

// writeView never touches the gaps, which another rank may be writing.
func (f *File) writeView(position int, data []byte) (int, error) {
	return f.eachRun(position, data, f.writeAt)
}

// readView reads pieces that are close together in one call, gaps and all.
func (f *File) readView(position int, data []byte) (moved int, err error) {
	v := &f.View
	if v.runs == 0 || !v.rising || v.Filetype.Size/v.runs > smallGap || v.Filetype.Extent/v.runs > window/16 {
		return f.eachRun(position, data, f.readAt)
	}
	sieve := datatype.NewSpare(window)
	defer sieve.Release()
	for more := true; more && moved < len(data); {
		at := position + moved
		start := v.Locate(at)
		n := v.below(start+window, at, len(data)-moved)
		span := v.Locate(at+n-1) + 1 - start
		var got int
		got, err = f.readAt(sieve.Bytes[:span], start)
		v.walk(at, v.below(start+got, at, n), func(s datatype.Strip) {
			s.Gather(data[moved:], abi.AddrOf(sieve.Bytes)-abi.Addr(start))
			moved += s.Bytes()
		})
		more = got == span
	}
	return moved, err
}

func (f *File) readAt(data []byte, offset int) (int, error) {
	n, err := repeat(unix.Pread, f.fd, data, offset)
	return n, explain("read", f.Path, err)
}

func (f *File) writeAt(data []byte, offset int) (int, error) {
	n, err := repeat(unix.Pwrite, f.fd, data, offset)
	if err == nil && n < len(data) {
		err = unix.ENOSPC
	}
	return n, explain("write", f.Path, err)
}

// repeat goes on after signals and partial transfers.
func repeat(call func(int, []byte, int64) (int, error), fd int, data []byte, offset int) (done int, _ error) {
	for done < len(data) {
		switch n, err := call(fd, data[done:], int64(offset+done)); {
		case err == unix.EINTR:
		case err != nil || n == 0:
			return done, err
		default:
			done += n
		}
	}
	return done, nil
}
