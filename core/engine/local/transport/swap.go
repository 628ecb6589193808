package transport

import (
	"unsafe"

	"rankyoke/core/base/shm"
)

// A cache line of a ring's data area crosses between the cores twice for each use: to be read, and to be written again.
// So two ranks that send to each other also have swap buffers. One carries a fragment, and then belongs to the rank
// that has read it, in whose cache it now lies. Its lines cross once, and it needs no receipt.
//
// A rank makes new buffers only to match what it has received without them. So a flow in one direction has none.

const (
	// largestSwapped keeps a halo's buffers, and the program's, in a core's cache. Past it the kernel's copy wins.
	largestSwapped = 160 << 10
	// swapPerPeer is the most that a rank makes for one peer.
	swapPerPeer = 256 << 10
	// swapPerRank is the most that it makes for all its peers.
	swapPerRank = 1 << 20
	// arrivalsBeforeSwap spares a pair that seldom talks the system calls and the page faults.
	arrivalsBeforeSwap = 16
)

// swapBuffer is named in a frame by its offset in the job's memory, which is never zero.
type swapBuffer struct {
	offset uint64
	memory *[fragmentLimit]byte
}

// swapArea holds the buffers that one rank has made for one peer.
type swapArea struct {
	offset uint64
	memory unsafe.Pointer
}

func (a *swapArea) holds(offset uint64) bool { return a.memory != nil && offset-a.offset < swapPerPeer }

func (a *swapArea) buffer(offset uint64) swapBuffer {
	return swapBuffer{offset: offset, memory: (*[fragmentLimit]byte)(unsafe.Add(a.memory, offset-a.offset))}
}

// swapPool is one rank's side of a pair's buffers. Its inbox and its outbox share it.
type swapPool struct {
	endpoint *Endpoint
	// held are those that belong to this rank now. The last is the likeliest to be in its cache.
	held        []swapBuffer
	own, theirs swapArea
	// made counts those in its own area, and earned is how many more it may make.
	made, earned int
	// arrivals counts up to arrivalsBeforeSwap.
	arrivals int
}

func (e *Endpoint) swapPool(peer int) *swapPool {
	if e.swapPools[peer] == nil {
		e.swapPools[peer] = &swapPool{endpoint: e}
	}
	return e.swapPools[peer]
}

func fragmentsIn(size int) int { return (size + fragmentLimit - 1) / fragmentLimit }

// earn notes that so many bytes have come from the peer in some other way.
func (s *swapPool) earn(size int) {
	switch {
	case size > largestSwapped:
	case s.arrivals < arrivalsBeforeSwap:
		s.arrivals++
	default:
		s.earned = min(s.earned+fragmentsIn(size), swapPerPeer/fragmentLimit-s.made)
	}
}

// has tells whether this rank holds so many buffers, once it has made any that are missing and that it may.
func (s *swapPool) has(buffers int) bool {
	missing := buffers - len(s.held)
	return missing <= 0 || missing <= s.earned && s.add(missing)
}

func (s *swapPool) add(buffers int) (added bool) {
	e := s.endpoint
	if e.swapMade+buffers > swapPerRank/fragmentLimit || s.own.memory == nil && !s.openOwnArea() {
		s.earned = 0
		s.arrivals = 0
		return false
	}
	for range buffers {
		s.held = append(s.held, s.own.buffer(s.own.offset+uint64(s.made*fragmentLimit)))
		s.made++
	}
	s.earned -= buffers
	e.swapMade += buffers
	return true
}

// openOwnArea may fail without harm, since the ring carries everything too.
func (s *swapPool) openOwnArea() (opened bool) {
	job := s.endpoint.Job
	offset, err := job.Reserve(swapPerPeer)
	if err != nil {
		return false
	}
	memory, err := job.Map(offset, swapPerPeer)
	if err != nil {
		job.Release(offset, swapPerPeer)
		return false
	}
	s.own = swapArea{offset: offset, memory: memory}
	return true
}

// give takes the buffer for the next fragment to the peer.
func (s *swapPool) give() swapBuffer {
	last := len(s.held) - 1
	b := s.held[last]
	s.held = s.held[:last]
	return b
}

// receive keeps the buffer that a frame names. The caller must have read it before this rank sends again.
func (s *swapPool) receive(frame *details) []byte {
	area := &s.own
	if !area.holds(frame.swapped) {
		area = &s.theirs
	}
	if area.memory == nil {
		area.offset = uint64(frame.address)
		area.memory = s.endpoint.MustMap(area.offset, swapPerPeer)
	}
	b := area.buffer(frame.swapped)
	s.held = append(s.held, b)
	return b.memory[:frame.length]
}

func (s *swapPool) unmap() {
	shm.Unmap(s.own.memory, swapPerPeer)
	shm.Unmap(s.theirs.memory, swapPerPeer)
}
