package abi

// Forwarding is what the C front needs to pass a plain message to the site's MPI by itself, and what it leaves for Go.
// It is struct ryk_forwarding of capi/forwarding.h. One thread uses it at a time, so it has no lock.
type Forwarding struct {
	// On is set once the rest is filled in.
	On uint32
	// WantsGo is set by the front if it may hold requests, or needs slots for them.
	WantsGo uint32
	// Failed is set by the front if the blocking call that it now leaves to Go has been made, and has failed.
	Failed uint32
	// Lent is the length of Order. The first Pending of those slots hold requests.
	Pending, Lent uint32

	// These are the site's constants, and the places in its status of the source, the tag and the length.
	AnySource, AnyTag, TagLimit  int32
	SourceWord, TagWord, LowWord int32
	// GPUWatch leads through two pointers to a word that is 0 while no buffer can be on a device.
	// GPUTest points to a C function that tells whether one is, or to 0 if only Go can tell.
	// OwnMemory points to a host.OwnMemory, in which none is.
	// Untraced points to a 32-bit word that is not 0 while no trace is being recorded.
	GPUWatch, GPUTest, OwnMemory, Untraced Addr
	// These are the site's functions and its MPI_BYTE.
	Send, Receive, StartSend, StartReceive, Wait, Test int
	ByteType                                           int

	// Sizes holds that of each predefined type without gaps, counting from TypeNull, and 0 for any other.
	Sizes [256]uint8
	// Comms holds a communicator at the low bits of its handle.
	Comms [64]ForwardedComm
	// Outgoing and Incoming are the halves of the latest blocking call.
	Outgoing, Incoming Forwarded
	// Slots has the indices of Go's table of requests.
	Order [1024]uint32
	Slots [1024]Forwarded
}

// ForwardedComm pairs a communicator with the site's.
type ForwardedComm struct {
	Ours         Comm
	Theirs, Size int
}

// Forwarded is a send or a receive that the front has started.
type Forwarded struct {
	// Handle is 0 while the slot is free, and Upcoming is the next request's. Place is its index in Order.
	Handle, Upcoming, Place uint32
	// Code is the site's error code, once the operation is Done.
	Receives, Done, Code int32
	Peer, Tag            int32
	Comm                 Comm
	Buffer               Addr
	Type                 Datatype
	Count                int
	CallSite             CallSite
	// Theirs is the site's request, and Status the site's status.
	Theirs int
	Status [8]int32
}

// Comm is the place for a communicator, which another may have.
func (f *Forwarding) Comm(handle Comm) *ForwardedComm { return &f.Comms[handle%Comm(len(f.Comms))] }
