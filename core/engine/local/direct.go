package local

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// readDirectly wins for the large blocks of an alltoall, or of an allgather between two. Each rank publishes where its input lies,
// reads its blocks from the others, starting with the next so that no two read the same rank, and then publishes whether it could.
// That is one copy and two rounds. It reports false, on every rank, if the call must go through the board.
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
	read := inOnePiece && outInOnePiece && call.Recv.Uniform() && (call.Kind != engine.Alltoall || !call.Send.InPlace())
	if !read {
		in = datatype.Buffer{}
	}
	addresses := c.shareWord(uint64(in.Addr))
	for rank := range c.fromSelf() {
		if from := uintptr(*wordIn(&addresses[rank])); read && rank == c.rank {
			copy(out.Run(rank*size, size), in.Run(block*size, size))
		} else if read {
			peer := int(c.members[rank])
			read = from != 0 && c.engine.mayReach(peer) &&
				copyProcess(unix.SYS_PROCESS_VM_READV, c.engine.job.Mailboxes[peer].PID.Load(), out.Run(rank*size, size), from+uintptr(block*size))
		}
	}
	return c.allCould(read)
}

// allCould is a round that also tells the others that this rank has finished with their memory.
func (c *comm) allCould(could bool) bool {
	for words, rank := c.shareWord(uint64(abi.Flag(could))), 0; rank < c.size; rank++ {
		could = could && *wordIn(&words[rank]) != 0
	}
	return could
}

func wordIn(s *slot) *uint64 { return (*uint64)(unsafe.Pointer(&s.payload)) }

func (c *comm) shareWord(word uint64) []slot {
	c.begin(8)
	*wordIn(&c.staged) = word
	c.publish()
	c.awaitAll()
	return c.row(c.round)
}
