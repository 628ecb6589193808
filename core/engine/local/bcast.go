package local

import "rankyoke/core/datatype"

// Bcast is a pipeline: the root copies chunks to its stage and all the others copy them out at once.
// Each rank copies the data once, and the root waits for nobody until it is a few rounds ahead.
func (c *comm) Bcast(buf datatype.Buffer, root int) error {
	if c.size == 1 {
		return nil
	}
	c.enter(bcastCall, buf.Size(), root, 0)
	for offset, n := range chunks(buf.Size(), bcastChunk) {
		if c.rank == root {
			buf.Pack(c.begin(n), offset)
			c.publish()
		} else {
			c.pass()
			c.await(root, root+1)
			buf.Unpack(c.area(root, c.round, n), offset)
		}
	}
	return nil
}
