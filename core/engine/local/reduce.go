package local

import "rankyoke/core/engine"

// reduce picks the algorithm for every kind of blocking reduction.
func (c *comm) reduce(call *engine.Collective) error {
	if call.Op.Across != nil && call.Kind <= engine.Allreduce && call.Send.Device == nil && call.Recv.Device == nil {
		c.reduceOne(call)
		return nil
	}
	send, recv, op := call.Send.Buffer, call.Recv.Buffer, call.Op
	size, root := call.Send.Largest(), call.Root
	ranks := lastCombined(call.Kind, root, c.rank, c.size) + 1
	switch chosen := choose(call.Kind, size, c.size); {
	case reduceByMessages(op.Own, size, c.size):
		c.synchronize()
		return c.byMessages(call)
	case call.Kind == engine.ReduceScatter:
		c.reduceScatter(&call.Send, recv, op)
	case chosen == inHalves && c.reduceHalves(send, recv, op, root):
	case chosen == inPair || chosen == inHalves:
		c.reducePair(send, recv, op, root)
	case chosen == atRoot:
		c.allreduceRooted(send, recv, op)
	case chosen == inSlices && !op.Own:
		c.reduceSliced(send, recv, op, ranks > 0)
	default:
		c.reduceDirect(send, recv, op, ranks, call.Kind == engine.Reduce)
	}
	return nil
}

// lastCombined is the last rank whose input goes into a rank's result, or -1 if it gets none.
func lastCombined(kind engine.Kind, root, rank, size int) int {
	switch {
	case kind == engine.Scan:
		return rank
	case kind == engine.Exscan:
		return rank - 1
	case kind == engine.Reduce && rank != root:
		return -1
	}
	return size - 1
}
