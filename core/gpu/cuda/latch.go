//go:build cu

package cuda

/*
#include <cuda.h>

static int share_page(uintptr_t page, size_t bytes, CUdeviceptr *on_device) {
  enum { device_map = 2 };
  int status = cuMemHostRegister((void *)page, bytes, device_map);
  return status ? status : (int)cuMemHostGetDevicePointer(on_device, (void *)page, 0);
}

static int unshare_page(uintptr_t page) { return cuMemHostUnregister((void *)page); }

static int wait_for(uintptr_t stream, CUdeviceptr word, uint32_t value) {
  enum { at_least = 0 };
  return cuStreamWaitValue32((CUstream)stream, word, value, at_least);
}
*/
import "C"

import (
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Latch is a number on the host for which streams can wait. Raising it takes no call of the driver, which may be
// blocked.
type Latch struct {
	// The page is ours and not the driver's, so that it outlives the context.
	page     []byte
	onDevice C.CUdeviceptr
	turns    uint32
}

// Latch gives the context's latch, which it makes at the first call.
func (t *Timer) Latch() (*Latch, error) {
	if t.latch != nil {
		return t.latch, nil
	}
	const readWrite = unix.PROT_READ | unix.PROT_WRITE
	page, err := unix.Mmap(-1, 0, os.Getpagesize(), readWrite, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, failed("get a page for the start gate", err)
	}
	var onDevice C.CUdeviceptr
	if status := C.share_page(C.uintptr_t(abi.AddrOf(page)), C.size_t(len(page)), &onDevice); status != 0 {
		_ = unix.Munmap(page)
		return nil, cannotHold(status)
	}
	t.latch = &Latch{page: page, onDevice: onDevice}
	return t.latch, nil
}

// ReleaseLatch is for when no stream waits, and nothing will raise it.
func (t *Timer) ReleaseLatch() error {
	l := t.latch
	if l == nil {
		return nil
	}
	if status := C.unshare_page(C.uintptr_t(abi.AddrOf(l.page))); status != 0 {
		return refused("release the start gate", status)
	}
	t.latch = nil
	return unix.Munmap(l.page)
}

// Next is a turn that has not come yet.
func (l *Latch) Next() uint32 {
	l.turns++
	return l.turns
}

// Hold makes a stream wait for a turn.
func (l *Latch) Hold(stream uintptr, turn uint32) error {
	status := C.wait_for(C.uintptr_t(stream), l.onDevice, C.uint32_t(turn))
	return cannotHold(status)
}

// Raise lets every turn up to this one go.
func (l *Latch) Raise(turn uint32) { abi.Ptr[atomic.Uint32](abi.AddrOf(l.page)).Ref().Store(turn) }

func cannotHold(status C.int) error {
	if status == 0 {
		return nil
	}
	return fault.New(abi.ErrOther, "the CUDA driver could not hold a stream at the start gate: error %d", status).
		Fix("the gate needs a driver for CUDA 11.7 or later; spans work without it")
}
