package local

import "iter"

// chunks cuts size bytes into offsets and lengths. Nothing at all is one empty chunk,
// so that ranks that disagree about the size still meet and find out.
func chunks(size, limit int) iter.Seq2[int, int] {
	return func(yield func(offset, n int) bool) {
		for offset := 0; yield(offset, min(limit, size-offset)); {
			if offset += limit; offset >= size {
				return
			}
		}
	}
}

// within is how many of the limit bytes from offset lie inside size.
func within(size, offset, limit int) int { return max(0, min(limit, size-offset)) }

// fromSelf visits every rank, starting with this one, so that the ranks do not all read the same peer at once.
func (c *comm) fromSelf() iter.Seq[int] {
	return func(yield func(rank int) bool) {
		for rank := c.rank; yield(rank); {
			if rank++; rank == c.size {
				rank = 0
			}
			if rank == c.rank {
				return
			}
		}
	}
}
