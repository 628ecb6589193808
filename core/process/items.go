package process

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
)

// CheckItems compares a Fortran array's kind with a datatype of its own class. Other mixtures are how old programs share work arrays.
func (p *Process) CheckItems(class, size int, handle abi.Datatype, combines bool, call abi.Text) error {
	t := datatype.Lookup(handle)
	if t == nil || t.Code.Basic() == nil || p.checks == nil || p.checks.Lenient {
		return nil
	}
	items, width := "reals", size
	switch family := t.Code.Basic().Family; {
	case class == abi.TypeclassInteger && family == datatype.Signed:
		items = "integers"
	case class != abi.TypeclassReal && class != abi.TypeclassComplex, family != datatype.Real && family != datatype.Complex:
		return nil
	case class == abi.TypeclassComplex:
		width /= 2
	}
	if width == t.Code.Width() {
		return nil
	}
	problem := fault.New(abi.ErrType, "the buffer holds %s of %d bytes, but %s has %d", items, width, t.Name(), t.Code.Width()).
		Fix("pass the datatype of the array's kind, such as RYK_REAL8 or RYK_INTEGER8; a flag such as -fdefault-real-8 does not change RYK_REAL")
	if combines || p.checks.Strict {
		p.fail(call.String(), problem)
	}
	p.warnIn(call.String(), shm.AboutTypes, problem)
	return nil
}
