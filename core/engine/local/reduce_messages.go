package local

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// reduce as messages serves nonblocking calls, and elements of any size. The data is cut into slices, each with an owner.
// In the first step the owners collect every rank's input. In the second they send out the results.
// Once the data is large every rank is an owner, and needs temporary memory of the size of the data.
func (x *exchange) reduce(call *engine.Collective) {
	c, kind, root, combine := x.comm, call.Kind, call.Root, call.Op.Combine
	send, recv := call.Send, call.Recv.Buffer
	owners := sliceOwners(send.Size(), c.size)
	slice := func(buf datatype.Buffer, owner int) datatype.Buffer {
		from := send.Count * owner / owners
		return buf.Part(from, send.Count*(owner+1)/owners-from)
	}
	input := func(owner int) datatype.Buffer { return slice(send.Buffer, owner) }
	if kind == engine.ReduceScatter {
		owners, input = c.size, send.Block
	}

	var pieces datatype.Blocks
	if c.rank < owners {
		own := input(c.rank)
		pieces.Buffer = x.keep(datatype.NewSpare(own.Size()*c.size)).As(own.Count, own.Type)
		for rank := range c.size {
			x.post(pieces.Block(rank), rank)
		}
	}
	for owner := range owners {
		x.dispatch(input(owner), owner)
	}

	x.next = func() {
		if c.rank < owners {
			accumulate(&pieces, c.size, combine)
		}
		if kind == engine.ReduceScatter {
			pieces.Block(c.size - 1).CopyTo(recv)
			return
		}
		for owner := 0; owner < owners && lastCombined(kind, root, c.rank, c.size) >= 0; owner++ {
			x.post(slice(recv, owner), owner)
		}
		for rank := 0; rank < c.size && c.rank < owners; rank++ {
			if last := lastCombined(kind, root, rank, c.size); last >= 0 {
				x.dispatch(pieces.Block(last), rank)
			}
		}
	}
}

// accumulate makes each piece the combination of those up to it.
func accumulate(pieces *datatype.Blocks, ranks int, combine func(dst, a, b []byte)) {
	size := pieces.Size()
	for rank := 1; rank < ranks && size > 0; rank++ {
		piece := pieces.Run(rank*size, size)
		combine(piece, pieces.Run((rank-1)*size, size), piece)
	}
}
