package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// keyval is an attribute key. It lives until the program has freed it and no attribute has it.
type keyval struct {
	handle       uintptr
	kind         ObjectKind
	language     Language
	copy, delete abi.Function
	extraState   int
	// holds counts the program's handle and the attributes.
	holds int
	freed bool
}

// In C the predefined callbacks are not functions.
const (
	nullCallback abi.Function = iota
	dupCallback
)

// CreateKeyval makes a key for one kind of object.
func (as *Attributes) CreateKeyval(language Language, kind ObjectKind, copyFn, deleteFn abi.Function,
	key abi.Ptr[int32], extraState int,
) error {
	handle, entry := as.keyvals.add("attribute keys")
	*entry = &keyval{
		handle:     handle,
		kind:       kind,
		language:   language,
		copy:       copyFn,
		delete:     deleteFn,
		extraState: extraState,
		holds:      1,
	}
	return give(nil, key, int32(handle))
}

func (as *Attributes) findKey(kind ObjectKind, key int) (*keyval, error) {
	entry := as.keyvals.get(uintptr(key))
	if entry == nil {
		return nil, fault.New(abi.ErrKeyval, "the keyval is %d, which is not a key that the program has made", key).
			Fix("pass a key that has not been freed; the predefined attributes can only be read")
	}
	k := *entry
	if k.kind != kind {
		return nil, fault.New(abi.ErrKeyval, "the keyval was made for %v", k.kind).Fix("make one for %v", kind)
	}
	return k, nil
}

// FreeKeyval takes back the program's handle.
func (as *Attributes) FreeKeyval(kind ObjectKind, key abi.Ptr[int32]) error {
	k, err := as.findKey(kind, int(*key.Ref()))
	if err == nil && !k.freed {
		k.freed = true
		as.releaseKey(k)
	}
	return give(err, key, abi.KeyvalInvalid)
}

func (as *Attributes) releaseKey(k *keyval) {
	k.holds--
	if k.holds == 0 {
		as.keyvals.remove(k.handle)
	}
}

// callDelete tells the program that an attribute is going.
func (as *Attributes) callDelete(o *object, a *attribute) error {
	k := a.key
	if k.delete == nullCallback {
		return nil
	}
	inputs := []uintptr{o.handle, k.handle, uintptr(a.seenFrom(k.language)), uintptr(k.extraState)}
	_, err := as.callKey(k, k.delete, inputs, 0)
	return err
}

// callCopy asks the program for the attribute that a duplicate of an object gets. It is nil if there is to be none.
func (as *Attributes) callCopy(o *object, a *attribute) (*attribute, error) {
	k := a.key
	switch k.copy {
	case nullCallback:
		return nil, nil
	case dupCallback:
		return &attribute{key: k, value: a.value, language: a.language}, nil
	}
	inputs := []uintptr{o.handle, k.handle, uintptr(k.extraState), uintptr(a.seenFrom(k.language))}
	outputs, err := as.callKey(k, k.copy, inputs, 2)
	if err != nil {
		return nil, err
	}
	if wanted := int32(outputs[1]) != 0; !wanted {
		return nil, nil
	}
	copied := &attribute{key: k, value: int(outputs[0]), language: k.language}
	if k.language == FortranInteger {
		copied.value = int(int32(copied.value))
	}
	return copied, nil
}

// callKey runs a callback that has some inputs and then so many outputs, which it returns.
// C gets the inputs by value and returns its code. Fortran gets them by address, and its code is one more output.
func (as *Attributes) callKey(k *keyval, function abi.Function, inputs []uintptr, outputs int) ([]uintptr, error) {
	pass := byAddress
	if k.language == C {
		pass = byValue
	}
	var arguments []argument
	for _, input := range inputs {
		arguments = append(arguments, pass(input))
	}
	for range outputs + 1 {
		arguments = append(arguments, byAddress(0))
	}
	code, cells := as.calls.callBack(function, arguments...)
	results := cells[len(inputs):]
	if k.language != C {
		code = int(int32(results[outputs]))
	}
	if code == abi.Success {
		return results, nil
	}
	class := code
	if _, err := as.calls.host.Codes.Class(code); err != nil {
		class = abi.ErrOther
	}
	return nil, fault.New(class, "a callback of attribute key %d returned %d", k.handle, code).
		Fix("have it return RYK_SUCCESS, or set ierror to that")
}
