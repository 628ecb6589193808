package mpi

import (
	"cmp"
	"math/bits"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// The two sides of a partitioned message may cut it differently, so it travels in chunks that follow from its size
// alone. The receiver posts them all when it starts, and they go in order, each as soon as every partition up to its
// end is ready. A receive may be longer than its send, and learns the size in the first start. That has one chunk.
const (
	smallestChunk = 32 << 10
	mostChunks    = 64
)

// chunkCount is a power of two, because the number of partitions usually is.
func chunkCount(size int) int {
	count := min(max(size/smallestChunk, 1), mostChunks)
	return 1 << (bits.Len(uint(count)) - 1)
}

// partitionedHeader describes a send. It goes before the chunks of the first start, so that a mismatch is explained.
type partitionedHeader struct {
	tag, ordinal, size int
	signature          datatype.Signature
}

// partitionedTransfer is one start of a partitioned operation, and its request.
type partitionedTransfer struct {
	operation *partitioned
	size      int
	chunks    int
	// stream is the message as bytes in a row: the program's buffer, or else staged.
	stream datatype.Buffer
	staged *datatype.Spare
	// header and headerRequest are nil except in the first start.
	header        *datatype.Spare
	headerRequest engine.Request
	// started holds the requests of the chunks so far, of which the first finished are complete.
	started  []engine.Request
	finished int
	// ready is for a send. Its first readyInOrder partitions are all ready.
	ready        []bool
	readyInOrder int
	// sending and finishing keep a second thread out of a loop in which the engine may give up the rank's lock.
	sending, finishing bool
	err                error
}

func (p *partitioned) start() (engine.Request, error) {
	t := &partitionedTransfer{operation: p, size: p.size}
	p.current = t
	if p.sends() {
		t.ready = make([]bool, p.partitions)
	}
	if p.peer == abi.ProcNull {
		return t, nil
	}
	t.chunks = chunkCount(t.size)
	if flat, inOnePiece := p.buf.Contiguous(); inOnePiece {
		t.stream = datatype.Buffer{Addr: flat.Addr, Count: t.size, Type: datatype.Byte, Device: flat.Device}
	} else {
		t.staged = datatype.NewSpare(t.size)
		t.stream = t.staged.Buffer()
	}
	if !p.introduced {
		p.introduced = true
		t.chunks = 1
		t.startHeader()
	}
	if p.sends() {
		t.sendReady()
		return t, nil
	}
	for chunk := range t.chunks {
		from, to := t.bounds(chunk)
		receive := p.aside.IrecvAside(t.stream.Part(from, to-from), p.peer, p.asideTag)
		t.started = append(t.started, receive)
	}
	return t, nil
}

// bounds is where a chunk lies in the stream.
func (t *partitionedTransfer) bounds(chunk int) (from, to int) {
	length := (t.size + t.chunks - 1) / t.chunks
	return chunk * length, min((chunk+1)*length, t.size)
}

// endOfPartitions is where the first n partitions end in the stream.
func (t *partitionedTransfer) endOfPartitions(n int) int {
	return t.operation.buf.Size() / max(t.operation.partitions, 1) * n
}

func (t *partitionedTransfer) headerValue() *partitionedHeader {
	return abi.Ptr[partitionedHeader](abi.AddrOf(t.header.Bytes)).Ref()
}

func (t *partitionedTransfer) startHeader() {
	p := t.operation
	t.header = datatype.NewSpare(int(unsafe.Sizeof(partitionedHeader{})))
	if !p.sends() {
		t.headerRequest = p.aside.IrecvAside(t.header.Buffer(), p.peer, p.asideTag)
		return
	}
	header := partitionedHeader{tag: p.tag, ordinal: p.ordinal, size: t.size}
	if t.size > 0 {
		header.signature = p.buf.Type.Signature(t.size)
	}
	*t.headerValue() = header
	t.headerRequest = p.aside.IsendAside(t.header.Buffer(), p.peer, p.asideTag)
}

// finishHeader ends the job if the send does not suit the receive, since no later start could work either.
func (t *partitionedTransfer) finishHeader() {
	p := t.operation
	_, err := t.headerRequest.Wait()
	sent := *t.headerValue()
	t.header.Release()
	t.headerRequest = nil
	if p.sends() {
		t.err = err
		return
	}
	if err != nil || sent.tag != p.tag || sent.ordinal != p.ordinal {
		const cause = "the partitioned receive from rank %d with tag %d has met the data of another partitioned send"
		fault.Raise(fault.New(abi.ErrTag, cause, p.peer, p.tag).Fix("give one of the two another tag"))
	}
	if sent.size > t.size {
		const cause = "the partitioned send of rank %d with tag %d has %s in all, but this receive has %d"
		fault.Raise(fault.New(abi.ErrTruncate, cause, p.peer, p.tag, fault.Count(sent.size, "byte"), t.size).
			Fix("make partitions times count times the size of the datatype the same on both ranks"))
	}
	p.size = sent.size
	t.size = sent.size
	if t.size > 0 {
		t.err = p.calls.host.Checks.Types(p.peer, sent.signature, t.size, p.buf.Type)
	}
}

// mark notes that a partition of a send is ready. name is the argument that gave it.
func (t *partitionedTransfer) mark(name string, partition int) error {
	err := t.operation.checkPartition(name, partition)
	if err != nil {
		return err
	}
	if t.ready[partition] {
		return fault.New(abi.ErrArg, "partition %d is ready already", partition).
			Fix("mark each partition once after each ryk_start")
	}
	t.ready[partition] = true
	for !t.allReady() && t.ready[t.readyInOrder] {
		t.readyInOrder++
	}
	return nil
}

// allReady is true for a receive too.
func (t *partitionedTransfer) allReady() bool { return t.readyInOrder == len(t.ready) }

// sendReady sends the chunks whose partitions are ready.
func (t *partitionedTransfer) sendReady() {
	if t.sending {
		return
	}
	t.sending = true
	p := t.operation
	for len(t.started) < t.chunks {
		from, to := t.bounds(len(t.started))
		// Empty partitions take no room, but the receiver must still not see them before they are ready.
		if to > t.endOfPartitions(t.readyInOrder) || to == t.size && !t.allReady() {
			break
		}
		if t.staged != nil {
			p.buf.Pack(t.staged.Bytes[from:to], from)
		}
		send := p.aside.IsendAside(t.stream.Part(from, to-from), p.peer, p.asideTag)
		t.started = append(t.started, send)
	}
	t.sending = false
	if t.allReady() && p.calls.host.Lock.On {
		// Another thread may be asleep in Wait.
		p.calls.engine.Wake()
	}
}

// finishDone completes, in order, the messages that are done.
func (t *partitionedTransfer) finishDone() {
	if t.finishing {
		return
	}
	t.finishing = true
	if t.headerRequest != nil && t.headerRequest.Done() {
		t.finishHeader()
	}
	for t.headerRequest == nil && t.finished < len(t.started) && t.started[t.finished].Done() {
		t.finishChunk()
	}
	t.finishing = false
}

func (t *partitionedTransfer) finishChunk() {
	_, err := t.started[t.finished].Wait()
	t.err = cmp.Or(t.err, err)
	if t.staged != nil && !t.operation.sends() {
		from, to := t.bounds(t.finished)
		t.operation.buf.Unpack(t.staged.Bytes[from:to], from)
	}
	t.finished++
}

// hasArrived tells whether a partition of a receive is in the program's buffer.
func (t *partitionedTransfer) hasArrived(partition int) bool {
	t.finishDone()
	if t.finished == t.chunks {
		return true
	}
	arrived, _ := t.bounds(t.finished)
	return t.finished > 0 && t.endOfPartitions(partition+1) <= arrived
}

// Done tells whether the whole message has gone, or has come.
func (t *partitionedTransfer) Done() bool {
	t.finishDone()
	return t.finished == t.chunks && t.allReady()
}

// Wait polls, and does not wait for each chunk in turn, because other threads may use the request meanwhile.
func (t *partitionedTransfer) Wait() (engine.Status, error) {
	p := t.operation
	if !t.allReady() && !p.calls.host.Lock.On {
		const cause = "partition %d of the send to rank %d with tag %d is not ready, so this call would never return"
		fault.Raise(fault.New(abi.ErrPending, cause, t.readyInOrder, p.peer, p.tag).
			Fix("call ryk_pready for every partition first; for other threads to do that, ask for RYK_THREAD_MULTIPLE"))
	}
	p.calls.until(Forever, t.Done)
	t.staged.Release()
	if p.peer == abi.ProcNull {
		return withNobody.Status, nil
	}
	return engine.Status{Source: int32(p.peer), Tag: int32(p.tag), Bytes: t.size}, t.err
}

// Cancel does nothing. Requests.Cancel refuses a partitioned request.
func (t *partitionedTransfer) Cancel() {}
