package trace

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
)

const (
	firstWindow   = 16 << 10
	largestWindow = 1 << 20
)

// window is the run of the file that this process is filling, and all the memory that its spans take.
// On a local disk it is mapped, so that what is written outlives even SIGKILL. Otherwise it is a copy, and must be
// saved.
type window struct {
	file    *File
	mapped  bool
	mapping []byte
	// text is the window, at is its place in the file, and used is how much of it holds events.
	text    []byte
	at      int64
	used    int
	unsaved bool
}

// makeRoom ensures that n more bytes fit. It takes any page fault too, so that a span does not include it and a signal
// seldom finds an event half written.
func (w *window) makeRoom(n int) error {
	if w.used+n > len(w.text) {
		if err := w.move(max(n, min(max(2*len(w.text), firstWindow), largestWindow))); err != nil {
			return err
		}
	}
	w.text[w.used], w.text[w.used+n-1] = ' ', ' '
	return nil
}

// move leaves the window for a new one at the end of the file.
func (w *window) move(size int) error {
	if err := w.save(); err != nil {
		return err
	}
	at, err := w.file.reserve(size)
	if err != nil {
		return err
	}
	spare := w.text[:0]
	w.release()
	w.at = at
	if !w.mapped {
		w.text = slices.Insert(spare, 0, w.file.blank(size)...)
		return nil
	}
	skip := int(at) % os.Getpagesize()
	const readWrite = unix.PROT_READ | unix.PROT_WRITE
	w.mapping, err = unix.Mmap(int(w.file.file.Fd()), at-int64(skip), skip+size, readWrite, unix.MAP_SHARED)
	if err == nil {
		w.text = w.mapping[skip:]
	}
	return err
}

func (w *window) release() {
	if w.mapping != nil {
		_ = unix.Munmap(w.mapping)
	}
	w.mapping = nil
	w.text = nil
	w.used = 0
}

// end is the place in the file of the next thing added.
func (w *window) end() int64 { return w.at + int64(w.used) }

func (w *window) add(text []byte) {
	w.used += copy(w.text[w.used:], text)
	w.unsaved = !w.mapped
}

// replace changes text that was added earlier.
func (w *window) replace(at int64, text []byte) error {
	if at < w.at || at >= w.end() {
		return w.write(at, text)
	}
	copy(w.text[at-w.at:], text)
	w.unsaved = !w.mapped
	return nil
}

// write goes straight to the file, unless something has emptied it.
func (w *window) write(at int64, text []byte) error {
	return w.file.locked(func() error {
		_, err := w.file.end()
		if err == nil {
			_, err = w.file.file.WriteAt(text, at)
		}
		return err
	})
}

func (w *window) save() error {
	if !w.unsaved {
		return nil
	}
	w.unsaved = false
	return w.write(w.at, w.text[:w.used])
}

// trim saves, and leaves no more blanks in the file than it must.
func (w *window) trim() error {
	if err := w.save(); err != nil || w.used == len(w.text) {
		return err
	}
	given, err := w.file.giveBack(w.end(), w.at+int64(len(w.text)))
	if given {
		w.text = w.text[:w.used]
	}
	return err
}

func (w *window) holds(address uintptr) bool {
	return address-uintptr(abi.AddrOf(w.mapping)) < uintptr(len(w.mapping))
}
