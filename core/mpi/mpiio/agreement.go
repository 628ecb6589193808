package mpiio

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// collectiveCall is a kind of blocking call that all the ranks of a file make.
type collectiveCall int

const (
	reading collectiveCall = iota
	writing
	readingInOrder
	writingInOrder
	settingView
	seeking
	resizing
	settingAtomicity
	syncing
	closing
)

// String says what a rank is doing.
func (c collectiveCall) String() string {
	return [...]string{
		reading:          "reading it collectively",
		writing:          "writing it collectively",
		readingInOrder:   "reading it in rank order",
		writingInOrder:   "writing it in rank order",
		settingView:      "setting its view",
		seeking:          "moving its shared pointer",
		resizing:         "changing its size",
		settingAtomicity: "setting its atomicity",
		syncing:          "syncing it",
		closing:          "closing it",
	}[c]
}

// enter begins every such call. If the ranks are in different ones it ends the job, whatever the error handler,
// because each later step would meet the wrong partner.
func (f *File) enter(call collectiveCall) {
	least, greatest, err := engine.Extremes(f.Comm, int(call))
	if err != nil {
		fault.Raise(err)
	}
	if least == greatest {
		return
	}
	rank, theirs, first, err := engine.FirstToDiffer(f.Comm, call.String())
	if err != nil {
		fault.Raise(err)
	}
	const cause = "the ranks make different calls on %q: rank 0 is %s, and rank %d is %s"
	fault.Raise(fault.New(abi.ErrNotSame, cause, f.Path, first, rank, theirs).
		Fix("make a file's collective calls on every rank, in the same order; a rank with no data passes a count of 0"))
}

// agree is collective, and gives every rank the error of the lowest rank that has one.
func (f *File) agree(own error) error {
	nobody := f.Comm.Size()
	first := []int{nobody}
	var shared *fault.Error
	if own != nil {
		first[0] = f.Comm.Rank()
		shared = fault.From(own)
	}
	err := engine.Combine(f.Comm, engine.Allreduce, abi.OpMin, first)
	if err != nil || first[0] == nobody {
		return err
	}
	err = engine.BcastValue(f.Comm, &shared, first[0])
	if err != nil {
		return err
	}
	return shared
}

// onFirstRank is collective. Rank 0 acts, and every rank gets its error.
func (f *File) onFirstRank(act func() error) error {
	var err error
	if f.Comm.Rank() == 0 {
		err = act()
	}
	return f.agree(err)
}
