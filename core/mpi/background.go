package mpi

import (
	"slices"

	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// background holds the operations that the program will never wait for: buffered sends and freed requests.
type background struct {
	operations []*backgroundOperation
	// reapAt is the length at which the list is next searched, so that searching costs a constant for each entry.
	reapAt int
}

type backgroundOperation struct {
	request engine.Request
	// A buffered send has a copy of its data, which counts against a buffer.
	copied *datatype.Spare
	buffer *attachedBuffer
	// busy keeps other threads away while one tests or waits, because that may give up the rank's lock.
	busy     bool
	finished bool
}

func (b *background) add(operation *backgroundOperation) {
	b.operations = append(b.operations, operation)
	if len(b.operations) > b.reapAt {
		b.reap()
	}
}

// reap finishes the operations that are done. Another thread may change the list during any test.
func (b *background) reap() {
	for i := 0; i < len(b.operations); i++ {
		b.operations[i].test()
	}
	b.operations = slices.DeleteFunc(b.operations, func(o *backgroundOperation) bool { return o.finished })
	b.reapAt = 2 * len(b.operations)
}

// sendsFrom lists the unfinished sends that count against a buffer.
func (b *background) sendsFrom(buffer *attachedBuffer) (sends []*backgroundOperation) {
	for _, o := range b.operations {
		if o.buffer == buffer && !o.finished {
			sends = append(sends, o)
		}
	}
	return sends
}

// test finishes the operation if it is done, and tells whether it is finished.
func (o *backgroundOperation) test() bool {
	if o.finished || o.busy {
		return o.finished
	}
	o.busy = true
	done := o.request.Done()
	o.busy = false
	if done {
		o.finish()
	}
	return done
}

// finish waits for an operation that no other thread is busy with. There is nobody to return an error to.
func (o *backgroundOperation) finish() {
	o.busy = true
	_, err := o.request.Wait()
	if err != nil {
		fault.Raise(err)
	}
	if o.copied != nil {
		o.buffer.used -= len(o.copied.Bytes)
		o.copied.Release()
	}
	o.finished = true
}
