package watchdog

import (
	"bytes"
	"encoding/json"
	"time"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/base/source"
	"rankyoke/core/engine/deadlock"
)

// In a survey one process asks, and each rank that is waiting or polling writes down what for, on its own page.

const pageSize = 64 << 10

// Size is how much of the job's memory the answers take.
func Size(ranks int) int { return ranks * pageSize }

const (
	// Ranks that are proved to be asleep will all answer, and only a loaded machine delays them.
	patienceWithSleepers = time.Second
	// Ranks that may be computing may never answer.
	patienceWithBusyRanks = 300 * time.Millisecond
)

// withPage does nothing if the page cannot be mapped. The report then lacks that rank.
func withPage(job *shm.Job, rank int, use func(page []byte)) {
	memory, err := job.Map(job.EngineOffset()+uint64(rank*pageSize), pageSize)
	if err != nil {
		return
	}
	defer shm.Unmap(memory, pageSize)
	use(unsafe.Slice((*byte)(memory), pageSize))
}

// AnswerSurvey answers the latest one, unless this rank has done so already.
func (w *Watchdog) AnswerSurvey(subject Subject) {
	if number := w.job.Survey.Load(); number != w.answered {
		w.answer(number, subject)
	}
}

func (w *Watchdog) answer(number uint32, subject Subject) {
	w.answered = number
	if w.options.Reporter == nil {
		return
	}
	answer := w.options.Reporter.Snapshot()
	answer.Unreceived, _ = w.options.Unreceived()
	subject.Describe(&answer)
	text, _ := json.Marshal(answer)
	withPage(w.job, w.rank, func(page []byte) { abi.PutText(page, string(text)) })
	w.mailbox.Answered.Store(number)
}

func (w *Watchdog) survey(subject Subject, patience time.Duration) []deadlock.Rank {
	// Another rank may ask at the same time, and it needs this one's answer too.
	return Survey(w.job, patience, func() { w.AnswerSurvey(subject) })
}

// Survey asks every rank where it is. One that does not answer in time is left zero.
// The caller need not be a rank. It is given the chance to do something else while it waits.
func Survey(job *shm.Job, patience time.Duration, meanwhile func()) []deadlock.Rank {
	number := job.Survey.Add(1)
	for rank := range job.Mailboxes {
		job.Mailboxes[rank].Wake()
	}
	meanwhile()
	deadline := time.Now().Add(patience + time.Duration(job.Size)*time.Millisecond)
	answers := make([]deadlock.Rank, job.Size)
	var finder source.Finder
	for rank := range answers {
		if job.Departed(rank) {
			answers[rank].Call = "ryk_finalize"
			continue
		}
		answered := &job.Mailboxes[rank].Answered
		for answered.Load() < number && time.Now().Before(deadline) {
			time.Sleep(time.Millisecond)
			meanwhile()
		}
		if answered.Load() < number {
			continue
		}
		withPage(job, rank, func(page []byte) {
			text, _, _ := bytes.Cut(page, []byte{0})
			_ = json.Unmarshal(text, &answers[rank])
		})
		answers[rank].Place = finder.Find(answers[rank].Frames)
	}
	return answers
}
