package mpi

import (
	"slices"

	"rankyoke/core/base/abi"
)

// Attributes owns the attribute keys, and the attributes and names of every kind of object.
type Attributes struct {
	calls   *Calls
	keyvals table[uintptr, *keyval]
}

// Language is the binding through which a call was made. An attribute is a pointer in C, and an integer in Fortran.
type Language int

// The languages. Fortran's older attribute calls take a default integer, and its newer ones an address-sized one.
const (
	C Language = iota
	FortranAddress
	FortranInteger
)

type attribute struct {
	// key is nil for a predefined attribute.
	key      *keyval
	value    int
	language Language
}

// seenFrom gives C a pointer to a value that Fortran set, as MPI requires.
func (a *attribute) seenFrom(language Language) int {
	if language == C && a.language != C {
		return int(abi.AddressOf(&a.value))
	}
	return a.value
}

// attribute is nil if the key is not set.
func (o *object) attribute(k *keyval) *attribute {
	i := slices.IndexFunc(o.attributes, func(a *attribute) bool { return a.key == k })
	if i < 0 {
		return nil
	}
	return o.attributes[i]
}

// find checks an object and one of the program's keys.
func (as *Attributes) find(kind ObjectKind, handle uintptr, key int) (*object, *keyval, error) {
	o, err := as.calls.object(kind, handle)
	if err != nil {
		return nil, nil, err
	}
	k, err := as.findKey(kind, key)
	return o, k, err
}

// SetAttr sets an attribute, after deleting the one that the key had.
func (as *Attributes) SetAttr(language Language, kind ObjectKind, handle uintptr, key, value int) error {
	o, k, err := as.find(kind, handle, key)
	if err != nil {
		return err
	}
	// The hold comes first, because deleting the old attribute may end the key's last one.
	k.holds++
	if old := o.attribute(k); old != nil {
		if err := as.deleteOne(o, old); err != nil {
			k.holds--
			return err
		}
	}
	o.attributes = append(o.attributes, &attribute{key: k, value: value, language: language})
	return nil
}

// GetAttr gives an attribute, if it is set.
func (as *Attributes) GetAttr(language Language, kind ObjectKind, handle uintptr, key int,
	value abi.Ptr[int], flag abi.Ptr[int32],
) error {
	a, err := as.lookUp(kind, handle, key)
	if a != nil {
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
	case kind == OfComm && key >= firstJobKey && key <= lastJobKey:
		return as.jobAttribute(key), nil
	case o.predefined[key] != nil:
		return o.predefined[key], nil
	}
	k, err := as.findKey(kind, key)
	if err != nil {
		return nil, err
	}
	return o.attribute(k), nil
}

// The keys of the attributes that every communicator has lie between these.
const (
	firstJobKey = abi.TagUb
	lastJobKey  = abi.UniverseSize
)

// jobAttributes is global because C keeps pointers to the values, even after finalize.
var jobAttributes [lastJobKey - firstJobKey + 1]attribute

func (as *Attributes) jobAttribute(key int) *attribute {
	m := as.calls
	values := map[int]int{
		abi.TagUb:         m.traits.TagLimit,
		abi.Io:            abi.AnySource,
		abi.Host:          abi.ProcNull,
		abi.WtimeIsGlobal: int(abi.Flag(m.traits.OneClock)),
		abi.Appnum:        m.traits.Program,
		abi.Lastusedcode:  m.host.Codes.last(),
		abi.UniverseSize:  m.Comms.world.size,
	}
	a := &jobAttributes[key-firstJobKey]
	*a = attribute{value: values[key], language: FortranInteger}
	return a
}

// DeleteAttr deletes an attribute, if it is set.
func (as *Attributes) DeleteAttr(kind ObjectKind, handle uintptr, key int) error {
	o, k, err := as.find(kind, handle, key)
	if err != nil {
		return err
	}
	if a := o.attribute(k); a != nil {
		return as.deleteOne(o, a)
	}
	return nil
}

// deleteOne takes the attribute off first, because the callback may delete others or free the key.
func (as *Attributes) deleteOne(o *object, a *attribute) error {
	o.attributes = slices.DeleteFunc(o.attributes, func(other *attribute) bool { return other == a })
	if err := as.callDelete(o, a); err != nil {
		o.attributes = append(o.attributes, a)
		return err
	}
	as.releaseKey(a.key)
	return nil
}

// deleteAll deletes an object's attributes, the latest first, and stops if a callback refuses.
func (as *Attributes) deleteAll(o *object) error {
	for len(o.attributes) > 0 {
		latest := o.attributes[len(o.attributes)-1]
		if err := as.deleteOne(o, latest); err != nil {
			return err
		}
	}
	return nil
}

// copyAll gives a duplicate the attributes whose callbacks say so, and stops if one fails.
func (as *Attributes) copyAll(to, from *object) error {
	for _, a := range slices.Clone(from.attributes) {
		copied, err := as.callCopy(from, a)
		if err != nil {
			return err
		}
		if copied != nil {
			a.key.holds++
			to.attributes = append(to.attributes, copied)
		}
	}
	return nil
}
