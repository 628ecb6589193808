package enginetest

import (
	"slices"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
)

func communicatorsAreSeparate(r *rank) {
	reversed, err := r.Split(0, -r.Rank())
	assert.NoError(r, err)
	defer reversed.Free()
	assert.Equal(r, r.Size()-1-r.Rank(), reversed.Rank())

	got := make([]byte, 2)
	anything := r.Irecv(r.bytes(got[:1]), abi.AnySource, abi.AnyTag)
	toSelf := reversed.Isend(r.bytes([]byte{2}), reversed.Rank(), 0)
	all := r.whole(make([]byte, r.Size()))
	all.Count = 1
	r.run(engine.Collective{Kind: engine.Gather, Send: r.whole([]byte{3}), Recv: all})
	assert.False(r, anything.Done())

	r.send([]byte{1}, r.Rank(), 0)
	r.wait(anything)
	r.receive(reversed, got[1:], abi.AnySource, abi.AnyTag)
	r.wait(toSelf)
	assert.Equal(r, []byte{1, 2}, got)
}

func requestsOutliveTheirCommunicator(r *rank) {
	twin, err := r.Split(0, 0)
	assert.NoError(r, err)
	got := make([]byte, 100_000)
	receive := twin.Irecv(r.bytes(got), r.previous(), 0)
	send := twin.Isend(r.bytes(pattern(9, len(got))), r.next(), 0)
	members := []int{1}
	sum := twin.Start(engine.Reduction(&r.pin, engine.Allreduce, abi.OpSum, members))
	twin.Free()
	r.wait(engine.All{receive, send, sum})
	r.same(pattern(9, len(got)), got)
	assert.Equal(r, r.Size(), members[0])
}

func constructorsKnowTheirMembers(r *rank) {
	twin, started := r.StartDup()
	r.wait(started)
	defer twin.Free()
	var everyOther []int32
	for rank := r.Size() - 1; rank >= 0; rank -= 2 {
		everyOther = append(everyOther, int32(rank))
	}
	if !slices.Contains(everyOther, int32(r.Rank())) {
		return
	}
	some, err := twin.Subset(everyOther, 5)
	assert.NoError(r, err)
	defer some.Free()
	members, err := engine.Share(some, r.Members()[r.Rank()])
	assert.NoError(r, err)
	assert.Equal(r, members, some.Members())
}
