package local

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/transport"
)

// The first receivers come only once the last has its block, or, if the blocks can be left behind, the root has gone.
func TestALateRankHoldsUpNoOtherInAScatter(t *testing.T) {
	const ranks, late = 8, 4
	double := datatype.Lookup(abi.TypeDouble)
	nothing := datatype.Buffer{Type: datatype.Byte}
	inProcess{Options: Options{SingleCopy: true}}.run(t, ranks, func(e *Engine) {
		for _, count := range []int{200, 512, 4096, 4097, 16_384, 16_385} {
			call := engine.Collective{Kind: engine.Scatter}
			call.Recv.Buffer = datatype.Buffer{Addr: private(t, count), Count: count, Type: double}
			call.Send.Buffer = datatype.Buffer{Addr: private(t, ranks*count), Count: count, Type: double}
			blocks := addends(0, ranks*count)
			copy(abi.Ptr[float64](call.Send.Addr).Slice(len(blocks)), blocks)
			leader := ranks - 1
			if call.Recv.Size() <= transport.EagerLimit {
				leader = 0
			}
			if 1 <= e.rank && e.rank <= late {
				_, err := e.world.Recv(nothing, leader, 0)
				assert.NoError(t, err)
			}
			assert.NoError(t, e.world.Run(&call))
			for rank := 1; rank <= late && e.rank == leader; rank++ {
				assert.NoError(t, e.world.Send(nothing, rank, 0))
			}
			got := abi.Ptr[float64](call.Recv.Addr).Slice(count)
			assert.True(t, slices.Equal(blocks[e.rank*count:][:count], got), "%d on rank %d", count, e.rank)
		}
	})
}
