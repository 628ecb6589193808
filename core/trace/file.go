package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

const (
	// MaxBytes is the most that a file holds: about 40 million spans.
	MaxBytes = 4 << 30

	opening = `{"otherData":`
	// The first event is there so that every other can start with a comma.
	firstEvent = `,"displayTimeUnit":"ns","traceEvents":[` + "\n" +
		`{"ph":"M","name":"rankyoke","pid":0,"tid":0,"args":{}}`
	trailer = "\n]}\n"
	// lead keeps times positive on a node whose wall clock is behind.
	lead = 100 * time.Second
)

// Locks are on these two bytes. Every process of a job shares the first, so one that finds it free is the first of a
// new job.
const (
	aliveByte = iota
	endByte
)

// File is one process's hold on the job's trace.
type File struct {
	Header
	// Shared says that another process had the file already.
	Shared bool
	file   *os.File
	limit  int64
	// blanks is kept, so that a long trace makes no garbage.
	blanks []byte
}

// Open joins the job that is writing to path, or else starts the file afresh. launcher may be empty.
func Open(path, launcher string) (*File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	// A write beyond ulimit -f would kill the program.
	limit := unix.Rlimit{Cur: MaxBytes}
	_ = unix.Getrlimit(unix.RLIMIT_FSIZE, &limit)
	f := &File{file: file, limit: int64(min(limit.Cur, MaxBytes))}
	err = errors.New("it is not an ordinary file")
	if info, statErr := file.Stat(); statErr == nil && info.Mode().IsRegular() {
		err = f.locked(func() error { return f.join(launcher) })
	}
	if err != nil {
		f.Close()
		return nil, cannotWrite(path, err)
	}
	return f, nil
}

func cannotWrite(path string, err error) error {
	return fault.New(abi.ErrIo, "cannot write the trace to %q: %v", path, reason(err)).
		Fix("name a file in a folder that exists and that every rank may write, on a file system with locks")
}

// reason leaves out the path, which the message has already.
func reason(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

// join reads the header of a job that is under way, or else writes a new one.
func (f *File) join(launcher string) error {
	taken := f.lock(unix.F_SETLK, unix.F_WRLCK, aliveByte)
	f.Shared = taken != nil
	if err := f.lock(unix.F_SETLK, unix.F_RDLCK, aliveByte); err != nil {
		return err
	}
	err := json.NewDecoder(io.NewSectionReader(f.file, int64(len(opening)), 4096)).Decode(&f.Header)
	ours := err == nil && f.Format == Format && f.Version == Version
	switch {
	case f.Shared && !ours:
		return errors.New("another program is using it")
	case f.Shared, ours && launcher != "" && f.Launcher == launcher:
		return nil
	}
	f.Header = Header{Format: Format, Version: Version, Origin: time.Now().Add(-lead).Unix(), Launcher: launcher}
	header, _ := json.Marshal(f.Header)
	if err := f.file.Truncate(0); err != nil {
		return err
	}
	return f.endWith(0, fmt.Append(nil, opening, string(header), firstEvent))
}

func (f *File) lock(command int, kind int16, at int64) error {
	for {
		err := unix.FcntlFlock(f.file.Fd(), command, &unix.Flock_t{Type: kind, Start: at, Len: 1})
		if err != unix.EINTR {
			return err
		}
	}
}

// locked runs an action while no other process changes the file's end. Taking the lock also makes a network file system
// show the file's true length.
func (f *File) locked(action func() error) error {
	if err := f.lock(unix.F_SETLKW, unix.F_WRLCK, endByte); err != nil {
		return err
	}
	defer func() { _ = f.lock(unix.F_SETLK, unix.F_UNLCK, endByte) }()
	return action()
}

// end is where the trailer starts.
func (f *File) end() (int64, error) {
	size, err := f.file.Seek(0, io.SeekEnd)
	if err == nil && size < int64(len(opening)+len(firstEvent)) {
		err = errEmptied
	}
	return size - int64(len(trailer)), err
}

var errEmptied = errors.New("something else has emptied it")

// endWith writes text and the trailer after it.
func (f *File) endWith(at int64, text []byte) error {
	text = append(text, trailer...)
	if at+int64(len(text)) > f.limit {
		return fmt.Errorf("it has reached its limit of %d bytes", f.limit)
	}
	_, err := f.file.WriteAt(text, at)
	return err
}

func (f *File) cutAt(at int64) error {
	ended := f.endWith(at, nil)
	cut := f.file.Truncate(at + int64(len(trailer)))
	return errors.Join(ended, cut)
}

// blank gives n spaces, with room for the trailer after them.
func (f *File) blank(n int) []byte {
	if len(f.blanks) != n+len(trailer) {
		f.blanks = bytes.Repeat([]byte{' '}, n+len(trailer))
	}
	return f.blanks[:n]
}

// reserve adds a run of blanks, which is this process's to fill.
func (f *File) reserve(blanks int) (at int64, err error) {
	err = f.locked(func() error {
		at, err = f.end()
		if err != nil {
			return err
		}
		err = f.endWith(at, f.blank(blanks))
		if err != nil {
			_ = f.cutAt(at)
		}
		return err
	})
	return at, err
}

// giveBack removes unused blanks, if nothing has been reserved after them.
func (f *File) giveBack(from, to int64) (given bool, err error) {
	err = f.locked(func() error {
		end, err := f.end()
		given = err == nil && end == to
		if given {
			err = f.cutAt(from)
		}
		return err
	})
	return given, err
}

// onLocalDisk tells whether the file can be mapped without a trip to a server for each page.
func (f *File) onLocalDisk() bool {
	const zfs = 0x2fc12fc1
	var stat unix.Statfs_t
	_ = unix.Fstatfs(int(f.file.Fd()), &stat)
	switch stat.Type {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}

// Close lets the next job replace the file.
func (f *File) Close() { _ = f.file.Close() }
