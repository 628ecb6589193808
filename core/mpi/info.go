package mpi

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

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

func (m *Calls) findInfo(handle abi.Info) (*hints, error) {
	if handle == abi.InfoEnv {
		env := hints{{"maxprocs", strconv.Itoa(m.world.size)}}
		if command := m.host.Command; len(command) > 0 {
			env.merge(hint{"command", command[0]}, hint{"argv", strings.Join(command[1:], " ")})
		}
		return &env, nil
	}
	if h := m.infos.get(handle); h != nil {
		return h, nil
	}
	return new(hints), fault.New(abi.ErrInfo, "info is %s, which is not an info object", abi.Name(handle)).
		Fix("pass a result of ryk_info_create, or RYK_INFO_NULL for no hints")
}

func (a *checker) hints(handle abi.Info) hints {
	if handle == abi.InfoNull {
		return nil
	}
	h, err := a.calls.findInfo(handle)
	a.note(err)
	return *h
}

func (m *Calls) newInfo(err error, h hints, info abi.Ptr[abi.Info]) error {
	if err == nil {
		handle, entry := m.infos.add("info objects")
		*entry, *info.Ref() = slices.Clone(h), handle
	}
	return err
}

func (m *Calls) InfoCreate(info abi.Ptr[abi.Info]) error { return m.newInfo(nil, nil, info) }

func (m *Calls) InfoDup(info abi.Info, newinfo abi.Ptr[abi.Info]) error {
	h, err := m.findInfo(info)
	return m.newInfo(err, *h, newinfo)
}

func (m *Calls) InfoFree(info abi.Ptr[abi.Info]) error {
	_, err := m.findInfo(*info.Ref())
	if err == nil && *info.Ref() != abi.InfoEnv {
		m.infos.remove(*info.Ref())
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
func (m *Calls) findHint(info abi.Info, key abi.Text) (h *hints, name string, index int, err error) {
	h, err = m.findInfo(info)
	name, bad := trimmed(abi.ErrInfoKey, "key", key, abi.MaxInfoKey)
	return h, name, h.index(name), cmp.Or(err, bad)
}

func (m *Calls) InfoSet(info abi.Info, key, value abi.Text) error {
	h, name, _, err := m.findHint(info, key)
	text, bad := trimmed(abi.ErrInfoValue, "value", value, abi.MaxInfoVal+1)
	if err = cmp.Or(err, bad); err == nil {
		h.merge(hint{name, text})
	}
	return err
}

func (m *Calls) InfoDelete(info abi.Info, key abi.Text) error {
	h, name, i, err := m.findHint(info, key)
	if err != nil || i < 0 {
		return cmp.Or[error](err, fault.New(abi.ErrInfoNokey, "the key %q is not set", name).Fix("ask ryk_info_get first"))
	}
	*h = slices.Delete(*h, i, i+1)
	return nil
}

func (m *Calls) InfoGet(info abi.Info, key abi.Text, room int, value abi.Text, flag abi.Ptr[int32]) error {
	h, _, i, err := m.findHint(info, key)
	if err = cmp.Or(err, notNegative("valuelen", room)); err == nil && i >= 0 {
		value.Put((*h)[i].value, room+1)
	}
	return give(err, flag, abi.Flag(i >= 0))
}

func (m *Calls) InfoGetValuelen(info abi.Info, key abi.Text, length, flag abi.Ptr[int32]) error {
	h, _, i, err := m.findHint(info, key)
	if err == nil && i >= 0 {
		length.Set(int32(len((*h)[i].value)))
	}
	return give(err, flag, abi.Flag(i >= 0))
}

func (m *Calls) InfoGetNkeys(info abi.Info, count abi.Ptr[int32]) error {
	h, err := m.findInfo(info)
	return give(err, count, int32(len(*h)))
}

func (m *Calls) InfoGetNthkey(info abi.Info, n int, key abi.Text) error {
	h, err := m.findInfo(info)
	if err != nil || n < 0 || n >= len(*h) {
		return cmp.Or[error](err, fault.New(abi.ErrArg, "n is %d, and the info object has %s", n, fault.Count(len(*h), "key")).Fix("count from 0"))
	}
	key.Put((*h)[n].key, abi.MaxInfoKey)
	return nil
}

func (m *Calls) CommSetInfo(comm abi.Comm, info abi.Info) error {
	a := m.check(comm)
	if h := a.hints(info); a.err == nil {
		a.comm.hints.merge(h...)
	}
	return a.err
}

func (m *Calls) CommGetInfo(comm abi.Comm, info abi.Ptr[abi.Info]) error {
	a := m.check(comm)
	return m.newInfo(a.err, a.comm.hints, info)
}
