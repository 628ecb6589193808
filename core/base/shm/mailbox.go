package shm

import (
	"sync/atomic"
	"time"
)

// The values of a mailbox's State, in the order in which a rank passes through them.
const (
	Launched = iota
	Joined
	Finalized
)

// Mailbox is what the others know of a rank. It is written rarely, so reading it on every message costs little.
type Mailbox struct {
	// Asleep is nonzero from just before the rank sleeps until it is woken. The engine gives the bits their meaning.
	Asleep Futex
	// Awaiting is the rank whose part in a collective the sleeper needs, or a negative value of the engine's.
	Awaiting atomic.Int32
	// Watched is set when some sleeper awaits this rank.
	Watched atomic.Uint32
	// SenderCount is the number of bits in Senders.
	SenderCount atomic.Uint32

	// State is Launched, Joined or Finalized.
	State atomic.Uint32
	PID   atomic.Int32
	// Self is this field's address in the rank's process. Reading it there proves that PID names that process.
	Self uint64
	_    [96]byte

	// GPUSendWaiters counts the rank's threads that are waiting for a send of GPU memory.
	GPUSendWaiters atomic.Int32
	// Answered is the latest survey that the rank has answered.
	Answered atomic.Uint32
	// Looks is the rank's part in the proof of a deadlock.
	Looks atomic.Uint64
	_     [112]byte

	// Senders has a bit for each rank that has ever sent here, so that only their rings are polled.
	Senders [MaxRanks / 64]atomic.Uint64
}

// Sleep returns when the rank is woken, at the timeout or on a signal, and at once if Asleep is no longer state.
func (m *Mailbox) Sleep(state uint32, timeout time.Duration) { m.Asleep.Wait(state, timeout) }

// Wake ends the rank's sleep, if any.
func (m *Mailbox) Wake() {
	if m.Asleep.Load() != 0 {
		m.wake()
	}
}

// WakeIf is Wake for a rank that has set some bits of Asleep.
func (m *Mailbox) WakeIf(bits uint32) {
	if m.Asleep.Load()&bits != 0 {
		m.wake()
	}
}

func (m *Mailbox) wake() {
	if m.Asleep.Swap(0) != 0 {
		m.Asleep.WakeAll()
	}
}
