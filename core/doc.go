// Package core holds no code. Its folders are the library's layers, and each imports only those below it.
//
//	tool     the command: run, bind, mpiexec, the compiler wrappers, and launching
//	process  one process's state, from init to finalize
//	mpi      what MPI's calls mean, with an owner for each kind of object
//	trace    recording and reading timelines
//	place    facts about machines, the planner that gives ranks their GPUs and cores, and doctor
//	gpu      the vendors' libraries, buffers in GPU memory, and the OpenACC calls
//	engine   what moves messages: the interface, the embedded engine, the site's MPI, and the logic of deadlocks
//	data     datatypes, reduction kernels and exact sums
//	base     handles, errors, settings, shared memory, and the host process
package core
