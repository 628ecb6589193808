package local

import "rankyoke/core/data/datatype"

// bcast is a pipeline: the root copies chunks to its stage and all the others copy them out at once.
// Each rank copies the data once, and the root waits for nobody until it is a few rounds ahead.
func (c *comm) bcast(buf datatype.Buffer, root int) {
	if c.size == 1 {
		return
	}
	for offset, n := range chunks(buf.Size(), bcastChunk) {
		if c.rank == root {
			buf.Pack(c.begin(n), offset)
			c.publish()
		} else {
			c.pass()
			c.await(root, root+1)
			c.readAhead(root, root+1, n)
			buf.Unpack(c.area(root, c.round, n), offset)
		}
	}
}

// bcast as messages is one to each rank. Large ones are all copied at once, by their receivers.
func (x *exchange) bcast(buf datatype.Buffer, root int) {
	if x.comm.rank != root {
		x.post(buf, root)
		return
	}
	for rank := range x.comm.size {
		if rank != root {
			x.dispatch(buf, rank)
		}
	}
}
