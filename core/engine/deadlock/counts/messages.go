package counts

import (
	"math"

	"rankyoke/core/engine/deadlock"
)

// mixedTags is the tag of messages that share a bucket and differ in their tags.
const mixedTags = -2

// underWay is the messages from one source, in one bucket, that have been started and not received.
type underWay struct {
	comm uint64
	// source is a rank of the communicator, and sender the same rank in the world.
	source, sender int
	bucket, tag    int
	count          uint64
	// sent counts all that the source has ever started in the bucket.
	sent uint64
}

// channel identifies a sender's tally and the receiver's that answers it.
type channel struct {
	comm         uint64
	dest, source int32
	bucket       int32
}

// findUnderWay subtracts what each rank has received from what was sent to it.
func (j *judge) findUnderWay() {
	received := map[channel]*Tally{}
	j.eachTally(true, func(world int, _ seat, _ member, tally *Tally) {
		key := channel{comm: tally.Comm, dest: int32(world), source: int32(tally.Peer), bucket: int32(tally.Bucket)}
		received[key] = tally
	})
	j.eachTally(false, func(world int, own seat, dest member, sent *Tally) {
		key := channel{
			comm: sent.Comm, dest: int32(dest.world), source: int32(own.view.Rank), bucket: int32(sent.Bucket),
		}
		got := received[key]
		if got == nil {
			got = new(Tally)
		}
		if got.Count <= sent.Count {
			delete(received, key)
		}
		if got.Count < sent.Count {
			j.underWay[dest.world] = append(j.underWay[dest.world], underWay{
				comm: sent.Comm, source: own.view.Rank, sender: world, bucket: sent.Bucket,
				tag: commonTag(sent, got), count: sent.Count - got.Count, sent: sent.Count,
			})
		}
	})
	j.overcounted = len(received) > 0
}

// eachTally visits those of one direction whose peers have reported the communicator.
func (j *judge) eachTally(received bool, visit func(world int, own seat, peer member, tally *Tally)) {
	for world, r := range j.job {
		if r == nil {
			continue
		}
		var own seat
		for i := range r.Tallies {
			tally := &r.Tallies[i]
			if tally.Received != received {
				continue
			}
			if own.comm == nil || own.ID != tally.Comm {
				own = j.seats[seatKey{comm: tally.Comm, world: world}]
			}
			if own.comm == nil {
				continue
			}
			if peer, known := own.peer(tally.Peer); known {
				visit(world, own, peer, tally)
			}
		}
	}
}

// commonTag finds the tag of the messages in the difference. They all have their mean only if the squares agree.
func commonTag(sent, got *Tally) int {
	count := sent.Count - got.Count
	sum := sent.TagSum - got.TagSum
	mean := sum / count
	if mean > math.MaxInt32 || mean*count != sum || mean*sum != sent.TagSquareSum-got.TagSquareSum {
		return mixedTags
	}
	return int(mean)
}

// mayMatch tells whether a receive or a probe could get one of the messages.
func (u *underWay) mayMatch(receive *Operation) bool {
	if receive.Comm != u.comm || receive.Peer != Any && receive.Peer != u.source {
		return false
	}
	if u.tag == mixedTags {
		return receive.Tag == Any || receive.Tag%TagBuckets == u.bucket
	}
	return receive.Tag == Any || receive.Tag == u.tag
}

// receiveOutlook compares the messages under way with the like receives that were posted before this one,
// since those get theirs first.
func (j *judge) receiveOutlook(world int, own seat, receive *Operation) outlook {
	_, known := own.peer(receive.Peer)
	if own.inconsistent || !known && (receive.Peer != Any || !own.isWhole()) {
		return unknown
	}
	var available uint64
	for i := range j.underWay[world] {
		if u := &j.underWay[world][i]; u.mayMatch(receive) {
			available += u.count
		}
	}
	if available == 0 {
		return hopeless
	}
	var earlier uint64
	for _, other := range j.job[world].Posted {
		alike := other.Comm == receive.Comm && other.Peer == receive.Peer && other.Tag == receive.Tag
		if alike && other.Ordinal < receive.Ordinal {
			earlier++
		}
	}
	if receive.Kind == Receive && available <= earlier {
		return hopeless
	}
	return possible
}

// largestBuffered is the longest message that an MPI is taken to send before its receive is posted.
// The eager limits of the usual MPIs and networks are from 4 to 256 KiB.
const largestBuffered = 256 << 10

// sendOutlook goes by the order of messages: a send is matched only after all the earlier ones with its tag.
func (j *judge) sendOutlook(world int, own seat, send *Operation) outlook {
	dest, known := own.peer(send.Peer)
	if !known || own.inconsistent {
		return unknown
	}
	u := j.underWayFrom(dest.world, world, send)
	if u == nil {
		return possible
	}
	if u.tag == mixedTags {
		return unknown
	}
	later := u.sent - send.Ordinal
	if u.tag != send.Tag || u.count <= later+j.receivesFor(dest.world, u) {
		return possible
	}
	receiver := j.job[dest.world]
	neverReceives := receiver.hasLeft() || receiver.Last.Name == deadlock.Finalize
	switch {
	case send.Kind == SynchronousSend, send.Bytes > largestBuffered, neverReceives:
		return hopeless
	case receiver.Node == j.job[world].Node:
		return unmatchedNearby
	}
	return unmatchedFarAway
}

func (j *judge) underWayFrom(dest, sender int, send *Operation) *underWay {
	if j.bySender[dest] == nil {
		j.bySender[dest] = map[channel]*underWay{}
		for i := range j.underWay[dest] {
			u := &j.underWay[dest][i]
			j.bySender[dest][channel{comm: u.comm, source: int32(u.sender), bucket: int32(u.bucket)}] = u
		}
	}
	return j.bySender[dest][channel{comm: send.Comm, source: int32(sender), bucket: int32(send.Tag % TagBuckets)}]
}

// receivesFor counts a rank's posted receives that could get one of the messages.
func (j *judge) receivesFor(world int, u *underWay) (count uint64) {
	for i := range j.job[world].Posted {
		if u.mayMatch(&j.job[world].Posted[i]) {
			count++
		}
	}
	return count
}

// unreceived lists some of the messages to a rank for which it has posted no receive.
func (j *judge) unreceived(world int) (messages []deadlock.Message) {
	for i := range j.underWay[world] {
		u := &j.underWay[world][i]
		if len(messages) == deadlock.ListLimit {
			break
		}
		if u.tag != mixedTags && j.receivesFor(world, u) == 0 {
			in := j.seats[seatKey{comm: u.comm, world: world}].named()
			messages = append(messages, deadlock.Message{Peer: u.sender, Tag: u.tag, Comm: in})
		}
	}
	return messages
}
