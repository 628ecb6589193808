package mpiio

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"path/filepath"

	"golang.org/x/sys/unix"

	"rankyoke/core/engine"
)

// counterFile holds the shared pointer's counter where the ranks share no memory. It lies beside the file,
// is made by the first call that a single rank makes with the shared pointer, and is deleted at close.
type counterFile struct {
	path string
	fd   int
	open bool
}

// nameCounter is collective.
func (f *File) nameCounter() error {
	nonce := []uint64{rand.Uint64()}
	err := engine.BcastSlice(f.Comm, nonce, 0)
	folder, _ := filepath.Abs(filepath.Dir(f.Path))
	f.counter.path = filepath.Join(folder, fmt.Sprintf(".rankyoke-pointer-%x", nonce[0]))
	return err
}

// add returns the counter's old value.
func (c *counterFile) add(n int) (old int, err error) {
	if !c.open {
		if c.fd, err = unix.Open(c.path, unix.O_RDWR|unix.O_CREAT|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0o600); err != nil {
			return 0, explain("keep the shared pointer in", c.path, err)
		}
		c.open = true
	}
	if err := waitForLock(c.fd, unix.Flock_t{Type: unix.F_WRLCK}); err != nil {
		return 0, explain("lock", c.path, err)
	}
	var word [8]byte
	if _, err = repeat(unix.Pread, c.fd, word[:], 0); err == nil {
		old = int(binary.LittleEndian.Uint64(word[:]))
		_, err = repeat(unix.Pwrite, c.fd, binary.LittleEndian.AppendUint64(nil, uint64(old+n)), 0)
	}
	return old, explain("update", c.path, cmp.Or(err, waitForLock(c.fd, unix.Flock_t{Type: unix.F_UNLCK})))
}

// remove may be called once every rank has finished with the file.
func (c *counterFile) remove() {
	if c.open {
		_ = unix.Close(c.fd)
		_ = unix.Unlink(c.path)
	}
}
