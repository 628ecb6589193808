package mpiio

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

const (
	// windowBytes is how much of the file a rank holds in memory at a time.
	windowBytes = 4 << 20
	// smallPiece is the size below which moving unwanted bytes costs less than a system call for each piece.
	smallPiece = 16 << 10
	// fewPieces are written one by one however small they are.
	fewPieces = 16
)

// transfer is one rank's access by itself. A read is short only at the end of the file.
func (f *File) transfer(way Way, position int, buf datatype.Buffer) (moved int, err error) {
	if buf.Size() == 0 {
		return 0, nil
	}
	err = f.lockedIfNeeded(way, f.View.reach(position, buf.Size()), func() (err error) {
		if way.has(Write) {
			moved, err = f.writeBuffer(position, buf)
		} else {
			moved, err = f.readBuffer(position, buf)
		}
		return err
	})
	return moved, err
}

func (f *File) writeBuffer(position int, buf datatype.Buffer) (moved int, err error) {
	size := buf.Size()
	if flat, ok := buf.Flat(); ok {
		return f.writeView(position, flat.Run(0, size))
	}
	stage := datatype.NewSpare(min(size, windowBytes))
	defer stage.Release()
	for moved < size {
		part := stage.Bytes[:min(size-moved, windowBytes)]
		buf.Pack(part, moved)
		n, err := f.writeView(position+moved, part)
		moved += n
		if err != nil {
			return moved, err
		}
	}
	return moved, nil
}

func (f *File) readBuffer(position int, buf datatype.Buffer) (moved int, err error) {
	size := buf.Size()
	if flat, ok := buf.Flat(); ok {
		return f.readView(position, flat.Run(0, size))
	}
	stage := datatype.NewSpare(min(size, windowBytes))
	defer stage.Release()
	for moved < size {
		part := stage.Bytes[:min(size-moved, buf.PieceLength(moved, windowBytes))]
		n, err := f.readView(position+moved, part)
		buf.Unpack(part[:n], moved)
		moved += n
		if n < len(part) {
			return moved, err
		}
	}
	return moved, nil
}

// eachPiece makes one call for each piece, until one comes up short.
func (f *File) eachPiece(position int, data []byte, move func([]byte, int) (int, error)) (moved int, err error) {
	short := false
	f.View.walk(position, len(data), func(s datatype.Strip) {
		for i := 0; i < s.Count && !short; i++ {
			var n int
			n, err = move(data[moved:moved+s.Size], s.At+i*s.Stride)
			moved += n
			short = n < s.Size
		}
	})
	return moved, err
}

// writeView writes many small pieces a window at a time.
func (f *File) writeView(position int, data []byte) (moved int, err error) {
	v := &f.View
	if !v.hasSmallPieces(smallPiece) || v.pieces(len(data)) <= fewPieces {
		return f.eachPiece(position, data, f.writeAt)
	}
	for moved < len(data) {
		at := position + moved
		n := v.below(windowOf(v.locate(at))+windowBytes, at, len(data)-moved)
		err := f.writeWindow(v.strips(at, n), data[moved:moved+n])
		if err != nil {
			return moved, err
		}
		moved += n
	}
	return moved, nil
}

// readView reads pieces that are close together in one call, gaps and all.
func (f *File) readView(position int, data []byte) (moved int, err error) {
	v := &f.View
	if !v.hasSmallPieces(windowBytes / fewPieces) {
		return f.eachPiece(position, data, f.readAt)
	}
	image := datatype.NewSpare(windowBytes)
	defer image.Release()
	for moved < len(data) {
		at := position + moved
		n := v.below(v.locate(at)+windowBytes, at, len(data)-moved)
		wanted := v.reach(at, n)
		got, err := f.readAt(image.Bytes[:wanted.length()], wanted.from)
		v.walk(at, v.below(wanted.from+got, at, n), func(s datatype.Strip) {
			s.Gather(data[moved:], abi.AddrOf(image.Bytes)-abi.Addr(wanted.from))
			moved += s.Bytes()
		})
		if got < wanted.length() {
			return moved, err
		}
	}
	return moved, nil
}

func (f *File) readAt(data []byte, offset int) (int, error) {
	n, err := f.storage.readAt(data, offset)
	return n, explain("read", f.Path, err)
}

func (f *File) writeAt(data []byte, offset int) (int, error) {
	n, err := f.storage.writeAt(data, offset)
	return n, explain("write", f.Path, err)
}
