package engine

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

// Forwarder is the ability of an Engine whose plain messages are single calls of a C library, which the C front can
// therefore make without entering Go.
type Forwarder interface {
	// Describe fills in that library's functions and constants. It reports false if the front cannot use them.
	Describe(*abi.Forwarding) bool
	// HandleOf gives the library's handle for a communicator, or 0 if it has none yet.
	HandleOf(Comm) int
	// TakeOver makes a request of an operation that the front has started. into is zero for a send.
	TakeOver(started *abi.Forwarded, into datatype.Buffer) Request
}
