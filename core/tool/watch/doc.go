// Package watch explains a job that stalls on the site's MPI, and writes the trace of a prebuilt program.
//
// Each rank notes its calls in a record, through the layer in capi/watch. One watcher for each node, a process of its
// own, samples its ranks' records. When a rank has waited too long, its watcher leads a survey: the nodes leave their
// ranks' states in a shared folder, and the leader judges them and reports once for the job. Nothing passes through
// the program's MPI or a socket, and a watcher that dies takes nothing with it.
//
//	preload.go   giving a program the layer
//	job.go       telling one job from another
//	join.go      a rank finds its node's watcher, or starts one
//	node.go      the watcher's loop
//	rank.go      what it knows of one rank; process.go reads that from the system
//	folder.go    the shared folder, and the questions and answers in it
//	survey.go    leading a survey; report.go words it
//	status.go    rankyoke status; embedded.go answers it for a job of rankyoke run
//	timeline.go  the trace
//	record/      reading a rank's record
package watch
