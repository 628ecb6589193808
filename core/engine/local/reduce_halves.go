package local

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
)

// reduceHalves wins for large data when two ranks reduce to one. Each reads half of the other's input and combines it with
// its own, and the one that is not the root writes its result across. It reports false, on both, if they cannot.
func (c *comm) reduceHalves(send, recv datatype.Buffer, op reduce.Op, root int) bool {
	type addresses struct{ send, recv uintptr }
	e, other := c.engine, 1-c.rank
	var own addresses
	// A failure half way must leave the input as it was.
	able := send.Device == nil && (c.rank != root || recv.Device == nil && send.Addr != recv.Addr && !e.options.Unaided) && e.mayReach(int(c.members[other]))
	if able {
		own = addresses{uintptr(send.Addr), uintptr(recv.Addr)}
	}
	*(*addresses)(unsafe.Pointer(&c.begin(int(unsafe.Sizeof(own)))[0])) = own
	c.publish()
	c.awaitAll()
	theirs, pid := *(*addresses)(unsafe.Pointer(&c.row(c.round)[other].payload)), e.job.Mailboxes[c.members[other]].PID.Load()
	if !able || theirs.send == 0 {
		return false
	}

	// The other rank copies twice, so it takes less.
	from, to := 0, send.Size()*3/5&^(lineSize-1)
	if c.rank != root {
		from, to = to, send.Size()
	}
	for at := from; able && at < to; at += stageSize {
		n := min(stageSize, to-at)
		result := e.copyRoom(0)[:n]
		if c.rank == root {
			result = recv.Run(at, n)
		}
		var inputs [2][]byte
		inputs[c.rank], inputs[other] = send.Run(at, n), result
		if able = copyProcess(unix.SYS_PROCESS_VM_READV, pid, result, theirs.send+uintptr(at)); able {
			op.Combine(result, inputs[0], inputs[1])
			able = c.rank == root || copyProcess(unix.SYS_PROCESS_VM_WRITEV, pid, result, theirs.recv+uintptr(at))
		}
	}
	return c.allCould(able)
}
