package collective

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// A reduction as messages serves elements of any size. The data is cut into slices of whole elements, each with an
// owner. In the first step the owners collect every rank's input. In the second they send out the results.
// Once the data is large every rank is an owner, and needs temporary memory of the size of the data.
type messageReduction struct {
	*exchange
	// call is a copy whose arrays are not used after the first step.
	call   engine.Collective
	owners int
	// pieces holds, on an owner, each rank's input for its slice.
	pieces datatype.Blocks
}

// bytesPerOwner is how much an owner collects before another is worth its messages.
const bytesPerOwner = 64 * kib

func (x *exchange) reduce(call *engine.Collective) {
	r := &messageReduction{exchange: x, call: *call, owners: x.size}
	if call.Kind != engine.ReduceScatter {
		r.owners = min(x.size, 1+call.Send.Size()*x.size/bytesPerOwner)
	}
	r.collectInputs()
	x.next = r.sendResults
}

// slice is the part of a buffer that an owner combines.
func (r *messageReduction) slice(buf datatype.Buffer, owner int) datatype.Buffer {
	from := r.call.Send.Count * owner / r.owners
	to := r.call.Send.Count * (owner + 1) / r.owners
	return buf.Part(from, to-from)
}

func (r *messageReduction) inputFor(owner int) datatype.Buffer {
	if r.call.Kind == engine.ReduceScatter {
		return r.call.Send.Block(owner)
	}
	return r.slice(r.call.Send.Buffer, owner)
}

func (r *messageReduction) collectInputs() {
	if r.rank < r.owners {
		own := r.inputFor(r.rank)
		memory := datatype.NewSpare(own.Size() * r.size)
		r.spares = append(r.spares, memory)
		r.pieces.Buffer = memory.As(own.Count, own.Type)
		for rank := range r.size {
			r.receive(r.pieces.Block(rank), rank)
		}
	}
	for owner := range r.owners {
		r.send(r.inputFor(owner), owner)
	}
}

func (r *messageReduction) sendResults() {
	isOwner := r.rank < r.owners
	if isOwner {
		r.accumulate()
	}
	recv := r.call.Recv.Buffer
	if r.call.Kind == engine.ReduceScatter {
		r.pieces.Block(r.size - 1).CopyTo(recv)
		return
	}
	if combinedRanks(&r.call, r.rank, r.size) > 0 {
		for owner := range r.owners {
			r.receive(r.slice(recv, owner), owner)
		}
	}
	for rank := 0; rank < r.size && isOwner; rank++ {
		if combined := combinedRanks(&r.call, rank, r.size); combined > 0 {
			r.send(r.pieces.Block(combined-1), rank)
		}
	}
}

// accumulate makes each piece the combination of those up to it.
func (r *messageReduction) accumulate() {
	size := r.pieces.Size()
	for rank := 1; rank < r.size && size > 0; rank++ {
		piece := r.pieces.Run(rank*size, size)
		r.call.Op.Combine(piece, r.pieces.Run((rank-1)*size, size), piece)
	}
}
