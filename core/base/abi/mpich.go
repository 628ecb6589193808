package abi

// IsMPICHConstant tells whether a handle has the value of one that MPICH predefines, as Intel MPI, MVAPICH and Cray's
// MPI do too. Their top byte gives the kind of object.
func IsMPICHConstant[H ~uintptr](handle H) bool {
	const (
		comm       = 0x44
		group      = 0x48
		datatype   = 0x4c
		errhandler = 0x54
		op         = 0x58
		nullInfo   = 0x1c000000
	)
	switch handle >> 24 {
	case comm, group, datatype, errhandler, op:
		return handle&0xff0000 == 0
	}
	return handle == nullInfo
}
