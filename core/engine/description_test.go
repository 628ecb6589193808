package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/data/datatype"
)

func TestDescriptionsKeepLargeValues(t *testing.T) {
	bcast := Collective{Kind: Bcast, Root: 100_000}
	bcast.Recv.Buffer = datatype.Buffer{Count: 5 << 30, Type: datatype.Byte}
	assert.Equal(t, "ryk_ibcast of 5368709120 bytes at root 100000", bcast.Describe().Nonblocking().String())

	hashOf := func(counts ...int) uint64 {
		allgather := Collective{Kind: Allgather}
		allgather.Recv = datatype.Blocks{Buffer: datatype.Buffer{Type: datatype.Byte}, Counts: counts, Displs: counts}
		return allgather.Describe().After(0)
	}
	assert.NotEqual(t, hashOf(8<<30, 0), hashOf(8<<30, 4<<30))
}

func TestAStepIsNamedForItsCollective(t *testing.T) {
	step := Collective{Kind: Barrier, Step: true, PartOf: Reduce}
	assert.Equal(t, "ryk_reduce", step.Describe().String())
	assert.Equal(t, "ryk_ireduce", step.Describe().Nonblocking().String())
}
