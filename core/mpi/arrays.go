package mpi

import (
	"fmt"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// NullArgument is the fault for a pointer that must not be NULL.
func NullArgument(name string) error {
	return fault.New(abi.ErrArg, "%s is NULL", name).Fix("pass the address of a variable")
}

func notNegative(name string, n int) error {
	if n < 0 {
		return fault.New(abi.ErrArg, "%s is %d", name, n).Fix("pass a value of 0 or more")
	}
	return nil
}

// array views a caller's array. It is empty if the arguments are bad.
func array[T any](a *checker, name string, p abi.Ptr[T], countName string, count int) []T {
	switch {
	case count < 0:
		a.fail(badCount(countName, count))
	case count > 0 && abi.Addr(p) < abi.FirstValid:
		a.note(NullArgument(name))
	default:
		return p.Slice(count)
	}
	return nil
}

// lengths is an array of counts.
func (a *checker) lengths(name string, p abi.Ptr[int32], countName string, count int) []int32 {
	lengths := array(a, name, p, countName, count)
	for i, length := range lengths {
		if length < 0 {
			a.fail(badCount(fmt.Sprintf("%s[%d]", name, i), int(length)))
			return nil
		}
	}
	return lengths
}

// fill gives the caller as many values as it has room for, unless the call has failed.
func fill[T any](a *checker, name string, p abi.Ptr[T], room int, values []T) {
	if out := array(a, name, p, "the room in "+name, min(room, len(values))); a.err == nil {
		copy(out, values)
	}
}
