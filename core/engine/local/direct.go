package local

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/datatype"
	"rankyoke/core/engine"
)

// readDirectly wins for the large blocks of an alltoall, or of an allgather between two. Each rank publishes where its input lies,
// reads its blocks from the others, starting with the next so that no two read the same rank, and then publishes whether it could.
// That is one copy and two rounds. It reports false, on every rank, if the call must be made in another way.
func (c *comm) readDirectly(call *engine.Collective) bool {
	send, block, blocks := call.Send.Buffer, 0, 1
	if send.InPlace() {
		send = call.Recv.Block(c.rank)
	}
	if call.Kind == engine.Alltoall {
		block, blocks = c.rank, c.size
	}
	size := call.Recv.Size()
	in, inOnePiece := send.Part(0, send.Count*blocks).Flat()
	out, outInOnePiece := call.Recv.Part(0, call.Recv.Count*c.size).Flat()
	if !inOnePiece {
		in = datatype.Buffer{}
	}
	addresses, read := c.shareWord(uint64(in.Addr)), inOnePiece && outInOnePiece
	for rank := range c.fromSelf() {
		if from := uintptr(*wordIn(&addresses[rank])); read && rank == c.rank {
			copy(out.Run(rank*size, size), in.Run(block*size, size))
		} else if read {
			peer := int(c.members[rank])
			read = from != 0 && c.engine.mayReach(peer) &&
				copyProcess(unix.SYS_PROCESS_VM_READV, c.engine.job.Mailboxes[peer].PID.Load(), out.Run(rank*size, size), from+uintptr(block*size))
		}
	}
	failure := uint64(1)
	if read {
		failure = 0
	}
	for failures, rank := c.shareWord(failure), 0; rank < c.size; rank++ {
		read = read && *wordIn(&failures[rank]) == 0
	}
	return read
}

func wordIn(s *slot) *uint64 { return (*uint64)(unsafe.Pointer(&s.payload)) }

func (c *comm) shareWord(word uint64) []slot {
	c.begin(8)
	*wordIn(&c.staged) = word
	c.publish()
	c.awaitAll()
	return c.row(c.round)
}
