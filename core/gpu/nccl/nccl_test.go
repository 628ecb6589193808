//go:build cu

package nccl

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"gorgonia.org/cu"

	"rankyoke/core/base/abi"
	"rankyoke/core/gpu/cuda"
)

// startGPU makes the primary context current.
func startGPU(t *testing.T) {
	if devices, _ := cuda.Devices(); len(devices) == 0 || !Load() {
		t.Skip("this needs a GPU and NCCL")
	}
	runtime.LockOSThread()
	require.NoError(t, new(cuda.Context).Enter())
}

func await(t *testing.T, c Comm) {
	t.Helper()
	for done := false; !done; {
		var err error
		done, err = c.Poll()
		require.NoError(t, err)
	}
}

// joinAlone makes a communicator of one rank. NCCL refuses two ranks on one GPU, so one GPU can try no more.
func joinAlone(t *testing.T) Comm {
	id, err := NewID()
	require.NoError(t, err)
	c, err := Join(id, 0, 1, 0)
	require.NoError(t, err)
	await(t, c)
	return c
}

// A program may work in a context of its own, as libgomp does, and NCCL would leave the primary one current.
func TestTheProgramsContextIsCurrentAfterEveryCall(t *testing.T) {
	startGPU(t)
	primary := cuda.CurrentContext()
	buffer, err := cuda.Alloc(16)
	require.NoError(t, err)
	context, err := cu.Device(0).MakeContext(cu.SchedAuto)
	require.NoError(t, err)
	own := cuda.CurrentContext()
	require.NotEqual(t, primary, own, "%v is not a second context", context)

	c := joinAlone(t)
	require.Equal(t, own, cuda.CurrentContext(), "after the start")
	sum, _ := OperationOf(abi.OpSum, 'u', 8)
	require.NoError(t, c.Allreduce(buffer, buffer, 1, sum))
	await(t, c)
	require.Equal(t, own, cuda.CurrentContext(), "after a collective")
	require.NoError(t, c.Alltoall(buffer, buffer+8, 8))
	await(t, c)
	require.Equal(t, own, cuda.CurrentContext(), "after a group")
	c.Abort()
	require.Equal(t, own, cuda.CurrentContext(), "after the end")

	// The same calls without our guard show that there is something to guard against.
	c = joinAlone(t)
	require.NoError(t, callBare(commAbort, c.handle))
	require.Equal(t, primary, cuda.CurrentContext(), "NCCL was expected to make the primary context current")
}

// With one rank every collective is a copy, whose length shows that the arguments and the types' numbers are right.
func TestEveryCallWithOneRank(t *testing.T) {
	startGPU(t)
	const size = 64
	send, err := cuda.Alloc(2 * size)
	require.NoError(t, err)
	recv := send + size
	c := joinAlone(t)
	defer c.Abort()

	host, err := cuda.Pin(2 * size)
	require.NoError(t, err)
	copies := func(bytes int, call func() error) {
		t.Helper()
		for i := range 2 * size {
			host.Bytes(2 * size)[i] = byte(abi.Flag(i < size))
		}
		require.NoError(t, cuda.ToDevice(send, host, 2*size))
		require.NoError(t, call())
		await(t, c)
		require.NoError(t, cu.NoStream.Synchronize())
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
