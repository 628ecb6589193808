package mpiio

import (
	"cmp"
	"math"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// largePiece is the average size from which the ranks do as well to write their own pieces.
const largePiece = 64 << 10

// writeCollectively gathers small pieces into large writes, as in two-phase I/O. In each round the ranks take
// consecutive windows of the file, from the lowest offset still to be written. Each collects the pieces that fall
// in its window, and writes them at once.
func (f *File) writeCollectively(position int, buf datatype.Buffer) (int, error) {
	size := buf.Size()
	pays, err := f.exchangePays(size)
	if err != nil {
		return 0, err
	}
	if !pays {
		return f.transfer(Write, position, buf)
	}
	// A rank whose write has failed goes on with the rounds, because the others need its pieces.
	var failed error
	for sent := 0; ; {
		lowest := []int{math.MaxInt}
		if sent < size {
			lowest[0] = f.View.locate(position + sent)
		}
		err := engine.Combine(f.Comm, engine.Allreduce, abi.OpMin, lowest)
		if err != nil || lowest[0] == math.MaxInt {
			return size, cmp.Or(err, failed)
		}
		out := f.planRound(windowOf(lowest[0]), position+sent, size-sent)
		pieces, data, err := out.exchange(f.Comm, buf, sent)
		if err != nil {
			return 0, err
		}
		if failed == nil && len(pieces) > 0 {
			failed = f.lockedIfNeeded(Write, reachOf(pieces), func() error { return f.writeWindow(pieces, data.Bytes) })
		}
		data.Release()
		sent += bytesIn(out...)
	}
}

// exchangePays is collective. It tells whether the pieces are small, and every rank is able to exchange them.
func (f *File) exchangePays(size int) (bool, error) {
	unable := f.atomic || size > 0 && !f.View.rising
	totals := []int{size, f.View.pieces(size), int(abi.Flag(unable))}
	err := engine.Combine(f.Comm, engine.Allreduce, abi.OpSum, totals)
	bytes, pieces, unableRanks := totals[0], totals[1], totals[2]
	return unableRanks == 0 && pieces > 1 && bytes/pieces < largePiece, err
}

// round lists, for each rank, the pieces that go to it or come from it.
type round [][]datatype.Strip

func bytesIn(lists ...[]datatype.Strip) (bytes int) {
	for _, pieces := range lists {
		for _, s := range pieces {
			bytes += s.Bytes()
		}
	}
	return bytes
}

// planRound deals this rank's next bytes to the windows that follow start.
func (f *File) planRound(start, position, left int) round {
	r := make(round, f.Comm.Size())
	for rank := range r {
		n := f.View.below(start+(rank+1)*windowBytes, position, left)
		r[rank] = f.View.strips(position, n)
		position += n
		left -= n
	}
	return r
}

// exchange sends the bytes of buf that follow those already sent.
// It returns the pieces of this rank's window, and their bytes in the same order.
func (r round) exchange(c engine.Comm, buf datatype.Buffer, sent int) ([]datatype.Strip, *datatype.Spare, error) {
	in, err := engine.Trade(c, r)
	if err != nil {
		return nil, nil, err
	}
	flat, inOnePiece := buf.Flat()
	source := flat.Addr + abi.Addr(sent)
	if !inOnePiece {
		packed := datatype.NewSpare(bytesIn(r...))
		defer packed.Release()
		buf.Pack(packed.Bytes, sent)
		source = abi.AddrOf(packed.Bytes)
	}
	data := datatype.NewSpare(bytesIn(in...))
	call := engine.Collective{Kind: engine.Alltoall, Send: r.blocksAt(source)}
	call.Recv = round(in).blocksAt(abi.AddrOf(data.Bytes))
	err = c.Run(&call)
	return slices.Concat(in...), data, err
}

// blocksAt describes each rank's bytes, one after another.
func (r round) blocksAt(at abi.Addr) (blocks datatype.Blocks) {
	for _, pieces := range r {
		size := bytesIn(pieces)
		blocks.List = append(blocks.List, datatype.Buffer{Addr: at, Count: size, Type: datatype.Byte})
		at += abi.Addr(size)
	}
	return blocks
}
