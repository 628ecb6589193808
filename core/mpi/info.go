package mpi

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/place/bind"
)

// InfoObjects owns the info objects. MPI lets any thread use them at any time, so they have a lock of their own.
// The zero value is ready.
type InfoObjects struct {
	mu   sync.Mutex
	made table[abi.Info, hints]
	// worldSize is 0 until an engine has started.
	worldSize atomic.Int64
}

func (io *InfoObjects) add(h hints, info abi.Ptr[abi.Info]) {
	io.mu.Lock()
	defer io.mu.Unlock()
	io.made.skip = infoGeneration
	handle, entry := io.made.add("info objects")
	*entry = slices.Clone(h)
	info.Set(handle)
}

// with runs a call on an info object. Changes to RYK_INFO_ENV do not last.
func (io *InfoObjects) with(handle abi.Info, use func(*hints) error) error {
	io.mu.Lock()
	defer io.mu.Unlock()
	if handle == abi.InfoEnv {
		env := io.environment(host.Arguments())
		return use(&env)
	}
	h := io.made.get(handle)
	if h == nil {
		err := fault.New(abi.ErrInfo, "info is %s, which is not an info object", abi.Name(handle)).
			Fix("pass a result of ryk_info_create, or RYK_INFO_NULL for no hints")
		return orRecompile(err, handle)
	}
	return use(h)
}

// withKey is with for a call about one key.
func (io *InfoObjects) withKey(handle abi.Info, key abi.Text, use func(h *hints, key string) error) error {
	return io.with(handle, func(h *hints) error {
		name := strings.Trim(key.String(), " ")
		if name == "" || len(name) >= abi.MaxInfoKey {
			return fault.New(abi.ErrInfoKey, "key has %d characters", len(name)).
				Fix("pass from 1 to %d", abi.MaxInfoKey-1)
		}
		return use(h, name)
	})
}

// withValue sets a flag to say whether a key is set, and if so passes on its value.
func (io *InfoObjects) withValue(handle abi.Info, key abi.Text, flag abi.Ptr[int32], use func(string)) error {
	return io.withKey(handle, key, func(h *hints, key string) error {
		value, found := h.get(key)
		flag.Set(abi.Flag(found))
		if found {
			use(value)
		}
		return nil
	})
}

func (io *InfoObjects) copyOf(handle abi.Info) (copied hints, err error) {
	err = io.with(handle, func(h *hints) error {
		copied = slices.Clone(*h)
		return nil
	})
	return copied, err
}

// environment is what RYK_INFO_ENV says of a program that was started with a command line.
func (io *InfoObjects) environment(command []string) hints {
	var env hints
	launch, _ := bind.Launched(host.Env())
	size := cmp.Or(int(io.worldSize.Load()), launch.Size, 1)
	env.set("maxprocs", strconv.Itoa(size))
	if len(command) > 0 {
		env.set("command", command[0])
		env.set("argv", strings.Join(command[1:], " "))
	}
	if name, err := os.Hostname(); err == nil {
		env.set("host", name)
	}
	if folder, err := os.Getwd(); err == nil {
		env.set("wdir", folder)
	}
	env.set(memoryKindsKey, hostMemoryKinds)
	for i, h := range env {
		env[i].value = h.value[:min(len(h.value), abi.MaxInfoVal)]
	}
	return env
}

// Lookup gives the value of a key. It finds none in something that is not an info object.
func (io *InfoObjects) Lookup(info abi.Info, key string) (value string, found bool) {
	h, _ := io.copyOf(info)
	return h.get(key)
}

// InfoCreate makes an empty info object.
func (io *InfoObjects) InfoCreate(info abi.Ptr[abi.Info]) error {
	io.add(nil, info)
	return nil
}

// InfoCreateEnv makes a copy of RYK_INFO_ENV. It describes the command line that it is given, if there is one.
func (io *InfoObjects) InfoCreateEnv(argc int, argv abi.Ptr[abi.Text], info abi.Ptr[abi.Info]) error {
	command := host.Arguments()
	if argc > 0 && argv != 0 {
		command = nil
		for _, argument := range argv.Slice(argc) {
			command = append(command, argument.String())
		}
	}
	io.add(io.environment(command), info)
	return nil
}

// InfoDup copies an info object.
func (io *InfoObjects) InfoDup(info abi.Info, newinfo abi.Ptr[abi.Info]) error {
	h, err := io.copyOf(info)
	if err == nil {
		io.add(h, newinfo)
	}
	return err
}

// InfoFree frees an info object.
func (io *InfoObjects) InfoFree(info abi.Ptr[abi.Info]) error {
	handle := *info.Ref()
	return io.with(handle, func(*hints) error {
		if handle != abi.InfoEnv {
			io.made.remove(handle)
		}
		info.Set(abi.InfoNull)
		return nil
	})
}

// InfoSet sets a key.
func (io *InfoObjects) InfoSet(info abi.Info, key, value abi.Text) error {
	return io.withKey(info, key, func(h *hints, key string) error {
		text := strings.Trim(value.String(), " ")
		if len(text) > abi.MaxInfoVal {
			return fault.New(abi.ErrInfoValue, "value has %d characters", len(text)).
				Fix("pass from 1 to %d", abi.MaxInfoVal)
		}
		h.set(key, text)
		return nil
	})
}

// InfoDelete deletes a key.
func (io *InfoObjects) InfoDelete(info abi.Info, key abi.Text) error {
	return io.withKey(info, key, func(h *hints, key string) error {
		i := h.index(key)
		if i < 0 {
			return fault.New(abi.ErrInfoNokey, "the key %q is not set", key).Fix("ask ryk_info_get first")
		}
		*h = slices.Delete(*h, i, i+1)
		return nil
	})
}

// InfoGet gives up to so many characters of a key's value.
func (io *InfoObjects) InfoGet(info abi.Info, key abi.Text, room int, value abi.Text, flag abi.Ptr[int32]) error {
	if err := notNegative("valuelen", room); err != nil {
		return err
	}
	return io.withValue(info, key, flag, func(text string) { value.Put(text, room+1) })
}

// InfoGetString gives as much of a key's value as fits, and the room that all of it needs.
func (io *InfoObjects) InfoGetString(language Language, info abi.Info, key abi.Text,
	room abi.Ptr[int32], value abi.Text, flag abi.Ptr[int32],
) error {
	out := textResult{language: language, room: room, text: value}
	if err := out.check("buflen", "value"); err != nil {
		return err
	}
	return io.withValue(info, key, flag, out.put)
}

// InfoGetValuelen gives the length of a key's value.
func (io *InfoObjects) InfoGetValuelen(info abi.Info, key abi.Text, length, flag abi.Ptr[int32]) error {
	return io.withValue(info, key, flag, func(text string) { length.Set(int32(len(text))) })
}

// InfoGetNkeys counts the keys.
func (io *InfoObjects) InfoGetNkeys(info abi.Info, count abi.Ptr[int32]) error {
	return io.with(info, func(h *hints) error { return give(nil, count, int32(len(*h))) })
}

// InfoGetNthkey gives a key by its place.
func (io *InfoObjects) InfoGetNthkey(info abi.Info, n int, key abi.Text) error {
	return io.with(info, func(h *hints) error {
		if n < 0 || n >= len(*h) {
			return fault.New(abi.ErrArg, "n is %d, and the info object has %s", n, fault.Count(len(*h), "key")).
				Fix("count from 0")
		}
		key.Put((*h)[n].key, abi.MaxInfoKey)
		return nil
	})
}
