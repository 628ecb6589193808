package local

import "rankyoke/core/data/datatype"

// synchronize is one round: every rank writes one cache line and reads all the others.
// On a node that beats a tree, whose levels each cost a miss that nothing overlaps.
func (c *comm) synchronize() {
	c.pass()
	c.awaitAll()
}

// barrier as messages takes log2(ranks) steps, and doubles the distance in each.
func (x *exchange) barrier(distance int) {
	if c := x.comm; distance < c.size {
		nothing := datatype.Buffer{Type: datatype.Byte}
		x.post(nothing, (c.rank+c.size-distance)%c.size)
		x.dispatch(nothing, (c.rank+distance)%c.size)
		x.next = func() { x.barrier(2 * distance) }
	}
}
