package mpi

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Language is the binding through which a key was made or a value set. Values are pointers in C, and integers in Fortran.
type Language int

// The languages.
const (
	C Language = iota
	FortranAddress
	FortranInteger
)

// labels is what the program hangs on a communicator or datatype.
type labels struct {
	name       string
	attributes []*attribute // in the order of setting
}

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

func (m *Calls) CreateKeyval(language Language, kind ObjectKind, copy, delete abi.Function, key abi.Ptr[int32], extra int) error {
	handle, entry := m.keyvals.add("attribute keys")
	*entry = &keyval{handle: handle, kind: kind, language: language, copy: copy, delete: delete, extra: extra, holds: 1}
	return give(nil, key, int32(handle))
}

func (m *Calls) findKey(kind ObjectKind, key int) (*keyval, error) {
	if k := m.keyvals.get(uintptr(key)); k != nil && (*k).kind == kind {
		return *k, nil
	}
	return nil, fault.New(abi.ErrKeyval, "the keyval is %d, which is not a key that the program has made for %v", key, kind).
		Fix("pass a key that has not been freed; the predefined attributes can only be read")
}

func (m *Calls) FreeKeyval(kind ObjectKind, key abi.Ptr[int32]) error {
	k, err := m.findKey(kind, int(*key.Ref()))
	if err == nil && !k.freed {
		k.freed = true
		m.releaseKey(k)
	}
	return give(err, key, abi.KeyvalInvalid)
}

func (m *Calls) releaseKey(k *keyval) {
	if k.holds--; k.holds == 0 {
		m.keyvals.remove(k.handle)
	}
}

func (m *Calls) labelsOf(kind ObjectKind, object uintptr) (*labels, error) {
	if kind == OfDatatype {
		return m.typeLabels(abi.Datatype(object))
	}
	a := m.check(abi.Comm(object))
	return &a.comm.labels, a.err
}

// findAttribute gives a nil attribute if it is not set.
func (m *Calls) findAttribute(kind ObjectKind, object uintptr, key int) (l *labels, k *keyval, a *attribute, err error) {
	if l, err = m.labelsOf(kind, object); err == nil {
		k, err = m.findKey(kind, key)
	}
	if err == nil {
		if i := slices.IndexFunc(l.attributes, func(a *attribute) bool { return a.key == k }); i >= 0 {
			a = l.attributes[i]
		}
	}
	return l, k, a, err
}

func (m *Calls) SetAttr(language Language, kind ObjectKind, object uintptr, key, value int) error {
	l, k, old, err := m.findAttribute(kind, object, key)
	if err != nil {
		return err
	}
	if k.holds++; old != nil {
		if err := m.deleteOne(l, object, old); err != nil {
			k.holds--
			return err
		}
	}
	l.attributes = append(l.attributes, &attribute{k, value, language})
	return nil
}

func (m *Calls) GetAttr(language Language, kind ObjectKind, object uintptr, key int, value abi.Ptr[int], flag abi.Ptr[int32]) error {
	var a *attribute
	var err error
	if kind == OfComm && key >= abi.TagUb && key <= abi.UniverseSize {
		a, err = m.predefinedAttribute(key), m.check(abi.Comm(object)).err
	} else {
		_, _, a, err = m.findAttribute(kind, object, key)
	}
	if err == nil && a != nil {
		value.Set(a.seenFrom(language))
	}
	return give(err, flag, abi.Flag(a != nil))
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

func (m *Calls) predefinedAttribute(key int) *attribute {
	a := &predefinedAttributes[key-abi.TagUb]
	a.language, a.value = FortranInteger, map[int]int{
		abi.TagUb: m.traits.TagLimit, abi.Io: abi.AnySource, abi.Host: abi.ProcNull, abi.WtimeIsGlobal: int(abi.Flag(m.traits.OneClock)),
		abi.Appnum: m.traits.Program, abi.Lastusedcode: m.host.Codes.last(), abi.UniverseSize: m.world.size,
	}[key]
	return a
}

func (m *Calls) DeleteAttr(kind ObjectKind, object uintptr, key int) error {
	l, _, a, err := m.findAttribute(kind, object, key)
	if a == nil {
		return err
	}
	return m.deleteOne(l, object, a)
}

// callKey passes arguments by value to C and by address to Fortran, whose result is a last argument.
func (m *Calls) callKey(k *keyval, function abi.Function, values []uintptr, outputs int) ([]uintptr, error) {
	var arguments []argument
	for _, value := range values {
		arguments = append(arguments, argument{value, k.language != C})
	}
	code, cells := m.callBack(function, append(arguments, slices.Repeat([]argument{byAddress(0)}, outputs+1)...)...)
	if k.language != C {
		code = int(int32(cells[len(values)+outputs]))
	}
	if code != abi.Success {
		class := code
		if _, unknown := m.host.Codes.Class(code); unknown != nil {
			class = abi.ErrOther
		}
		return nil, fault.New(class, "a callback of attribute key %d returned %d", k.handle, code).Fix("have it return RYK_SUCCESS, or set ierror to that")
	}
	return cells[len(values):], nil
}

// deleteOne takes the attribute off first, because the callback may delete others or free the key.
func (m *Calls) deleteOne(l *labels, object uintptr, a *attribute) error {
	k, at := a.key, slices.Index(l.attributes, a)
	l.attributes = slices.Delete(l.attributes, at, at+1)
	if k.delete != nullCallback {
		if _, err := m.callKey(k, k.delete, []uintptr{object, k.handle, uintptr(a.seenFrom(k.language)), uintptr(k.extra)}, 0); err != nil {
			l.attributes = append(l.attributes, a)
			return err
		}
	}
	m.releaseKey(k)
	return nil
}

func (m *Calls) deleteAll(l *labels, object uintptr) error {
	for len(l.attributes) > 0 {
		if err := m.deleteOne(l, object, l.attributes[len(l.attributes)-1]); err != nil {
			return err
		}
	}
	return nil
}

func (m *Calls) copyAll(to, from *labels, object uintptr) error {
	for _, a := range slices.Clone(from.attributes) {
		k, copied := a.key, *a
		if k.copy == nullCallback {
			continue
		}
		if k.copy != dupCallback {
			out, err := m.callKey(k, k.copy, []uintptr{object, k.handle, uintptr(k.extra), uintptr(a.seenFrom(k.language))}, 2)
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
