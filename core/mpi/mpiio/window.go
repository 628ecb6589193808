package mpiio

import (
	"os"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

// windowOf is the start of the window that holds an offset.
func windowOf(offset int) int { return offset / windowBytes * windowBytes }

// window is new data for some of the bytes in one window of the file.
type window struct {
	start int
	// image stands for the bytes from start on. Only those in spans mean anything.
	image []byte
	spans []span
}

func (w *window) bytesOf(s span) []byte { return w.image[s.from-w.start : s.to-w.start] }

// reach is the spans and the gaps between them.
func (w *window) reach() span { return span{from: w.spans[0].from, to: w.spans[len(w.spans)-1].to} }

// isDense tells whether there are many spans, whose starts are on average less than a distance apart.
func (w *window) isDense(distance int) bool {
	return len(w.spans) > fewPieces && w.reach().length()/len(w.spans) < distance
}

// copyTo stores the spans in memory that stands for the bytes from an offset on.
func (w *window) copyTo(memory []byte, offset int) {
	for _, s := range w.spans {
		copy(memory[s.from-offset:], w.bytesOf(s))
	}
}

// writeWindow writes pieces that lie in one window, and whose bytes are in data in the same order.
// The caller holds the lock, if the file needs one.
func (f *File) writeWindow(pieces []datatype.Strip, data []byte) error {
	image := datatype.NewSpare(windowBytes)
	defer image.Release()
	w := &window{start: windowOf(pieces[0].At), image: image.Bytes, spans: covered(pieces)}
	for _, s := range pieces {
		s.Scatter(abi.AddrOf(w.image)-abi.Addr(w.start), data)
		data = data[s.Bytes():]
	}
	switch {
	case f.readable && f.system.local && w.isDense(os.Getpagesize()):
		return f.writeMapped(w)
	case f.readable && f.system.locksAreShared && w.isDense(smallPiece):
		return f.writeWithGaps(w)
	}
	return f.writeSpans(w, w.spans)
}

func (f *File) writeSpans(w *window, spans []span) error {
	for _, s := range spans {
		_, err := f.writeAt(w.bytesOf(s), s.from)
		if err != nil {
			return err
		}
	}
	return nil
}

// writeMapped stores the spans in the page cache. It touches no gap, and so needs no lock.
func (f *File) writeMapped(w *window) error {
	// Writing the last span makes the file long enough. Truncating could undo another handle's longer write.
	err := f.writeSpans(w, w.spans[len(w.spans)-1:])
	if err != nil {
		return err
	}
	mapped := w.reach()
	mapped.from -= mapped.from % os.Getpagesize()
	memory, err := f.storage.mapForWriting(mapped)
	if err != nil {
		// Plain writes either work, or give the true cause.
		return f.writeSpans(w, w.spans)
	}
	w.copyTo(memory, mapped.from)
	err = unix.Munmap(memory)
	return explain("write", f.Path, err)
}

// writeWithGaps reads the gaps and writes them back, since NFS would take a round trip for each span.
// No write can come between, because every one on NFS takes a lock, and the caller's covers the gaps.
func (f *File) writeWithGaps(w *window) error {
	whole := w.reach()
	merged := datatype.NewSpare(whole.length())
	defer merged.Release()
	n, err := f.readAt(merged.Bytes, whole.from)
	if err != nil {
		return err
	}
	clear(merged.Bytes[n:])
	w.copyTo(merged.Bytes, whole.from)
	_, err = f.writeAt(merged.Bytes, whole.from)
	return err
}
