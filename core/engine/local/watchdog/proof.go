package watchdog

// A deadlock is proved, and never timed. A rank that sleeps gives its wait a number, and each time that it wakes,
// looks and finds nothing, it counts that look in its mailbox. One rank notes all the mailboxes. If each is later
// seen in the same wait with two more looks, then all were silent at once, and each has since seen all that was ever
// sent. A rank that computes, polls or is stopped counts no looks. One that has ended needs none.

// looks is a rank's word in the proof: the number of its wait above its count of looks. Zero proves nothing.
type looks uint64

// departed stands for a rank that has finalized and ended, as a program that uses sessions may do alone.
const departed = ^looks(0)

func (l looks) wait() uint32  { return uint32(l >> 32) }
func (l looks) count() uint32 { return uint32(l) }

func (l looks) oneMore(wait uint32) looks { return looks(wait)<<32 | looks(l.count()+1) }

// proof is one rank's notes.
type proof struct{ noted []looks }

// observe takes every rank's word as it is now, and tells whether the deadlock is proved.
func (p *proof) observe(now []looks) bool {
	if !p.sameWaits(now) {
		p.noted = now
		return false
	}
	for rank, before := range p.noted {
		// The first of the two looks may have begun before the note was taken.
		if before != departed && now[rank].count()-before.count() < 2 {
			return false
		}
	}
	return true
}

func (p *proof) sameWaits(now []looks) bool {
	for rank, before := range p.noted {
		if before == 0 || now[rank].wait() != before.wait() {
			return false
		}
	}
	return p.noted != nil
}
