package comm

import (
	"rankyoke/core/abi"
	"rankyoke/core/engine"
)

// A solver makes the same small collective in every step, and checking its arguments takes a tenth of its time.
// So a communicator keeps its latest blocking call, checked, and one that differs only in its buffers uses that again.

// repeat is such a call's other arguments. The type and the operation are predefined, and so cannot have been freed.
type repeat struct {
	kindAndRoot, count int
	datatype           abi.Datatype
	op                 abi.Op
}

func repeatOf(kind engine.Kind, root, count int, t abi.Datatype, op abi.Op) repeat {
	return repeat{root<<8 | int(kind), count, t, op}
}

// repeated gives the communicator if it is ready to run this call, and otherwise nil. A call that receives nothing ignores recv.
func (m *Calls) repeated(comm abi.Comm, call repeat, send, recv abi.Addr) *communicator {
	c := m.find(comm)
	if c == nil || c.repeat != call || !m.host.Devices.Absent() {
		return nil
	}
	inPlace := send == abi.InPlace
	if c.call.Recv.Count == 0 {
		recv = 0
	} else if inPlace {
		send = recv
	} else if size := abi.Addr(c.call.Send.Size()); send-recv < size || recv-send < size {
		return nil
	}
	if send < abi.FirstValid || recv < abi.FirstValid && c.call.Recv.Count > 0 {
		return nil
	}
	c.call.Send.Addr, c.call.Recv.Addr = send, recv
	return c
}

// remember follows a call that has been made in full.
func (a *checker) remember(call repeat, request abi.Ptr[abi.Request], err error) error {
	const predefined = uintptr(abi.FirstValid)
	if err == nil && request == 0 && call.count > 0 && uintptr(call.datatype) < predefined && uintptr(call.op) < predefined &&
		!a.calls.compares && a.comm.call.DataType().Handle == call.datatype && a.calls.host.Devices.Absent() {
		a.comm.repeat = call
	}
	return err
}
