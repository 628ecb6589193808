package mpiio

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/rand/v2"

	"golang.org/x/sys/unix"

	"rankyoke/core/engine"
)

// counterFile holds the shared pointer's counter where the ranks share no memory. It lies beside the file,
// is made by the first call that a single rank makes with the shared pointer, and is deleted at close.
type counterFile struct {
	path string
	// storage is nil until this rank has used the counter.
	storage storage
}

const counterBytes = 8

// choosePath is collective. folder ends with a slash.
func (c *counterFile) choosePath(comm engine.Comm, folder string) error {
	nonce := []uint64{rand.Uint64()}
	err := engine.BcastSlice(comm, nonce, 0)
	c.path = fmt.Sprintf("%s.rankyoke-pointer-%x", folder, nonce[0])
	return err
}

// add returns the counter's old value.
func (c *counterFile) add(n int) (int, error) {
	if c.storage == nil {
		opened, err := openDescriptor(c.path, unix.O_RDWR|unix.O_CREAT|unix.O_NOFOLLOW, 0o600)
		if err != nil {
			return 0, explain("keep the shared pointer in", c.path, err)
		}
		c.storage = opened
	}
	err := c.storage.lock(unix.F_WRLCK, span{from: 0, to: counterBytes})
	if err != nil {
		return 0, explain("lock", c.path, err)
	}
	old, err := c.addLocked(n)
	unlocked := c.storage.unlock()
	return old, explain("update", c.path, cmp.Or(err, unlocked))
}

// addLocked reads an empty file as zero.
func (c *counterFile) addLocked(n int) (int, error) {
	word := make([]byte, counterBytes)
	_, err := c.storage.readAt(word, 0)
	if err != nil {
		return 0, err
	}
	old := int(binary.LittleEndian.Uint64(word))
	binary.LittleEndian.PutUint64(word, uint64(old+n))
	_, err = c.storage.writeAt(word, 0)
	return old, err
}

// remove may be called once every rank has finished with the file.
func (c *counterFile) remove() {
	if c.storage != nil {
		_ = c.storage.close()
		_ = unix.Unlink(c.path)
	}
}
