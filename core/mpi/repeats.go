package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// A solver makes the same small collective in every step, and checking its arguments takes up to a quarter of its time.
// So a communicator keeps its latest blocking call, checked, and one that differs only in its buffers uses that again.

// repeat is such a call's other arguments. The handles are predefined, and so cannot have been freed.
type repeat struct {
	kindAndRoot, counts int
	datatype            abi.Datatype
	// other is a reduction's operation, or the type of what is received.
	other uintptr
}

func repeatOf[H abi.Op | abi.Datatype](kind engine.Kind, root, count int, t abi.Datatype, otherCount int, other H) repeat {
	return repeat{root<<8 | int(kind), count<<32 | int(uint32(otherCount)), t, uintptr(other)}
}

// unrepeatable stands for a call whose counts are arrays.
var unrepeatable = repeat{other: uintptr(abi.FirstValid)}

// remembered is a repeat, and how many bytes of each buffer it uses on this rank.
type remembered struct {
	repeat
	reads, writes abi.Addr
}

// repeated gives the communicator if it is ready to run this call, and otherwise nil.
func (cs *Collectives) repeated(comm abi.Comm, call repeat, send, recv abi.Addr, request abi.Ptr[abi.Request]) *communicator {
	c := cs.calls.Comms.find(comm)
	if c == nil || c.latest.repeat != call || request != 0 || !cs.calls.host.GPUBuffers.Absent() {
		return nil
	}
	switch reads, writes := c.latest.reads, c.latest.writes; {
	case send == abi.InPlace && c.call.Op.Handle != 0 && writes > 0 && recv >= abi.FirstValid:
		send = recv
	case reads > 0 && send < abi.FirstValid, writes > 0 && recv < abi.FirstValid:
		return nil
	case reads == 0:
		send = 0
	case writes == 0:
		recv = 0
	case send-recv < writes || recv-send < reads:
		return nil
	}
	c.call.Send.Addr, c.call.Recv.Addr = send, recv
	return c
}

// remember follows a call that has been made in full, with so many blocks in each buffer.
func (a *checker) remember(same repeat, sendBlocks, recvBlocks int, request abi.Ptr[abi.Request], err error) error {
	const predefined = uintptr(abi.FirstValid)
	call := &a.comm.call
	if err != nil || request != 0 || uintptr(same.datatype) >= predefined || same.other >= predefined || a.calls.compares ||
		!a.calls.host.GPUBuffers.Absent() || !isReusable(call.Send.Buffer) || !isReusable(call.Recv.Buffer) {
		return err
	}
	if call.Op.Handle == 0 || call.Send.Type.Handle == same.datatype {
		a.comm.latest = remembered{same, bytesOf(call.Send.Buffer, sendBlocks), bytesOf(call.Recv.Buffer, recvBlocks)}
	}
	return nil
}

// isReusable holds for an array, and for a buffer that this rank ignores.
func isReusable(buf datatype.Buffer) bool {
	return buf.Addr == 0 || buf.Count > 0 && buf.Type.Plain
}

func bytesOf(buf datatype.Buffer, blocks int) abi.Addr {
	if buf.Count == 0 {
		return 0
	}
	return abi.Addr(buf.Size() * blocks)
}
