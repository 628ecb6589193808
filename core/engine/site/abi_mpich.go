package site

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/place/choice"
)

// mpich is the ABI that MPICH shares with Intel MPI, MVAPICH and Cray MPICH.
func mpich() adapter {
	return adapter{
		Family: choice.MPICH,
		world:  0x44000000, self: 0x44000001, commNull: 0x04000000, infoNull: 0x1c000000, errorsReturn: 0x54000001,
		types: map[abi.Datatype]int{
			abi.TypeByte: 0x4c00010d, abi.TypeFloat: 0x4c00040a, abi.TypeDouble: 0x4c00080b,
			abi.TypeInt32T: 0x4c000439, abi.TypeUint32T: 0x4c00043d, abi.TypeInt64T: 0x4c00083a, abi.TypeUint64T: 0x4c00083e,
		},
		ops: map[abi.Op]int{
			abi.OpMax: 0x58000001, abi.OpMin: 0x58000002, abi.OpSum: 0x58000003, abi.OpProd: 0x58000004,
			abi.OpBand: 0x58000006, abi.OpBor: 0x58000008, abi.OpBxor: 0x5800000a,
		},
		anySource: -2, anyTag: -1, inPlace: -1, splitShared: 1, tagLimitKey: 0x64400001, programKey: 0x6440000d, truncated: 14,
		threadLevels: [4]int{0, 1, 2, 3},
		envelope:     2,
		// The lowest bit of the second word says "cancelled".
		bytes: func(s *status) int { return int(uint32(s.words[0])) | int(uint32(s.words[1])>>1)<<32 },
	}
}
