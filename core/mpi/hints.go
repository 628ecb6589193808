package mpi

import (
	"slices"
	"strings"

	"rankyoke/core/base/abi"
)

// hints is the contents of an info object, in the order in which the keys were first set.
type hints []hint

type hint struct{ key, value string }

// index is -1 if the key is not set.
func (h hints) index(key string) int {
	return slices.IndexFunc(h, func(x hint) bool { return x.key == key })
}

func (h hints) get(key string) (value string, found bool) {
	i := h.index(key)
	if i < 0 {
		return "", false
	}
	return h[i].value, true
}

func (h *hints) set(key, value string) {
	if i := h.index(key); i >= 0 {
		(*h)[i].value = value
		return
	}
	*h = append(*h, hint{key: key, value: value})
}

func (h *hints) merge(others ...hint) {
	for _, other := range others {
		h.set(other.key, other.value)
	}
}

// Infos owns the hints of every kind of object. The info objects themselves are in InfoObjects.
type Infos struct {
	calls *Calls
}

// hints gives a copy of an info argument, which may be RYK_INFO_NULL.
func (a *checker) hints(handle abi.Info) hints {
	if handle == abi.InfoNull {
		return nil
	}
	h, err := a.calls.host.InfoObjects.copyOf(handle)
	a.note(err)
	return h
}

// newInfo gives the program an info object with a copy of some hints, unless the call has failed.
func (is *Infos) newInfo(err error, h hints, info abi.Ptr[abi.Info]) error {
	if err == nil {
		is.calls.host.InfoObjects.add(h, info)
	}
	return err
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

// GetHints gives a copy of an object's hints, and the kinds of memory that its calls take.
func (is *Infos) GetHints(kind ObjectKind, handle uintptr, info abi.Ptr[abi.Info]) error {
	o, err := is.calls.object(kind, handle)
	if err != nil {
		return err
	}
	used := slices.Clone(o.hints)
	requested, _ := used.get(memoryKindsKey)
	used.set(memoryKindsKey, is.memoryKinds(requested))
	return is.newInfo(nil, used, info)
}

const (
	memoryKindsKey  = "mpi_memory_alloc_kinds"
	hostMemoryKinds = "mpi,system"
)

// memoryKinds lists the requested kinds of memory that buffers may lie in, and then the others that they may.
// A request may narrow a kind, as "cuda:device" does.
func (is *Infos) memoryKinds(requested string) string {
	served := strings.Split(hostMemoryKinds, ",")
	if !is.calls.host.GPUBuffers.Absent() {
		served = append(served, "cuda")
	}
	var kinds []string
	for _, name := range append(strings.Split(requested, ","), served...) {
		name = strings.TrimSpace(name)
		kind, _, _ := strings.Cut(name, ":")
		if slices.Contains(served, kind) && !slices.Contains(kinds, name) {
			kinds = append(kinds, name)
		}
	}
	return strings.Join(kinds, ",")
}
