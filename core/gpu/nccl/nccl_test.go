//go:build cu

package nccl

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
	"rankyoke/core/gpu/cuda"
)

// NCCL refuses two ranks on one GPU, so this is all of the real one that a machine with one GPU can try.
// With one rank every collective is a copy, whose length shows that the arguments and the types' numbers are right.
func TestEveryCallWithOneRank(t *testing.T) {
	if devices, _ := cuda.Devices(); len(devices) == 0 || !Load() {
		t.Skip("this needs a GPU and NCCL")
	}
	runtime.LockOSThread()
	require.NoError(t, new(cuda.Context).Enter())
	const size = 64
	send, err := cuda.Alloc(2 * size)
	require.NoError(t, err)
	recv := send + size
	id, err := NewID()
	require.NoError(t, err)
	c, err := Join(id, 0, 1, 0)
	require.NoError(t, err)

	host, err := cuda.Pin(2 * size)
	require.NoError(t, err)
	copies := func(bytes int, call func() error) {
		t.Helper()
		for i := range 2 * size {
			host.Bytes(2 * size)[i] = byte(abi.Flag(i < size))
		}
		require.NoError(t, cuda.ToDevice(send, host, 2*size))
		require.NoError(t, call())
		require.NoError(t, cuda.FromDevice(host, recv, size))
		for i, got := range host.Bytes(size) {
			require.EqualValues(t, abi.Flag(i < bytes), got)
		}
	}
	for _, op := range []abi.Op{abi.OpSum, abi.OpProd, abi.OpMin, abi.OpMax} {
		for class, widths := range map[byte][]int{'s': {1, 4, 8}, 'u': {1, 4, 8}, 'f': {4, 8}} {
			for _, width := range widths {
				o, known := OperationOf(op, class, width)
				require.True(t, known)
				copies(3*width, func() error { return c.Allreduce(send, recv, 3, o) })
				copies(3*width, func() error { return c.Reduce(send, recv, 3, o, 0) })
				copies(3*width, func() error { return c.ReduceScatter(send, recv, 3, o) })
			}
		}
	}
	copies(0, func() error { return c.Bcast(send, 5, 0) })
	copies(5, func() error { return c.Allgather(send, recv, 5) })
	copies(5, func() error { return c.Alltoall(send, recv, 5) })
	require.Error(t, c.Bcast(send, 5, 1), "there is no such root")
}
