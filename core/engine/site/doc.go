// Package site is the engine that forwards to the site's own MPI, which it finds at run time. It needs no mpi.h.
// Blocking collectives use the embedded engine within a node, and the site's MPI between nodes.
//
// All data travels as bytes, so any two of our types match wherever their sizes do.
//
//	library.go, cray.go   finding the MPI, and the values of its ABI
//	dependents.go         the libraries in the process that were linked with an MPI
//	functions.go          the calls of that MPI that are used
//	calls.go, foreign.*   making a call, and being called back
//	engine.go, comm.go    start, end, waiting, and communicators
//	messages.go           point-to-point calls
//	front.go              those that the C front makes by itself
//	request.go            operations under way
//	collectives.go        forwarding a collective; reductions.go and blocks.go describe its arguments
//	large.go              counts beyond 32 bits
//	bypass.go             messages that no receive of the program's can match
//	staging.go            copies in host memory, for GPU buffers and for layouts that some MPIs get wrong
//	watch.go, origin.c    passing the calls through the layer that watches a job
//	types.go              the site's twins of our datatypes
//	node.go, levels.go    the embedded engine within a node, and collectives in two levels
//	window*.go            one-sided communication
package site
