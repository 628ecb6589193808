package local

import (
	"rankyoke/core/datatype"
	"rankyoke/core/reduce"
)

func (c *comm) Allreduce(send, recv datatype.Buffer, op reduce.Op) error {
	c.enter(allreduceCall, send.Size(), noRoot, op.Handle)
	c.reduce(input(send, recv), recv, op, true)
	return nil
}

func (c *comm) Reduce(send, recv datatype.Buffer, op reduce.Op, root int) error {
	c.enter(reduceCall, send.Size(), root, op.Handle)
	c.reduce(input(send, recv), recv, op, c.rank == root)
	return nil
}

func (c *comm) reduce(send, recv datatype.Buffer, op reduce.Op, wanted bool) {
	switch {
	case reduceInSlices(send.Size(), c.size):
		c.reduceSliced(send, recv, op, wanted)
	case wanted:
		c.reduceDirect(send, recv, op, c.size)
	default:
		c.reduceDirect(send, recv, op, 0)
	}
}

func (c *comm) Scan(send, recv datatype.Buffer, op reduce.Op, exclusive bool) error {
	kind, ranks := scanCall, c.rank+1
	if exclusive {
		kind, ranks = exscanCall, c.rank
	}
	c.enter(kind, send.Size(), noRoot, op.Handle)
	c.reduceDirect(input(send, recv), recv, op, ranks)
	return nil
}

func input(send, recv datatype.Buffer) datatype.Buffer {
	if send.InPlace() {
		return recv
	}
	return send
}
