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

// give writes a result, but only on success.
func give[T any](err error, to abi.Ptr[T], value T) error {
	if err == nil {
		to.Set(value)
	}
	return err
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
	noneNegative(a, name, lengths)
	if a.err != nil {
		return nil
	}
	return lengths
}

func noneNegative[T int | int32](a *checker, name string, counts []T) {
	for i, count := range counts {
		if count < 0 {
			a.fail(badCount(fmt.Sprintf("%s[%d]", name, i), int(count)))
			return
		}
	}
}

// fill gives the caller as many values as it has room for, unless the call has failed.
func fill[T any](a *checker, name string, p abi.Ptr[T], room int, values []T) {
	out := array(a, name, p, "the room in "+name, min(room, len(values)))
	if a.err == nil {
		copy(out, values)
	}
}

// textResult is a caller's text, and a variable that gives its room and is told the room that was needed.
type textResult struct {
	language Language
	room     abi.Ptr[int32]
	text     abi.Text
}

func (r textResult) check(roomName, textName string) error {
	room := int(*r.room.Ref())
	if room > 0 && r.text == 0 {
		return NullArgument(textName)
	}
	return notNegative(roomName, room)
}

// put leaves the text alone if it has no room. Only C counts the closing NUL as a part of the room.
func (r textResult) put(value string) {
	room := int(*r.room.Ref())
	needed := len(value)
	if r.language == C {
		needed++
	} else if room > 0 {
		room++
	}
	if room > 0 {
		r.text.Put(value, min(room, len(value)+1))
	}
	r.room.Set(int32(needed))
}
