package site

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/place/choice"
)

// hasStandardABI asks, because a library with another ABI may have the function and answer -1.
func hasStandardABI(getVersion int) bool {
	if getVersion == 0 {
		return false
	}
	invoke(getVersion, &arguments{at(&answers[0]), at(&answers[1])})
	return answers[0] >= 1
}

// standardABI has our own values.
func standardABI(find func(string) int) adapter {
	a := adapter{
		Family: choice.Standard, wide: true,
		world: int(abi.CommWorld), self: int(abi.CommSelf), commNull: int(abi.CommNull),
		infoNull: int(abi.InfoNull), errorsReturn: int(abi.ErrorsReturn),
		types: map[abi.Datatype]int{}, ops: map[abi.Op]int{},
		anySource: abi.AnySource, anyTag: abi.AnyTag, inPlace: int(abi.InPlace), splitShared: abi.CommTypeShared,
		tagLimitKey: abi.TagUb, programKey: abi.Appnum, truncated: abi.ErrTruncate,
		threadLevels: threadLevels, fromFortran: find("PMPI_Comm_fromint"),
	}
	for _, t := range []abi.Datatype{abi.TypeByte, abi.TypeFloat, abi.TypeDouble, abi.TypeInt32T, abi.TypeUint32T, abi.TypeInt64T, abi.TypeUint64T} {
		a.types[t] = int(t)
	}
	for _, op := range []abi.Op{abi.OpSum, abi.OpProd, abi.OpMin, abi.OpMax, abi.OpBand, abi.OpBor, abi.OpBxor} {
		a.ops[op] = int(op)
	}
	return a
}

var threadLevels = [4]int{abi.ThreadSingle, abi.ThreadFunneled, abi.ThreadSerialized, abi.ThreadMultiple}
