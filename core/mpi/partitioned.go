package mpi

import (
	"fmt"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// A partitioned message travels as messages that are set aside from the program's own. This file has the calls and the
// matching, and partitioned_transfer.go moves the data.

// partitioned is a persistent partitioned send or receive. It holds its communicator.
type partitioned struct {
	calls *Calls
	// transfer has the whole buffer, and the program's tag.
	transfer
	partitions int
	// size is the bytes of the message. Until a receive has been told, it takes its buffer's.
	size     int
	aside    engine.Aside
	matching *partitionMatching
	// ordinal is how many such operations this rank has made before, with this peer and tag.
	ordinal int
	// asideTag is the tag of its messages.
	asideTag int
	// introduced says that the first start has sent, or has asked for, the description of the message.
	introduced bool
	// current is the latest start, or nil.
	current *partitionedTransfer
}

func (p *partitioned) sends() bool { return p.mode != incoming }

// partitionMatching pairs a communicator's partitioned sends with its receives. They match in the order in which they
// were made, whatever the order of their starts. Both sides therefore count, and the count goes into the tag.
type partitionMatching struct {
	made map[partitionRoute]int
	// inUse holds the routes of the requests that exist, by their aside tags.
	inUse map[partitionRoute]bool
}

type partitionRoute struct {
	peer, tag int
	mode      Mode
}

func (pp *PointToPoint) matchingOf(c *communicator) *partitionMatching {
	if pp.matchings == nil {
		pp.matchings = map[*object]*partitionMatching{}
	}
	if pp.matchings[&c.object] == nil {
		pp.matchings[&c.object] = &partitionMatching{made: map[partitionRoute]int{}, inUse: map[partitionRoute]bool{}}
	}
	return pp.matchings[&c.object]
}

func (p *partitioned) route(tag int) partitionRoute {
	return partitionRoute{peer: p.peer, tag: tag, mode: p.mode}
}

// chooseTag gives the operation the tag that its match on the other rank gets too.
func (p *partitioned) chooseTag() error {
	p.ordinal = p.matching.made[p.route(p.tag)]
	p.matching.made[p.route(p.tag)]++
	p.asideTag = (p.tag + p.ordinal*engine.AsideTagPeriod) % (p.calls.traits.TagLimit + 1)
	if p.peer != abi.ProcNull && p.matching.inUse[p.route(p.asideTag)] {
		const cause = "this request, with rank %d and tag %d, cannot be told from an earlier partitioned one"
		return fault.New(abi.ErrTag, cause, p.peer, p.tag).
			Fix("give each partitioned request to one rank its own tag, below %d", engine.AsideTagPeriod)
	}
	p.matching.inUse[p.route(p.asideTag)] = true
	return nil
}

func (p *partitioned) free() {
	delete(p.matching.inUse, p.route(p.asideTag))
	p.comm.release()
}

// PsendInit makes a persistent request for a send of so many partitions, each of count elements.
func (pp *PointToPoint) PsendInit(
	buf abi.Addr, partitions, count int, t abi.Datatype, dest, tag int,
	comm abi.Comm, info abi.Info, request abi.Ptr[abi.Request],
) error {
	a := pp.calls.check(comm)
	a.peer("dest", dest, false)
	whole := a.partitionedBuffer(dest, buf, partitions, count, t)
	checked := transfer{comm: a.comm, buf: whole, peer: dest, tag: tag, mode: Standard}
	return a.keepPartitioned(checked, partitions, info, request)
}

// PrecvInit makes a persistent request for a receive. Its partitions may differ from those of the send.
func (pp *PointToPoint) PrecvInit(
	buf abi.Addr, partitions, count int, t abi.Datatype, source, tag int,
	comm abi.Comm, info abi.Info, request abi.Ptr[abi.Request],
) error {
	a := pp.calls.check(comm)
	if source == abi.AnySource || tag == abi.AnyTag {
		class := abi.ErrTag
		if source == abi.AnySource {
			class = abi.ErrRank
		}
		a.fail(fault.New(class, "a partitioned receive takes neither RYK_ANY_SOURCE nor RYK_ANY_TAG").
			Fix("pass the rank and the tag of the send"))
	}
	a.peer("source", source, false)
	whole := a.partitionedBuffer(source, buf, partitions, count, t)
	checked := transfer{comm: a.comm, buf: whole, peer: source, tag: tag, mode: incoming}
	return a.keepPartitioned(checked, partitions, info, request)
}

// partitionedBuffer is all the partitions as one buffer.
func (a *checker) partitionedBuffer(peer int, buf abi.Addr, partitions, count int, t abi.Datatype) datatype.Buffer {
	a.note(notNegative("partitions", partitions))
	if count < 0 || count > datatype.MaxBytes/max(partitions, 1) {
		a.fail(badCount("count", count))
	}
	if a.err != nil {
		return datatype.Buffer{}
	}
	return a.bufferFor(peer, theBuffer, buf, partitions*count, t)
}

func (a *checker) keepPartitioned(t transfer, partitions int, info abi.Info, request abi.Ptr[abi.Request]) error {
	a.tag("tag", t.tag, false)
	a.hints(info)
	if a.err != nil {
		return a.err
	}
	aside, able := a.comm.Comm.(engine.Aside)
	if !able {
		return fault.New(abi.ErrUnsupportedOperation, "%s cannot carry partitioned messages", a.comm.title()).
			Fix("use ryk_send_init and ryk_recv_init for each partition")
	}
	p := &partitioned{calls: a.calls, transfer: t, partitions: partitions, size: t.buf.Size(), aside: aside}
	p.matching = a.calls.PointToPoint.matchingOf(a.comm)
	err := p.chooseTag()
	if err != nil {
		return err
	}
	a.comm.holds++
	r := a.calls.Requests.keep(p, &a.comm.guard, request)
	if p.sends() {
		r.purpose.setMessage(partitionedSendPurpose, t.peer, t.tag)
	} else {
		r.purpose.setMessage(partitionedReceivePurpose, t.peer, t.tag)
	}
	return nil
}

// activePartitioned is the fault for a request that is freed or cancelled while it is under way.
func activePartitioned(verb string) error {
	return fault.New(abi.ErrRequest, "a partitioned request cannot be %s while it is under way", verb).
		Fix("mark every partition of the send as ready, and wait for the request")
}

// findPartitioned finds the request of a partitioned operation in one direction.
func (pp *PointToPoint) findPartitioned(handle abi.Request, sends bool) (*request, *partitioned, error) {
	r, err := pp.calls.Requests.find(handle)
	if err != nil {
		return nil, nil, err
	}
	p, isPartitioned := r.persistent.(*partitioned)
	if isPartitioned && p.sends() == sends {
		return r, p, nil
	}
	wanted, maker := "receive", "ryk_precv_init"
	if sends {
		wanted, maker = "send", "ryk_psend_init"
	}
	return nil, nil, r.guard.blame(fault.New(abi.ErrRequest, "request is not that of a partitioned %s", wanted).
		Fix("pass a result of %s", maker))
}

func (p *partitioned) checkPartition(name string, partition int) error {
	if partition < 0 || partition >= p.partitions {
		return fault.New(abi.ErrArg, "%s is %d, but the request has %s", name, partition,
			fault.Count(p.partitions, "partition")).Fix("count partitions from 0, in Fortran too")
	}
	return nil
}

// markReady runs a function that marks partitions of a send, and then sends what can go.
func (pp *PointToPoint) markReady(handle abi.Request, mark func(*partitionedTransfer) error) error {
	r, p, err := pp.findPartitioned(handle, true)
	if err != nil {
		return err
	}
	if !r.isActive() {
		return r.guard.blame(fault.New(abi.ErrRequest, "the partitioned send has not been started").
			Fix("call ryk_start before marking partitions as ready, in every round"))
	}
	err = mark(p.current)
	p.current.sendReady()
	return r.guard.blame(err)
}

// Pready marks a partition of a send as ready.
func (pp *PointToPoint) Pready(partition int, request abi.Request) error {
	return pp.markReady(request, func(t *partitionedTransfer) error { return t.mark("partition", partition) })
}

// PreadyRange marks the partitions from low to high, inclusive.
func (pp *PointToPoint) PreadyRange(low, high int, request abi.Request) error {
	return pp.markReady(request, func(t *partitionedTransfer) error {
		if low > high {
			return fault.New(abi.ErrArg, "partition_low is %d and partition_high is %d", low, high).
				Fix("pass the first and the last partition, in that order")
		}
		err := t.operation.checkPartition("partition_high", high)
		for partition := low; partition <= high && err == nil; partition++ {
			err = t.mark("partition_low", partition)
		}
		return err
	})
}

// PreadyList marks the partitions in a list.
func (pp *PointToPoint) PreadyList(length int, partitions abi.Ptr[int32], request abi.Request) error {
	return pp.markReady(request, func(t *partitionedTransfer) error {
		a := pp.calls.checker()
		for i, partition := range array(&a, "array_of_partitions", partitions, "length", length) {
			err := t.mark("the entry", int(partition))
			if err != nil {
				return fmt.Errorf("array_of_partitions[%d]: %w", i, err)
			}
		}
		return a.err
	})
}

// Parrived tells whether a partition of a receive has arrived. It has, if the request is null or inactive.
func (pp *PointToPoint) Parrived(request abi.Request, partition int, flag abi.Ptr[int32]) error {
	if request == abi.RequestNull {
		flag.Set(1)
		return nil
	}
	r, p, err := pp.findPartitioned(request, false)
	if err != nil {
		return err
	}
	err = p.checkPartition("partition", partition)
	if err != nil {
		return r.guard.blame(err)
	}
	arrived := true
	if r.isActive() {
		current := p.current
		arrived = pp.calls.until(Once, func() bool { return current.hasArrived(partition) })
	}
	flag.Set(abi.Flag(arrived))
	return nil
}
