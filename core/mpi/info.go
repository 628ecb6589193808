package mpi

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Infos owns the info objects, and the hints of every kind of object.
type Infos struct {
	calls *Calls
	made  table[abi.Info, hints]
}

// hints is an info object, in the order in which keys were first set.
type hints []hint

type hint struct{ key, value string }

func (h hints) index(key string) int {
	return slices.IndexFunc(h, func(x hint) bool { return x.key == key })
}

func (h *hints) merge(others ...hint) {
	for _, other := range others {
		if i := h.index(other.key); i >= 0 {
			(*h)[i] = other
		} else {
			*h = append(*h, other)
		}
	}
}

func (is *Infos) findInfo(handle abi.Info) (*hints, error) {
	if handle == abi.InfoEnv {
		env := hints{{"maxprocs", strconv.Itoa(is.calls.Comms.world.size)}}
		if command := is.calls.host.Command; len(command) > 0 {
			env.merge(hint{"command", command[0]}, hint{"argv", strings.Join(command[1:], " ")})
		}
		return &env, nil
	}
	if h := is.made.get(handle); h != nil {
		return h, nil
	}
	return new(hints), fault.New(abi.ErrInfo, "info is %s, which is not an info object", abi.Name(handle)).
		Fix("pass a result of ryk_info_create, or RYK_INFO_NULL for no hints")
}

func (a *checker) hints(handle abi.Info) hints {
	if handle == abi.InfoNull {
		return nil
	}
	h, err := a.calls.Infos.findInfo(handle)
	a.note(err)
	return *h
}

func (is *Infos) newInfo(err error, h hints, info abi.Ptr[abi.Info]) error {
	if err == nil {
		handle, entry := is.made.add("info objects")
		*entry, *info.Ref() = slices.Clone(h), handle
	}
	return err
}

func (is *Infos) InfoCreate(info abi.Ptr[abi.Info]) error { return is.newInfo(nil, nil, info) }

func (is *Infos) InfoDup(info abi.Info, newinfo abi.Ptr[abi.Info]) error {
	h, err := is.findInfo(info)
	return is.newInfo(err, *h, newinfo)
}

func (is *Infos) InfoFree(info abi.Ptr[abi.Info]) error {
	_, err := is.findInfo(*info.Ref())
	if err == nil && *info.Ref() != abi.InfoEnv {
		is.made.remove(*info.Ref())
	}
	return give(err, info, abi.InfoNull)
}

func trimmed(class int, name string, text abi.Text, limit int) (string, error) {
	s := strings.Trim(text.String(), " ")
	if len(s) >= limit || s == "" && class == abi.ErrInfoKey {
		return s, fault.New(class, "%s has %d characters", name, len(s)).Fix("pass from 1 to %d", limit-1)
	}
	return s, nil
}

// findHint gives an index of -1 if the key is not set.
func (is *Infos) findHint(info abi.Info, key abi.Text) (h *hints, name string, index int, err error) {
	h, err = is.findInfo(info)
	name, bad := trimmed(abi.ErrInfoKey, "key", key, abi.MaxInfoKey)
	return h, name, h.index(name), cmp.Or(err, bad)
}

func (is *Infos) InfoSet(info abi.Info, key, value abi.Text) error {
	h, name, _, err := is.findHint(info, key)
	text, bad := trimmed(abi.ErrInfoValue, "value", value, abi.MaxInfoVal+1)
	if err = cmp.Or(err, bad); err == nil {
		h.merge(hint{name, text})
	}
	return err
}

func (is *Infos) InfoDelete(info abi.Info, key abi.Text) error {
	h, name, i, err := is.findHint(info, key)
	if err != nil || i < 0 {
		return cmp.Or[error](err, fault.New(abi.ErrInfoNokey, "the key %q is not set", name).Fix("ask ryk_info_get first"))
	}
	*h = slices.Delete(*h, i, i+1)
	return nil
}

func (is *Infos) InfoGet(info abi.Info, key abi.Text, room int, value abi.Text, flag abi.Ptr[int32]) error {
	h, _, i, err := is.findHint(info, key)
	if err = cmp.Or(err, notNegative("valuelen", room)); err == nil && i >= 0 {
		value.Put((*h)[i].value, room+1)
	}
	return give(err, flag, abi.Flag(i >= 0))
}

func (is *Infos) InfoGetValuelen(info abi.Info, key abi.Text, length, flag abi.Ptr[int32]) error {
	h, _, i, err := is.findHint(info, key)
	if err == nil && i >= 0 {
		length.Set(int32(len((*h)[i].value)))
	}
	return give(err, flag, abi.Flag(i >= 0))
}

func (is *Infos) InfoGetNkeys(info abi.Info, count abi.Ptr[int32]) error {
	h, err := is.findInfo(info)
	return give(err, count, int32(len(*h)))
}

func (is *Infos) InfoGetNthkey(info abi.Info, n int, key abi.Text) error {
	h, err := is.findInfo(info)
	if err != nil || n < 0 || n >= len(*h) {
		return cmp.Or[error](err, fault.New(abi.ErrArg, "n is %d, and the info object has %s", n, fault.Count(len(*h), "key")).Fix("count from 0"))
	}
	key.Put((*h)[n].key, abi.MaxInfoKey)
	return nil
}

// SetHints adds to an object's hints.
func (is *Infos) SetHints(kind ObjectKind, handle uintptr, info abi.Info) error {
	o, err := is.calls.object(kind, handle)
	if err != nil {
		return err
	}
	a := is.calls.checker()
	added := a.hints(info)
	o.hints.merge(added...)
	return a.err
}

// GetHints gives a copy of an object's hints.
func (is *Infos) GetHints(kind ObjectKind, handle uintptr, info abi.Ptr[abi.Info]) error {
	o, err := is.calls.object(kind, handle)
	if err != nil {
		return err
	}
	return is.newInfo(nil, o.hints, info)
}
