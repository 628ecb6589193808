package counts

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const world = 1

// model is a job in which the test knows every message, as no rank does.
type model struct {
	ranks []*Rank
	// unreceived holds each rank's messages in the order in which they were sent.
	unreceived [][]message
}

type message struct{ source, tag int }

func newModel(size int) *model {
	m := &model{unreceived: make([][]message, size)}
	for rank := range size {
		view := Comm{ID: world, Noun: "communicator", Name: "MPI_COMM_WORLD", Rank: rank, Size: size, LikeWorld: true}
		node := string(rune('a' + rank/2))
		m.ranks = append(m.ranks, &Rank{Rank: rank, Size: size, Node: node, Comms: []Comm{view}})
	}
	return m
}

func (m *model) count(rank, peer, tag int, received bool) uint64 {
	r := m.ranks[rank]
	key := Tally{Comm: world, Peer: peer, Bucket: tag % TagBuckets, Received: received}
	i := slices.IndexFunc(r.Tallies, func(t Tally) bool {
		return t.Peer == peer && t.Bucket == key.Bucket && t.Received == received
	})
	if i < 0 {
		i = len(r.Tallies)
		r.Tallies = append(r.Tallies, key)
	}
	r.Tallies[i].Count++
	r.Tallies[i].TagSum += uint64(tag)
	r.Tallies[i].TagSquareSum += uint64(tag * tag)
	return r.Tallies[i].Count
}

func (m *model) send(kind Kind, source, dest, tag, bytes int) Operation {
	m.unreceived[dest] = append(m.unreceived[dest], message{source: source, tag: tag})
	ordinal := m.count(source, dest, tag, false)
	return Operation{Kind: kind, Comm: world, Peer: dest, Tag: tag, Bytes: bytes, Ordinal: ordinal}
}

func (msg message) matches(receive Operation) bool {
	return (receive.Peer == Any || receive.Peer == msg.source) && (receive.Tag == Any || receive.Tag == msg.tag)
}

// receive completes one, if there is a message for it.
func (m *model) receive(rank int, receive Operation) {
	i := slices.IndexFunc(m.unreceived[rank], func(msg message) bool { return msg.matches(receive) })
	if i >= 0 {
		m.count(rank, m.unreceived[rank][i].source, m.unreceived[rank][i].tag, true)
		m.unreceived[rank] = slices.Delete(m.unreceived[rank], i, i+1)
	}
}

func (m *model) post(rank, source, tag int) Operation {
	r := m.ranks[rank]
	receive := Operation{Kind: Receive, Comm: world, Peer: source, Tag: tag, Ordinal: uint64(len(r.Posted) + 1)}
	r.Posted = append(r.Posted, receive)
	return receive
}

func (m *model) await(rank int, operations ...Operation) *Wait {
	m.ranks[rank].Waits = []Wait{{Call: Call{Name: "ryk_wait"}, Operations: operations}}
	return &m.ranks[rank].Waits[0]
}

func (m *model) enter(rank int, call CollectiveCall) Operation {
	view := &m.ranks[rank].Comms[0]
	view.Collectives++
	view.Recent = append(view.Recent, call)
	return Operation{Kind: Collective, Comm: world, Ordinal: view.Collectives}
}

// Each rank ends in one receive or one synchronous send, so the job can go on exactly if some receive has a message.
// With few tags the counts must be right in both directions. With many, they may fail to prove, and nothing worse.
func TestTheCountsAgreeWithTheMessagesThemselves(t *testing.T) {
	proofs := map[bool]int{}
	for seed := range uint64(20000) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := newModel(2 + random.IntN(3))
		sharesBuckets := seed%2 == 0
		rank := func() int { return random.IntN(len(m.ranks)) }
		tag := func() int {
			if sharesBuckets {
				return random.IntN(3) * TagBuckets * 1000
			}
			return random.IntN(3)
		}
		orAny := func(value int) int { return []int{value, value, value, Any}[random.IntN(4)] }
		for range random.IntN(30) {
			m.send(Send, rank(), rank(), tag(), 0)
			for range 3 {
				m.receive(rank(), Operation{Peer: orAny(rank()), Tag: orAny(tag())})
			}
		}
		for r := range m.ranks {
			if random.IntN(3) == 0 {
				m.await(r, m.send(SynchronousSend, r, rank(), tag(), 0))
			} else {
				m.await(r, m.post(r, orAny(rank()), orAny(tag())))
			}
		}

		canGoOn := false
		for r, state := range m.ranks {
			for _, receive := range state.Posted {
				isForIt := func(msg message) bool { return msg.matches(receive) }
				canGoOn = canGoOn || slices.ContainsFunc(m.unreceived[r], isForIt)
			}
		}
		proved := Judge(m.ranks).Deadlocked
		require.False(t, proved && canGoOn, "seed %d", seed)
		require.True(t, proved || canGoOn || sharesBuckets, "seed %d", seed)
		if proved {
			proofs[sharesBuckets]++
		}
	}
	assert.Greater(t, proofs[true], 500)
	assert.Greater(t, proofs[false], 500)
}

