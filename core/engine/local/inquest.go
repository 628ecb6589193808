package local

import (
	"encoding/json"
	"slices"
	"time"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/base/source"
	"rankyoke/core/engine/deadlock"
)

// In an inquest one rank asks, and each rank that is waiting or polling writes down what for.

// Reporter is what the process knows of the call that is under way.
type Reporter interface {
	// Snapshot gives the call and its frames, and writes out what the program has printed.
	Snapshot() deadlock.Rank
	// Name is the program's word for a communicator, or empty.
	Name(identity uint64) string
	SingleThreaded() bool
	Say(*fault.Error)
}

const (
	testimonySize = 64 << 10
	// briefInquest is for ranks that may be computing.
	briefInquest = 300 * time.Millisecond
)

func (e *Engine) withTestimony(rank int, use func(page []byte)) {
	size := len(e.job.Mailboxes)
	memory := e.mapped(e.job.EngineOffset()+uint64(e.geometry.allPairs()+boardSize(size)+rank*testimonySize), testimonySize)
	defer shm.Unmap(memory, testimonySize)
	use(unsafe.Slice((*byte)(memory), testimonySize))
}

func (e *Engine) answerInquest(about subject) {
	if inquest := e.job.Survey.Load(); inquest != e.answered && e.options.Reporter != nil {
		e.answered = inquest
		text, _ := json.Marshal(e.testify(about))
		e.withTestimony(e.rank, func(page []byte) { abi.PutText(page, string(text)) })
		e.mailbox.Answered.Store(inquest)
	}
}

func (e *Engine) holdInquest(about subject, patience time.Duration) []deadlock.Rank {
	inquest := e.job.Survey.Add(1)
	for rank := range e.job.Mailboxes {
		e.job.Mailboxes[rank].Wake()
	}
	e.answerInquest(about)
	job, deadline := make([]deadlock.Rank, len(e.job.Mailboxes)), time.Now().Add(patience+time.Duration(e.job.Size)*time.Millisecond)
	var finder source.Finder
	for rank := range job {
		answered := func() bool { return e.job.Mailboxes[rank].Answered.Load() >= inquest }
		for ; !answered() && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			e.answerInquest(about)
		}
		if answered() {
			e.withTestimony(rank, func(page []byte) { _ = json.Unmarshal(page[:slices.Index(page, 0)], &job[rank]) })
			job[rank].Place = finder.Find(job[rank].Frames)
		}
	}
	return job
}

// withTable adds where every rank is to an error that ends the job.
func (e *Engine) withTable(err *fault.Error, about subject) *fault.Error {
	if e.options.Reporter == nil {
		return err
	}
	return fault.New(err.Class, "%s\n%s", err.Cause, deadlock.Table(e.holdInquest(about, briefInquest))).Fix("%s", err.Remedy)
}
