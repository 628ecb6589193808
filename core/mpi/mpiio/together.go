package mpiio

import (
	"cmp"
	"math"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// largePiece is the average size from which the ranks do as well to write their own pieces.
const largePiece = 64 << 10

// writeTogether gathers small pieces into large writes. In each round the ranks take consecutive windows of the file,
// from the lowest offset still to be written. Each collects the pieces that fall in its window, and writes them at once.
func (f *File) writeTogether(position int, buf datatype.Buffer) (int, error) {
	size := buf.Size()
	totals := []int{size, f.View.pieces(size), int(abi.Flag(size > 0 && !f.View.rising || f.Atomic))}
	if err := engine.Combine(f.Comm, engine.Allreduce, abi.OpSum, totals); err != nil {
		return 0, err
	}
	if bytes, pieces, obstacles := totals[0], totals[1], totals[2]; obstacles > 0 || pieces < 2 || bytes/pieces >= largePiece {
		return f.transfer(Write, position, buf)
	}
	var failed error
	for sent := 0; ; {
		lowest := []int{math.MaxInt}
		if sent < size {
			lowest[0] = f.View.Locate(position + sent)
		}
		if err := engine.Combine(f.Comm, engine.Allreduce, abi.OpMin, lowest); err != nil || lowest[0] == math.MaxInt {
			return size, cmp.Or(err, failed)
		}
		r := f.planRound(lowest[0]/window*window, position+sent, size-sent)
		pieces, data, err := r.trade(f.Comm, buf, sent)
		if err != nil {
			return 0, err
		}
		if failed == nil {
			failed = f.writeWindow(pieces, data.Bytes)
		}
		data.Release()
		sent += r.total
	}
}

// round is what this rank sends to each rank's window.
type round struct {
	strips [][]datatype.Strip
	bytes  []int
	total  int
}

func (f *File) planRound(start, position, left int) *round {
	r := &round{strips: make([][]datatype.Strip, f.Comm.Size()), bytes: make([]int, f.Comm.Size())}
	for rank := range r.strips {
		n := f.View.below(start+(rank+1)*window, position+r.total, left-r.total)
		f.View.walk(position+r.total, n, func(s datatype.Strip) { r.strips[rank] = append(r.strips[rank], s) })
		r.bytes[rank], r.total = n, r.total+n
	}
	return r
}

// trade returns the pieces of this rank's window, and their bytes in the same order.
func (r *round) trade(c engine.Comm, buf datatype.Buffer, sent int) (pieces []datatype.Strip, data *datatype.Spare, _ error) {
	in, err := engine.Trade(c, r.strips)
	if err != nil {
		return nil, nil, err
	}
	sizes, total := make([]int, c.Size()), 0
	for rank, strips := range in {
		for _, s := range strips {
			sizes[rank] += s.Bytes()
		}
		pieces, total = append(pieces, strips...), total+sizes[rank]
	}
	out, inOnePiece := buf.Flat()
	if out.Addr += abi.Addr(sent); !inOnePiece {
		packed := datatype.NewSpare(r.total)
		defer packed.Release()
		buf.Pack(packed.Bytes, sent)
		out = packed.Buffer()
	}
	data = datatype.NewSpare(total)
	return pieces, data, c.Run(&engine.Collective{Kind: engine.Alltoall, Send: inARow(out.Addr, r.bytes), Recv: inARow(data.Buffer().Addr, sizes)})
}

func inARow(at abi.Addr, sizes []int) (blocks datatype.Blocks) {
	for _, size := range sizes {
		blocks.List = append(blocks.List, datatype.Buffer{Addr: at, Count: size, Type: datatype.Byte})
		at += abi.Addr(size)
	}
	return blocks
}

// writeWindow fills many small gaps from the file, which is safe because no other rank writes this window.
func (f *File) writeWindow(pieces []datatype.Strip, data []byte) error {
	if len(pieces) == 0 {
		return nil
	}
	start, image := pieces[0].At/window*window, datatype.NewSpare(window)
	defer image.Release()
	spans := covered(pieces, start)
	if whole := (span{spans[0].from, spans[len(spans)-1].to}); len(spans) > 1 && f.readable && (whole.to-whole.from)/len(spans) < smallGap {
		n, err := f.readAt(image.Bytes[whole.from:whole.to], start+whole.from)
		if err != nil {
			return err
		}
		clear(image.Bytes[whole.from+n : whole.to])
		spans = []span{whole}
	}
	for _, s := range pieces {
		s.Scatter(abi.AddrOf(image.Bytes)-abi.Addr(start), data)
		data = data[s.Bytes():]
	}
	for _, s := range spans {
		if _, err := f.writeAt(image.Bytes[s.from:s.to], start+s.from); err != nil {
			return err
		}
	}
	return nil
}
