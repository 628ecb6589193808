package counts

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/core/base/fault"
	"rankyoke/core/engine/deadlock"
)

// member is one rank of a communicator. Its view is nil if it has not reported the communicator.
type member struct {
	world int
	view  *Comm
}

// comm is a communicator, put together from its members' views.
type comm struct {
	deadlock.Comm
	// sides holds the members by rank. An intracommunicator has side 0 alone.
	sides     [2][]member
	likeWorld bool
	// unreported counts the members that have no view.
	unreported int
	// inconsistent says that the views contradict each other, so nothing is to be concluded from them.
	inconsistent bool
}

// seat is a rank's place in a communicator.
type seat struct {
	*comm
	view *Comm
}

// peers is the group that the seat's messages go to and come from.
func (s seat) peers() []member {
	if s.view.RemoteSize > 0 {
		return s.sides[1-s.view.Side]
	}
	return s.sides[0]
}

// peer reports false for a wildcard, and for a rank that has not reported the communicator.
func (s seat) peer(rank int) (member, bool) {
	peers := s.peers()
	if rank < 0 || rank >= len(peers) || peers[rank].view == nil {
		return member{}, false
	}
	return peers[rank], true
}

func (s seat) worldRankOf(rank int) int {
	if peer, known := s.peer(rank); known {
		return peer.world
	}
	if s.likeWorld && rank >= 0 && rank < len(s.peers()) {
		return rank
	}
	return deadlock.UnknownPeer
}

// isWhole tells whether every member has reported it, and alike.
func (c *comm) isWhole() bool { return c.unreported == 0 && !c.inconsistent }

func newComm(view *Comm) *comm {
	c := &comm{Comm: deadlock.Comm{ID: view.ID}, likeWorld: view.LikeWorld, unreported: view.Size + view.RemoteSize}
	c.sides[view.Side] = make([]member, view.Size)
	c.sides[1-view.Side] = make([]member, view.RemoteSize)
	return c
}

func (c *comm) add(world int, view *Comm) {
	own := c.sides[view.Side]
	if len(own) != view.Size || len(c.sides[1-view.Side]) != view.RemoteSize || own[view.Rank].view != nil {
		c.inconsistent = true
		return
	}
	own[view.Rank] = member{world: world, view: view}
	c.unreported--
}

func (c *comm) members() []member { return slices.Concat(c.sides[0], c.sides[1]) }

// name is the program's, or else says who belongs.
func (c *comm) name() string {
	var ranks []int
	var noun string
	for _, m := range c.members() {
		switch {
		case m.view == nil:
			continue
		case strings.HasPrefix(m.view.Name, "MPI_COMM_"):
			return m.view.Name
		case m.view.Name != "" && m.view.Noun == "communicator":
			return fmt.Sprintf("%q", m.view.Name)
		case m.view.Name != "":
			return fmt.Sprintf("%s %q", m.view.Noun, m.view.Name)
		}
		ranks = append(ranks, m.world)
		noun = m.view.Noun
	}
	slices.Sort(ranks)
	who := deadlock.Ranks(ranks)
	if c.unreported > 0 {
		who = fault.Count(len(ranks)+c.unreported, "rank")
	}
	return fmt.Sprintf("%s %04x (%s)", noun, uint16(c.ID>>48), who)
}

// named is for a report. Most communicators appear in none, so the name is found only now.
func (c *comm) named() deadlock.Comm {
	if c.Name == "" {
		c.Name = c.name()
	}
	return c.Comm
}

// isPossible guards against a record that the program has overwritten.
func (view *Comm) isPossible(worldSize int) bool {
	sized := view.Rank >= 0 && view.Rank < view.Size && view.Size <= worldSize
	return sized && view.RemoteSize >= 0 && view.RemoteSize <= worldSize && (view.Side == 0 || view.Side == 1)
}

type seatKey struct {
	comm  uint64
	world int
}

// seatsOf puts every communicator of a job together.
func seatsOf(job []*Rank) map[seatKey]seat {
	comms := map[uint64]*comm{}
	seats := make(map[seatKey]seat, len(job))
	for world, r := range job {
		if r == nil {
			continue
		}
		for i := range r.Comms {
			view := &r.Comms[i]
			if !view.isPossible(len(job)) {
				continue
			}
			if comms[view.ID] == nil {
				comms[view.ID] = newComm(view)
			}
			comms[view.ID].add(world, view)
			seats[seatKey{comm: view.ID, world: world}] = seat{comm: comms[view.ID], view: view}
		}
	}
	return seats
}
