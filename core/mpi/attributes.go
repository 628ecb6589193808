package mpi

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Attributes owns the attribute keys, and the attributes and names of every kind of object.
type Attributes struct {
	calls   *Calls
	keyvals table[uintptr, *keyval]
}

// Language is the binding through which a key was made or a value set. Values are pointers in C, and integers in Fortran.
type Language int

// The languages.
const (
	C Language = iota
	FortranAddress
	FortranInteger
)

type attribute struct {
	key      *keyval
	value    int
	language Language
}

type keyval struct {
	handle       uintptr
	kind         ObjectKind
	language     Language
	copy, delete abi.Function
	extra        int
	// holds counts the program's handle and the attributes.
	holds int
	freed bool
}

// In C the predefined callbacks are not functions.
const (
	nullCallback abi.Function = iota
	dupCallback
)

func (as *Attributes) CreateKeyval(language Language, kind ObjectKind, copy, delete abi.Function, key abi.Ptr[int32], extra int) error {
	handle, entry := as.keyvals.add("attribute keys")
	*entry = &keyval{handle: handle, kind: kind, language: language, copy: copy, delete: delete, extra: extra, holds: 1}
	return give(nil, key, int32(handle))
}

func (as *Attributes) findKey(kind ObjectKind, key int) (*keyval, error) {
	if k := as.keyvals.get(uintptr(key)); k != nil && (*k).kind == kind {
		return *k, nil
	}
	return nil, fault.New(abi.ErrKeyval, "the keyval is %d, which is not a key that the program has made for %v", key, kind).
		Fix("pass a key that has not been freed; the predefined attributes can only be read")
}

func (as *Attributes) FreeKeyval(kind ObjectKind, key abi.Ptr[int32]) error {
	k, err := as.findKey(kind, int(*key.Ref()))
	if err == nil && !k.freed {
		k.freed = true
		as.releaseKey(k)
	}
	return give(err, key, abi.KeyvalInvalid)
}

func (as *Attributes) releaseKey(k *keyval) {
	if k.holds--; k.holds == 0 {
		as.keyvals.remove(k.handle)
	}
}

// findAttribute gives a nil attribute if it is not set.
func (as *Attributes) findAttribute(kind ObjectKind, handle uintptr, key int) (l *object, k *keyval, a *attribute, err error) {
	if l, err = as.calls.object(kind, handle); err == nil {
		k, err = as.findKey(kind, key)
	}
	if err == nil {
		if i := slices.IndexFunc(l.attributes, func(a *attribute) bool { return a.key == k }); i >= 0 {
			a = l.attributes[i]
		}
	}
	return l, k, a, err
}

func (as *Attributes) SetAttr(language Language, kind ObjectKind, handle uintptr, key, value int) error {
	l, k, old, err := as.findAttribute(kind, handle, key)
	if err != nil {
		return err
	}
	if k.holds++; old != nil {
		if err := as.deleteOne(l, old); err != nil {
			k.holds--
			return err
		}
	}
	l.attributes = append(l.attributes, &attribute{k, value, language})
	return nil
}

func (as *Attributes) GetAttr(language Language, kind ObjectKind, handle uintptr, key int, value abi.Ptr[int], flag abi.Ptr[int32]) error {
	a, err := as.lookUp(kind, handle, key)
	if err == nil && a != nil {
		value.Set(a.seenFrom(language))
	}
	return give(err, flag, abi.Flag(a != nil))
}

// lookUp finds an attribute, predefined or not. It gives nil if the attribute is not set.
func (as *Attributes) lookUp(kind ObjectKind, handle uintptr, key int) (*attribute, error) {
	o, err := as.calls.object(kind, handle)
	switch {
	case err != nil:
		return nil, err
	case kind == OfComm && key >= abi.TagUb && key <= abi.UniverseSize:
		return as.predefinedAttribute(key), nil
	case o.predefined[key] != nil:
		return o.predefined[key], nil
	}
	_, _, a, err := as.findAttribute(kind, handle, key)
	return a, err
}

// seenFrom gives C a pointer to a value that Fortran set, as MPI requires.
func (a *attribute) seenFrom(language Language) int {
	if language == C && a.language != C {
		return int(abi.AddressOf(&a.value))
	}
	return a.value
}

// C keeps pointers to these, even after finalize.
var predefinedAttributes [abi.UniverseSize - abi.TagUb + 1]attribute

func (as *Attributes) predefinedAttribute(key int) *attribute {
	a := &predefinedAttributes[key-abi.TagUb]
	a.language, a.value = FortranInteger, map[int]int{
		abi.TagUb: as.calls.traits.TagLimit, abi.Io: abi.AnySource, abi.Host: abi.ProcNull, abi.WtimeIsGlobal: int(abi.Flag(as.calls.traits.OneClock)),
		abi.Appnum: as.calls.traits.Program, abi.Lastusedcode: as.calls.host.Codes.last(), abi.UniverseSize: as.calls.Comms.world.size,
	}[key]
	return a
}

func (as *Attributes) DeleteAttr(kind ObjectKind, handle uintptr, key int) error {
	l, _, a, err := as.findAttribute(kind, handle, key)
	if a == nil {
		return err
	}
	return as.deleteOne(l, a)
}

// callKey passes arguments by value to C and by address to Fortran, whose result is a last argument.
func (as *Attributes) callKey(k *keyval, function abi.Function, values []uintptr, outputs int) ([]uintptr, error) {
	var arguments []argument
	for _, value := range values {
		arguments = append(arguments, argument{value, k.language != C})
	}
	code, cells := as.calls.callBack(function, append(arguments, slices.Repeat([]argument{byAddress(0)}, outputs+1)...)...)
	if k.language != C {
		code = int(int32(cells[len(values)+outputs]))
	}
	if code != abi.Success {
		class := code
		if _, unknown := as.calls.host.Codes.Class(code); unknown != nil {
			class = abi.ErrOther
		}
		return nil, fault.New(class, "a callback of attribute key %d returned %d", k.handle, code).Fix("have it return RYK_SUCCESS, or set ierror to that")
	}
	return cells[len(values):], nil
}

// deleteOne takes the attribute off first, because the callback may delete others or free the key.
func (as *Attributes) deleteOne(l *object, a *attribute) error {
	k, at := a.key, slices.Index(l.attributes, a)
	l.attributes = slices.Delete(l.attributes, at, at+1)
	if k.delete != nullCallback {
		if _, err := as.callKey(k, k.delete, []uintptr{l.handle, k.handle, uintptr(a.seenFrom(k.language)), uintptr(k.extra)}, 0); err != nil {
			l.attributes = append(l.attributes, a)
			return err
		}
	}
	as.releaseKey(k)
	return nil
}

func (as *Attributes) deleteAll(l *object) error {
	for len(l.attributes) > 0 {
		if err := as.deleteOne(l, l.attributes[len(l.attributes)-1]); err != nil {
			return err
		}
	}
	return nil
}

func (as *Attributes) copyAll(to, from *object) error {
	for _, a := range slices.Clone(from.attributes) {
		k, copied := a.key, *a
		if k.copy == nullCallback {
			continue
		}
		if k.copy != dupCallback {
			out, err := as.callKey(k, k.copy, []uintptr{from.handle, k.handle, uintptr(k.extra), uintptr(a.seenFrom(k.language))}, 2)
			if err != nil {
				return err
			}
			if int32(out[1]) == 0 {
				continue
			}
			if copied.value, copied.language = int(out[0]), k.language; k.language == FortranInteger {
				copied.value = int(int32(out[0]))
			}
		}
		k.holds++
		to.attributes = append(to.attributes, &copied)
	}
	return nil
}
