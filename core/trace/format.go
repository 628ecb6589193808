// Package trace writes a job's timeline as Chrome-trace JSON. Every rank adds to the one file without a word to the
// others, and the file is whole JSON between any two additions. docs/tracing.md describes the format.
//
//	format.go   the names and values in the file
//	file.go     opening it, and reserving parts of it under POSIX locks
//	window.go   the part that one process is filling
//	writer.go   events as text
//	record/     takes spans from threads, streams and queues
//	analysis/   reads a trace, for rankyoke trace
package trace

// Variable is the setting that names the file.
const Variable = "RYK_TRACE"

// Format and Version identify the file. Raise Version when an older reader would misread it.
const (
	Format  = "rankyoke-trace"
	Version = 1
)

// Header is the file's otherData.
type Header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Origin is the wall-clock time at which ts is 0, in seconds since 1970.
	Origin int64 `json:"origin"`
	// Launcher tells one job from the next, where its ranks are never alive together.
	Launcher string `json:"launcher,omitempty"`
}

// Category says where a span ran or, for a call of the library's, what kind of call it is.
type Category string

// The program's own spans, and then the library's calls.
const (
	Host    Category = "host"
	CUDA    Category = "cuda"
	OpenACC Category = "openacc"
	OpenCL  Category = "opencl"
	Call    Category = "call"
	// Wait is a call that may wait for another rank.
	Wait Category = "wait"
	// Poll is a run of calls that ask whether something has happened.
	Poll Category = "poll"
)

// Categories lists every Category.
var Categories = []Category{Host, CUDA, OpenACC, OpenCL, Call, Wait, Poll}

// Queued tells whether the span is work on a stream or a queue.
func (c Category) Queued() bool { return c == CUDA || c == OpenACC || c == OpenCL }

// Waiting tells whether the span's time counts as waiting.
func (c Category) Waiting() bool { return c == Wait || c == Poll }

// State is how far a rank got.
type State string

// A rank that was killed stays Running.
const (
	Running  State = "running"
	Finished State = "finished"
	Failed   State = "failed"
	// Cut says that the file could take no more.
	Cut State = "cut"
)

// RankEvent names the metadata event whose args are a Rank and its state.
const RankEvent = "rankyoke_rank"

// Rank describes one process. Its events have Rank as their pid.
type Rank struct {
	Rank int    `json:"rank"`
	Size int    `json:"size"`
	Node string `json:"node"`
}
