package process

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
)

// CheckItems compares a Fortran array's kind with a datatype of its own class.
// Other mixtures are how old programs share work arrays. combines says that the call does arithmetic on the items.
func (p *Process) CheckItems(class, size int, handle abi.Datatype, combines bool, call abi.Text) error {
	t := datatype.Lookup(handle)
	if t == nil || t.Code.Basic() == nil || p.checks == nil || p.checks.Lenient {
		return nil
	}
	items, width := comparableItems(class, size, t.Code.Basic().Family)
	if items == "" || width == t.Code.Width() {
		return nil
	}
	problem := fault.New(abi.ErrType, "the buffer holds %s of %d bytes, but %s has %d",
		items, width, t.Name(), t.Code.Width()).
		Fix("pass the datatype of the array's kind, such as RYK_REAL8 or RYK_INTEGER8; " +
			"a flag such as -fdefault-real-8 does not change RYK_REAL")
	if combines || p.checks.Strict {
		p.fail(call.String(), problem)
	}
	p.warnIn(call.String(), shm.AboutTypes, problem)
	return nil
}

// comparableItems names an array's numbers and gives their width. It gives no name if the family is of another class.
func comparableItems(class, size int, family datatype.Family) (items string, width int) {
	isFloating := family == datatype.Real || family == datatype.Complex
	switch {
	case class == abi.TypeclassInteger && family == datatype.Signed:
		return "integers", size
	case class == abi.TypeclassReal && isFloating:
		return "reals", size
	case class == abi.TypeclassComplex && isFloating:
		return "reals", size / 2
	}
	return "", 0
}
