package local

// Barrier is one round: every rank writes one cache line and reads all the others.
// On a node that beats a tree, whose levels each cost a miss that nothing overlaps.
func (c *comm) Barrier() error {
	c.synchronize(barrierCall)
	return nil
}

func (c *comm) synchronize(kind callKind) {
	c.enter(kind, 0, noRoot, 0)
	c.pass()
	c.awaitAll()
}
