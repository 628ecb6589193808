package site

import (
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
)

// call makes one of the site's calls, and gives up the rank's lock meanwhile.
func (e *Engine) call(f function, values ...int) error {
	var a arguments
	if len(values) > len(a) {
		return e.callLong(f, values)
	}
	copy(a[:], values)
	return e.callWith(f, &a)
}

// callWith is call without the copy, for the calls that are made most.
func (e *Engine) callWith(f function, a *arguments) error {
	var code int32
	if e.lock.On {
		e.lock.Without(func() { code = int32(invoke(e.entries[f], a)) })
	} else {
		code = int32(invoke(e.entries[f], a))
	}
	if code == abi.Success {
		return nil
	}
	return e.explain(f, int(code))
}

func (e *Engine) callLong(f function, values []int) error {
	var a longArguments
	copy(a[:], values)
	var code int32
	e.lock.Without(func() { code = int32(invokeLong(e.entries[f], &a)) })
	if code == abi.Success {
		return nil
	}
	return e.explain(f, int(code))
}

// must is for the calls after whose failure nothing can go on.
func (e *Engine) must(f function, values ...int) {
	if err := e.call(f, values...); err != nil {
		fault.Raise(err)
	}
}

// try makes a call whose last argument, which is not among the values, is its result.
func (e *Engine) try(f function, values ...int) (int, error) {
	r := e.newRequest()
	defer r.release()
	err := e.call(f, append(values, at(&r.handle))...)
	return r.handle, err
}

// result is try for a call after whose failure nothing can go on.
func (e *Engine) result(f function, values ...int) int {
	value, err := e.try(f, values...)
	if err != nil {
		fault.Raise(err)
	}
	return value
}

// change makes a call whose one argument points to a handle.
func (e *Engine) change(f function, handle int) {
	r := e.newRequest()
	defer r.release()
	r.handle = handle
	e.must(f, at(&r.handle))
}

// explain turns one of the site's error codes into our class, with the site's own words.
func (e *Engine) explain(f function, code int) error {
	const longest = 4096
	memory := datatype.NewSpare(longest + 8)
	defer memory.Release()
	clear(memory.Bytes)
	words := abi.AddrOf(memory.Bytes)
	number := abi.AddrOf(memory.Bytes[longest:])
	invoke(e.entries[errorString], &arguments{code, int(words), int(number)})
	invoke(e.entries[errorClass], &arguments{code, int(number)})
	class := e.OurClass(int(*abi.Ptr[int32](number).Ref()))
	text := strings.TrimSpace(abi.Text(words).String())
	return fault.New(class, "the site's MPI failed in MPI_%s: %s", functionNames[f], text).
		Fix("check that the ranks agree on sizes, and free the communicators that are finished; the library is %s",
			e.Path)
}
