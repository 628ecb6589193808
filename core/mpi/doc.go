// Package mpi gives MPI's calls their meaning above any engine: it owns the handles and checks the arguments.
//
// Each kind of object has an owner, which is a field of Calls. An owner's exported methods are rows of the API table,
// and run with the rank's lock held. The owners that MPI lets a program use at any time (Codes, InfoObjects,
// Errhandlers and Tokens) belong to the process, and have locks of their own.
//
// A call starts with a checker, which keeps the first fault. A collective's check yields a Checked, which is then run,
// started, or kept for a persistent request.
//
//	What all share     calls.go, handles.go, objects.go, callbacks.go, leftovers.go
//	Checking           check.go, check_buffers.go, arrays.go, overlap.go, stale.go
//	Collectives        checked.go runs them; collectives.go, reductions.go, neighbors.go and blocks.go check them;
//	                   repeats.go, staging.go, compare.go, exact.go
//	Comms              communicators.go, comm_constructors.go, split_type.go, intercomms.go
//	Groups, Sessions   groups.go, sessions.go
//	Topologies         topologies.go, grids.go, graphs.go, dist_graphs.go
//	Ops                operations.go
//	Attributes         attributes.go, keyvals.go, names.go
//	Infos              hints.go, info.go
//	Handlers           handlers.go, errhandlers.go, codes.go
//	PointToPoint       messages.go, sendrecv.go, probes.go, buffered.go, partitioned*.go, strict.go, tokens.go
//	Requests           requests.go, request_table.go, completion.go, background.go, generalized.go, status*.go
//	Front              forwarded.go
//	Types              types.go, type_constructors.go, pack.go
//	Files, Windows     file*.go, window*.go
//	What only fails    spawning.go
//
// Below it, packages group and topology do arithmetic on ranks, hardware finds what ranks share, intercomm builds
// intercommunicators on any engine, and mpiio reads and writes files.
package mpi
