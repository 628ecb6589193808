package onesided

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
)

// batchLimit is the most runs that the kernel takes in a call, and the most strips that an agent does.
const batchLimit = 1024

type direction uint32

const (
	reading direction = iota
	writing
)

// carrier moves bytes between this process and strips at absolute addresses in another.
// It reports false for a bad address.
type carrier interface {
	carry(way direction, data []byte, strips []datatype.Strip) bool
	// most is how many bytes it takes at a time.
	most() int
}

// remote is memory in another process. It implements datatype.Memory, so that a Buffer can stand for it.
type remote struct {
	device  datatype.Device
	window  *window
	rank    int
	carrier carrier
}

func (w *window) remoteDevice(rank int, c carrier) *datatype.Device {
	r := &remote{window: w, rank: rank, carrier: c}
	r.device.Memory = r
	return &r.device
}

func (r *remote) Pack(buf datatype.Buffer, dst []byte, offset int) { r.move(reading, buf, dst, offset) }

func (r *remote) Unpack(buf datatype.Buffer, src []byte, offset int) {
	r.move(writing, buf, src, offset)
}

func (r *remote) Stream(datatype.Buffer) *datatype.Device { return &r.device }

func (r *remote) End() {}

func (r *remote) move(way direction, buf datatype.Buffer, data []byte, offset int) {
	for len(data) > 0 {
		n := min(len(data), r.carrier.most())
		r.movePiece(way, buf, data[:n], offset)
		data = data[n:]
		offset += n
	}
}

func (r *remote) movePiece(way direction, buf datatype.Buffer, data []byte, offset int) {
	strips := r.window.strips[:0]
	bytes := 0
	send := func() {
		if !r.carrier.carry(way, data[:bytes], strips) {
			fault.Raise(r.unreachable(strips[0]))
		}
		data = data[bytes:]
		strips = strips[:0]
		bytes = 0
	}
	buf.Type.Walk(offset, len(data), func(s datatype.Strip) {
		if len(strips) == batchLimit {
			send()
		}
		s.At += int(buf.Addr)
		strips = append(strips, s)
		bytes += s.Bytes()
	})
	send()
	r.window.strips = strips
}

func (r *remote) unreachable(first datatype.Strip) error {
	return fault.New(abi.ErrBuffer,
		"this rank's buffer, or rank %d's part of %s near %#x, is not memory that can be used",
		r.rank, r.window.name(), first.At).
		Fix("check the buffer and its count, and free or detach a window before the memory that it was given")
}

// kernelCarrier uses process_vm_readv and process_vm_writev.
type kernelCarrier struct {
	pid  int32
	runs []unix.RemoteIovec
}

func (w *window) throughKernel(rank int) *datatype.Device {
	pid, _ := w.engine.Process(int(w.members[rank]))
	return w.remoteDevice(rank, &kernelCarrier{pid: pid})
}

// most is below the 2 GiB at which the kernel stops short.
func (k *kernelCarrier) most() int { return 1 << 30 }

func (k *kernelCarrier) carry(way direction, data []byte, strips []datatype.Strip) bool {
	k.runs = k.runs[:0]
	bytes := 0
	for _, s := range strips {
		for i := range s.Count {
			if len(k.runs) == batchLimit {
				if !k.copyRuns(way, data[:bytes]) {
					return false
				}
				data = data[bytes:]
				k.runs = k.runs[:0]
				bytes = 0
			}
			k.runs = append(k.runs, unix.RemoteIovec{Base: uintptr(s.At + i*s.Stride), Len: s.Size})
			bytes += s.Size
		}
	}
	return k.copyRuns(way, data)
}

func (k *kernelCarrier) copyRuns(way direction, data []byte) bool {
	call := uintptr(unix.SYS_PROCESS_VM_READV)
	if way == writing {
		call = unix.SYS_PROCESS_VM_WRITEV
	}
	own := unix.Iovec{Base: &data[0], Len: uint64(len(data))}
	moved, _, _ := unix.Syscall6(call, uintptr(k.pid),
		uintptr(unsafe.Pointer(&own)), 1, uintptr(unsafe.Pointer(&k.runs[0])), uintptr(len(k.runs)), 0)
	return int(moved) == len(data)
}
