package local

import "rankyoke/core/datatype"

// gather is one message from each rank to the root, because only those two know its size.
func (x *exchange) gather(send datatype.Buffer, recv *datatype.Blocks, root int) {
	if x.comm.rank == root {
		for rank := range x.comm.size {
			if rank != root || !send.InPlace() {
				x.post(recv.Block(rank), rank)
			}
		}
	}
	if !send.InPlace() {
		x.dispatch(send, root)
	}
}

// scatter is one message from the root to each rank. Large ones are all copied at once, by their receivers.
func (x *exchange) scatter(send *datatype.Blocks, recv datatype.Buffer, root int) {
	if !recv.InPlace() {
		x.post(recv, root)
	}
	if x.comm.rank == root {
		for rank := range x.comm.size {
			if rank != root || !recv.InPlace() {
				x.dispatch(send.Block(rank), rank)
			}
		}
	}
}