// In each case rank 0 is as described, ranks 1 and 2 wait for it in vain, and rank 1 shares its node.
func TestWhatIsProvedAndWhatIsOnlySuspected(t *testing.T) {
	const small, large = 1 << 10, 1 << 20
	type expectation struct {
		prepare  func(m *model)
		proved   bool
		unproved string
	}
	vainly := func(m *model) *Wait { return m.await(0, m.post(0, 1, 5)) }
	cases := map[string]expectation{
		"a receive":          {proved: true, prepare: func(m *model) { vainly(m) }},
		"no call":            {prepare: func(*model) {}},
		"finalized":          {proved: true, prepare: func(m *model) { m.ranks[0].Finalized = true }},
		"an opaque wait":     {prepare: func(m *model) { m.await(0, Operation{}) }},
		"a large send":       {proved: true, prepare: func(m *model) { m.await(0, m.send(Send, 0, 2, 5, large)) }},
		"a small, near send": {proved: true, prepare: func(m *model) { m.await(0, m.send(Send, 0, 1, 5, small)) }},
		"a small, far send": {unproved: "buffered", prepare: func(m *model) {
			m.await(0, m.send(Send, 0, 2, 5, small))
		}},
		"polling": {unproved: "polls", prepare: func(m *model) { vainly(m).Polls = true }},
		"a debugger": {unproved: "debugger", prepare: func(m *model) {
			vainly(m)
			m.ranks[0].Activity = Debugged
		}},
		"another thread": {unproved: "another thread", prepare: func(m *model) {
			vainly(m)
			m.ranks[0].FreeThreads = 1
		}},
		"a message that nobody counted": {unproved: "not watched", prepare: func(m *model) {
			m.count(0, 1, 9, true)
			vainly(m)
		}},
		"a send whose answer is on the link": {prepare: func(m *model) {
			m.await(0, m.send(SynchronousSend, 0, 2, 5, small))
			m.receive(2, Operation{Peer: 0, Tag: 5})
		}},
		"an earlier send of two": {prepare: func(m *model) {
			m.await(0, m.send(SynchronousSend, 0, 2, 5, small))
			m.send(Send, 0, 2, 5, small)
			m.post(2, 0, 5)
		}},
		"a buffered send beside a slow receive": {unproved: "buffered", prepare: func(m *model) {
			m.send(Send, 2, 0, 5, large)
			m.await(0, m.send(Send, 0, 1, 5, small), m.post(0, 2, 5))
		}},
		"all of two": {proved: true, prepare: func(m *model) {
			m.send(Send, 2, 0, 5, small)
			m.await(0, m.post(0, 2, 5), m.post(0, 2, 5))
		}},
		"any of two": {prepare: func(m *model) {
			m.send(Send, 2, 0, 5, small)
			m.await(0, m.post(0, 2, 5), m.post(0, 2, 5)).ForAny = true
		}},
		"a peer that has forgotten the communicator": {prepare: func(m *model) {
			m.await(0, m.post(0, 2, 5))
			m.ranks[2] = &Rank{Rank: 2, Size: 3, Finalized: true}
		}},
		"a node that does not answer": {prepare: func(m *model) {
			vainly(m)
			m.ranks[2] = nil
		}},
	}
	for name, c := range cases {
		m := newModel(3)
		m.await(1, m.post(1, 0, 0))
		m.await(2, m.post(2, 0, 0))
		c.prepare(m)
		v := Judge(m.ranks)
		assert.Equal(t, c.proved, v.Deadlocked, name)
		assert.Contains(t, v.Unproved, c.unproved, name)
		assert.Equal(t, c.unproved == "", v.Unproved == "", name)
	}
}

func TestACollectiveIsStuckOnlyIfARankIsMissingOrDiffers(t *testing.T) {
	bcast := CollectiveCall{Kind: "ryk_bcast", Call: "ryk_bcast", Bytes: 8}
	for name, c := range map[string]struct {
		last   CollectiveCall
		proved bool
	}{
		"a long one":   {last: bcast},
		"a large form": {last: CollectiveCall{Kind: "ryk_bcast_c", Call: "ryk_bcast_c", Bytes: 8}},
		"another root": {last: CollectiveCall{Kind: "ryk_bcast", Call: "ryk_bcast", Root: 1, Bytes: 8}, proved: true},
		"another size": {last: CollectiveCall{Kind: "ryk_bcast", Call: "ryk_bcast", Bytes: 4}, proved: true},
		"another kind": {last: CollectiveCall{Kind: "ryk_ibcast", Call: "ryk_ibcast", Bytes: 8}, proved: true},
	} {
		m := newModel(3)
		m.await(0, m.enter(0, bcast))
		m.await(1, m.enter(1, bcast))
		m.await(2, m.enter(2, c.last))
		assert.Equal(t, c.proved, Judge(m.ranks).Deadlocked, name)
	}
}

func TestAJobThatIsEndingIsNoDeadlock(t *testing.T) {
	m := newModel(2)
	for _, r := range m.ranks {
		r.Finalized = true
	}
	assert.False(t, Judge(m.ranks).Deadlocked)
}

func TestAnOverwrittenRecordCannotCrashTheJudge(t *testing.T) {
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 1))
		wild := func() int { return random.IntN(9) - 3 }
		m := newModel(3)
		for rank, r := range m.ranks {
			r.Comms = append(r.Comms, Comm{
				ID: uint64(random.IntN(3)), Rank: wild(), Size: wild(), RemoteSize: wild(), Side: wild() / 2,
				LikeWorld: wild() > 0, Collectives: uint64(wild()),
			})
			r.Tallies = []Tally{{Comm: uint64(random.IntN(3)), Peer: wild(), Bucket: wild(), Count: uint64(wild())}}
			m.await(rank, Operation{
				Kind: Kind(random.IntN(7)), Comm: uint64(random.IntN(3)),
				Peer: wild(), Tag: wild(), Ordinal: uint64(wild()),
			})
		}
		require.Len(t, Judge(m.ranks).Ranks, 3)
	}
}
