package site

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/place/choice"
)

// openMPI is the ABI of Open MPI 3 to 5, whose handles are the addresses of its variables.
func openMPI(find func(string) int) adapter {
	named := func(name string) int { return find("ompi_mpi_" + name) }
	return adapter{
		Family: choice.OpenMPI, wide: true,
		world: named("comm_world"), self: named("comm_self"), commNull: named("comm_null"),
		infoNull: named("info_null"), errorsReturn: named("errors_return"),
		types: map[abi.Datatype]int{
			abi.TypeByte: named("byte"), abi.TypeFloat: named("float"), abi.TypeDouble: named("double"),
			abi.TypeInt32T: named("int32_t"), abi.TypeUint32T: named("uint32_t"), abi.TypeInt64T: named("int64_t"), abi.TypeUint64T: named("uint64_t"),
		},
		ops: map[abi.Op]int{
			abi.OpSum: named("op_sum"), abi.OpProd: named("op_prod"), abi.OpMin: named("op_min"), abi.OpMax: named("op_max"),
			abi.OpBand: named("op_band"), abi.OpBor: named("op_bor"), abi.OpBxor: named("op_bxor"),
		},
		anySource: -1, anyTag: -1, inPlace: 1, splitShared: 0, tagLimitKey: 0, programKey: 4, truncated: 15,
		threadLevels: [4]int{0, 1, 2, 3},
		bytes:        func(s *status) int { return int(uint32(s.words[4])) | int(s.words[5])<<32 },
		fromFortran:  find("PMPI_Comm_f2c"),
	}
}
