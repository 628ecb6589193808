package mpiio

import (
	"cmp"

	"golang.org/x/sys/unix"
)

// needsLocks tells whether an access must lock the bytes that it spans.
// A handle that only reads keeps its cache, which opening and Sync make fresh.
func (f *File) needsLocks() bool {
	return f.atomic || (f.system.cached || f.system.exported) && f.writable()
}

// locked runs an access under a lock, which is exclusive for a write.
func (f *File) locked(way Way, bytes span, access func() error) error {
	kind := int16(unix.F_RDLCK)
	if way.has(Write) || !f.readable {
		kind = unix.F_WRLCK
	}
	err := f.storage.lock(kind, bytes)
	if err != nil {
		return explain("lock", f.Path, err)
	}
	err = access()
	// On NFS this is when the data goes to the server.
	unlocked := f.storage.unlock()
	return cmp.Or(err, explain("unlock", f.Path, unlocked))
}

// lockedIfNeeded runs an access, under a lock if the file needs one.
func (f *File) lockedIfNeeded(way Way, bytes span, access func() error) error {
	if !f.needsLocks() {
		return access()
	}
	return f.locked(way, bytes, access)
}

// dropCache makes later calls see what other nodes have written. Any lock does that.
func (f *File) dropCache() error {
	if !f.system.cached {
		return nil
	}
	return f.locked(Read, span{from: 0, to: 1}, func() error { return nil })
}
