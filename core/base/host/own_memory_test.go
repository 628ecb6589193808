package host

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
)

var variable int

func TestOwnMemoryHoldsVariablesAndNoMapping(t *testing.T) {
	own := FindOwnMemory()
	assert.True(t, own.Holds(abi.AddressOf(&variable)))
	assert.False(t, own.Holds(0))
	for size := 1 << 12; size <= 1<<30; size <<= 3 {
		mapped, err := unix.Mmap(-1, 0, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
		require.NoError(t, err)
		assert.False(t, own.Holds(abi.AddrOf(mapped)))
		assert.False(t, own.Holds(abi.AddrOf(mapped[size-1:])))
		require.NoError(t, unix.Munmap(mapped))
	}
	assert.False(t, new(OwnMemory).Holds(abi.AddressOf(&variable)))
}

func TestAProgramsNameDoesNotShiftTheFieldsOfItsStatus(t *testing.T) {
	stat := []byte("12 (a) 7 (b) R 40 50\n")
	assert.EqualValues(t, 50, StatField(stat, 5))
	assert.Zero(t, StatField(stat, 6))
	assert.Zero(t, StatField(nil, 28))
}
