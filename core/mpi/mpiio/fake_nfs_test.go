package mpiio

import (
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"rankyoke/core/engine"
)

// This fake of NFS acts as Linux's client does, in fs/nfs/file.c and write.c. A client keeps pages and the file's size
// until it takes a lock. Writes stay in the client until it locks, unlocks, syncs or closes. A write to a cached page
// is widened to the whole page, unless the client holds a lock.

const pageBytes = 4096

type nfsServer struct {
	// mutex is held for each call of a client, and released is signalled when a lock is dropped.
	mutex    sync.Mutex
	released *sync.Cond
	bytes    []byte
	locks    map[*nfsClient]heldLock
	// writes counts the requests that have brought data.
	writes int
}

type heldLock struct {
	kind  int16
	bytes span
}

func newServer(contents []byte) *nfsServer {
	s := &nfsServer{bytes: slices.Clone(contents), locks: map[*nfsClient]heldLock{}}
	s.released = sync.NewCond(&s.mutex)
	return s
}

func (s *nfsServer) conflicts(wanted heldLock) bool {
	for client, held := range s.locks {
		overlap := held.bytes.from < wanted.bytes.to && wanted.bytes.from < held.bytes.to
		if !client.localLocks && overlap && (held.kind == unix.F_WRLCK || wanted.kind == unix.F_WRLCK) {
			return true
		}
	}
	return false
}

func (s *nfsServer) resize(size int) {
	s.bytes = append(s.bytes, make([]byte, max(size-len(s.bytes), 0))...)[:size]
}

type cachedPage struct {
	bytes [pageBytes]byte
	// complete says that the bytes which the client has not written came from the server.
	complete bool
	// dirty is the one part of the page that is still to be sent.
	dirty span
}

// nfsClient is the storage of one handle, on a node of its own. It cannot be mapped.
type nfsClient struct {
	storage
	server     *nfsServer
	pages      map[int]*cachedPage
	cachedSize int
	// localLocks is the mount option nolock.
	localLocks bool
	// lockError and writeError are what the server answers, if they are not nil.
	lockError, writeError error
}

func (s *nfsServer) mount() *nfsClient {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return &nfsClient{server: s, pages: map[int]*cachedPage{}, cachedSize: len(s.bytes)}
}

// enter starts a call, and returns the function that ends it. Other clients may run between any two calls.
func (c *nfsClient) enter() (leave func()) {
	engine.Yield()
	c.server.mutex.Lock()
	return c.server.mutex.Unlock
}

func (c *nfsClient) page(number int) *cachedPage {
	if c.pages[number] == nil {
		c.pages[number] = new(cachedPage)
	}
	return c.pages[number]
}

func (c *nfsClient) sendPage(number int) {
	p := c.pages[number]
	if p.dirty.length() > 0 && c.writeError == nil {
		start := number * pageBytes
		c.server.resize(max(len(c.server.bytes), start+p.dirty.to))
		copy(c.server.bytes[start+p.dirty.from:], p.bytes[p.dirty.from:p.dirty.to])
		c.server.writes++
	}
	p.dirty = span{}
}

func (c *nfsClient) sendAll() {
	for number := range c.pages {
		c.sendPage(number)
	}
}

// eachPage cuts data at the ends of pages.
func eachPage(data []byte, offset int, visit func(number int, part span, data []byte)) {
	for len(data) > 0 {
		from := offset % pageBytes
		n := min(len(data), pageBytes-from)
		visit(offset/pageBytes, span{from: from, to: from + n}, data[:n])
		data = data[n:]
		offset += n
	}
}

func (c *nfsClient) readAt(data []byte, offset int) (int, error) {
	defer c.enter()()
	data = data[:min(len(data), max(c.cachedSize-offset, 0))]
	eachPage(data, offset, func(number int, part span, data []byte) {
		p := c.page(number)
		if !p.complete {
			c.sendPage(number)
			copy(p.bytes[:], c.server.bytes[min(number*pageBytes, len(c.server.bytes)):])
			p.complete = true
		}
		copy(data, p.bytes[part.from:])
	})
	return len(data), nil
}

func (c *nfsClient) writeAt(data []byte, offset int) (int, error) {
	defer c.enter()()
	_, locked := c.server.locks[c]
	eachPage(data, offset, func(number int, part span, data []byte) {
		p := c.page(number)
		start := number * pageBytes
		// The client takes a page beyond the end that it knows to be zeros.
		p.complete = p.complete || start >= c.cachedSize
		c.cachedSize = max(c.cachedSize, start+part.to)
		dirty := part
		if p.complete && !locked {
			dirty = span{from: 0, to: min(pageBytes, c.cachedSize-start)}
		}
		if p.dirty.length() > 0 && dirty.from <= p.dirty.to && p.dirty.from <= dirty.to {
			dirty = span{from: min(dirty.from, p.dirty.from), to: max(dirty.to, p.dirty.to)}
		} else {
			c.sendPage(number)
		}
		copy(p.bytes[part.from:], data)
		p.dirty = dirty
	})
	return len(data), nil
}

func (c *nfsClient) lock(kind int16, bytes span) error {
	defer c.enter()()
	if c.lockError != nil {
		return c.lockError
	}
	c.sendAll()
	wanted := heldLock{kind: kind, bytes: bytes}
	for !c.localLocks && c.server.conflicts(wanted) {
		c.server.released.Wait()
	}
	c.server.locks[c] = wanted
	clear(c.pages)
	c.cachedSize = len(c.server.bytes)
	return nil
}

// unlock does not report a failed write. That is left to sync and close.
func (c *nfsClient) unlock() error {
	defer c.enter()()
	c.sendAll()
	delete(c.server.locks, c)
	c.server.released.Broadcast()
	return nil
}

func (c *nfsClient) size() (int, error) { return c.cachedSize, nil }

func (c *nfsClient) truncate(size int) error {
	defer c.enter()()
	c.sendAll()
	clear(c.pages)
	c.server.resize(size)
	c.cachedSize = size
	return nil
}

func (c *nfsClient) allocate(int) error { return unix.EOPNOTSUPP }

func (c *nfsClient) sync() error {
	defer c.enter()()
	c.sendAll()
	return c.writeError
}

func (c *nfsClient) close() error { return c.sync() }

// onServer is the storage of a handle on the server itself, which has no cache of its own.
type onServer struct{ *nfsClient }

func (s onServer) writeAt(data []byte, offset int) (int, error) {
	defer s.enter()()
	s.server.resize(max(len(s.server.bytes), offset+len(data)))
	return copy(s.server.bytes[offset:], data), nil
}
