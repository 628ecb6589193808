package record

// #include "record.h"
import "C"

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"rankyoke/core/base/source"
	"rankyoke/core/engine/deadlock/counts"
)

// Polling says what a thread's vain tests amount to, which only their timing can tell.
type Polling int

// The meanings of vain tests.
const (
	// NotLately means that the program has gone on to something else.
	NotLately Polling = iota
	// InALoop means that the program keeps making them.
	InALoop
	// InACall means that the site engine makes them, for a call that blocks.
	InACall
)

var doubts = map[C.uint32_t]string{
	C.watch_call_failed:       "has had an MPI call fail",
	C.watch_request_withdrawn: "has cancelled a send or freed a pending receive",
	C.watch_call_missed:       "has a message that could not be counted",
	C.watch_table_full:        "has more requests, peers or threads than can be watched",
}

// Read copies what the record holds. threads lists the IDs of the program's threads.
// It reports false if the rank has made progress meanwhile, and then the copy may be torn.
func (r *Record) Read(polling Polling, threads []int) (rank counts.Rank, whole bool) {
	s := r.shared
	rank.Progress = load64(&s.progress)
	rank.Rank, rank.Size = r.Place()
	rank.Process = r.Process()
	rank.Finalized = r.Finalizing()
	rank.OwnNames = s.own_names != 0
	rank.Doubt = doubts[s.doubt]

	waiting := r.readThreads(polling, &rank)
	for _, id := range threads {
		isTheMPIs := slices.Contains(s.mpi_threads[:], C.int32_t(id))
		if s.threaded != 0 && !isTheMPIs && !slices.Contains(waiting, id) {
			rank.FreeThreads++
		}
	}
	rank.Comms = r.readComms()
	rank.Tallies = r.readTallies(rank.Comms)
	requests := used(s.requests[:], &s.request_count)
	for i := range requests {
		if requests[i].active != 0 && requests[i].operation.kind == C.watch_receive {
			rank.Posted = append(rank.Posted, operationOf(&requests[i].operation))
		}
	}
	return rank, load64(&s.progress) == rank.Progress
}

// readThreads returns the IDs of those that wait.
func (r *Record) readThreads(polling Polling, into *counts.Rank) (waiting []int) {
	var latest *C.struct_watch_thread
	threads := r.threads()
	for i := range threads {
		thread := &threads[i]
		if latest == nil || thread.called_at > latest.called_at {
			latest = thread
		}
		state := load32(&thread.state)
		if state == C.watch_outside || state == C.watch_polling && polling == NotLately || into.Finalized {
			continue
		}
		wait := counts.Wait{
			Call:       r.callOf(thread),
			ForAny:     state != C.watch_awaiting_all,
			Operations: r.awaitedBy(thread),
			// The rank's threads share one count of spins, so it speaks for a thread only if that is alone.
			Polls: state == C.watch_polling && (polling == InALoop || len(threads) > 1),
		}
		if thread.own[1].kind == C.watch_receive {
			into.Posted = append(into.Posted, operationOf(&thread.own[1]))
		}
		into.Waits = append(into.Waits, wait)
		waiting = append(waiting, int(thread.id))
	}
	if len(into.Waits) == 1 && len(threads) == 1 {
		into.Last = into.Waits[0].Call
	} else if latest != nil {
		into.Last = r.callOf(latest)
	}
	return waiting
}

func (r *Record) callOf(thread *C.struct_watch_thread) counts.Call {
	var addresses []uintptr
	for _, address := range thread.frames {
		if address == 0 {
			break
		}
		addresses = append(addresses, uintptr(address))
	}
	maps := fmt.Sprintf("/proc/%d/maps", r.Process())
	return counts.Call{Name: r.Name(int(thread.call)), Frames: source.FramesIn(maps, addresses)}
}

// incoming copies a thread's receive or probe. It is opaque, and so proves nothing, if no whole copy can be had.
func incoming(thread *C.struct_watch_thread) *C.struct_watch_operation {
	const tries = 100
	for range tries {
		before := load64(&thread.rewrites)
		operation := thread.own[1]
		if before%2 == 0 && load64(&thread.rewrites) == before {
			return &operation
		}
		// The rank may be waiting for this core.
		time.Sleep(100 * time.Microsecond)
	}
	return &C.struct_watch_operation{kind: C.watch_opaque}
}

func (r *Record) awaitedBy(thread *C.struct_watch_thread) (operations []counts.Operation) {
	// The receive comes first, because it is the more telling half of an exchange.
	for _, own := range []*C.struct_watch_operation{incoming(thread), &thread.own[0]} {
		if own.kind != C.watch_unused {
			operations = append(operations, operationOf(own))
		}
	}
	own := len(operations)
	requests := used(r.shared.requests[:], &r.shared.request_count)
	for i := range requests {
		request := &requests[i]
		switch {
		case request.active == 0 || request.stamp != thread.stamp:
			continue
		case request.cancelled != 0:
			operations = append(operations, counts.Operation{Kind: counts.Opaque})
		default:
			operations = append(operations, operationOf(&request.operation))
		}
	}
	slices.SortStableFunc(operations[own:], inReportsOrder)
	if thread.awaits_unknown != 0 {
		operations = append(operations, counts.Operation{Kind: counts.Opaque})
	}
	return operations
}

// inReportsOrder puts receives before sends, and in the order in which they were posted.
// Like ranks then get like lines, wherever their requests lie in the table.
func inReportsOrder(a, b counts.Operation) int {
	if a.Kind == counts.Receive && b.Kind == counts.Receive {
		return cmp.Compare(a.Ordinal, b.Ordinal)
	}
	return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(a.Tag, b.Tag))
}

// kinds leaves the others opaque.
var kinds = map[C.uint32_t]counts.Kind{
	C.watch_send:             counts.Send,
	C.watch_synchronous_send: counts.SynchronousSend,
	C.watch_receive:          counts.Receive,
	C.watch_probe:            counts.Probe,
	C.watch_collective:       counts.Collective,
}

func operationOf(o *C.struct_watch_operation) counts.Operation {
	return counts.Operation{
		Kind:    kinds[o.kind],
		Comm:    uint64(o.comm),
		Peer:    int(o.peer),
		Tag:     int(o.tag),
		Bytes:   int(o.bytes),
		Ordinal: uint64(o.ordinal),
	}
}

var nouns = map[C.uint8_t]string{C.watch_communicator: "communicator", C.watch_window: "window", C.watch_file: "file"}

func (r *Record) readComms() (comms []counts.Comm) {
	table := used(r.shared.comms[:], &r.shared.comm_count)
	for i := range table {
		c := &table[i]
		if c.id == 0 {
			continue
		}
		comms = append(comms, counts.Comm{
			ID:          uint64(c.id),
			Noun:        nouns[c.object],
			Name:        text(c.name[:]),
			Rank:        int(c.rank),
			Size:        int(c.size),
			RemoteSize:  int(c.remote_size),
			Side:        int(c.side),
			LikeWorld:   c.like_world != 0,
			Collectives: uint64(c.collectives),
			Recent:      r.readHistory(c),
		})
	}
	return comms
}

func (r *Record) readHistory(c *C.struct_watch_comm) (recent []counts.CollectiveCall) {
	latest := uint64(c.collectives)
	kept := min(latest, C.watch_history_length)
	for i := range kept {
		call := &c.history[(latest-kept+1+i)%C.watch_history_length]
		recent = append(recent, counts.CollectiveCall{
			Kind:  r.Name(int(call.kind)),
			Call:  r.Name(int(call.call)),
			Root:  int(call.root),
			Bytes: int(call.bytes),
		})
	}
	return recent
}

// readTallies leaves out those of communicators that have been forgotten.
func (r *Record) readTallies(comms []counts.Comm) (tallies []counts.Tally) {
	known := map[uint64]bool{}
	for _, c := range comms {
		known[c.ID] = true
	}
	table := used(r.shared.tallies[:], &r.shared.tally_count)
	for i := range table {
		t := &table[i]
		if !known[uint64(t.comm)] {
			continue
		}
		tallies = append(tallies, counts.Tally{
			Comm:         uint64(t.comm),
			Peer:         int(t.peer),
			Bucket:       int(t.bucket),
			Received:     t.received != 0,
			Count:        uint64(t.count),
			TagSum:       uint64(t.tag_sum),
			TagSquareSum: uint64(t.tag_square_sum),
		})
	}
	return tallies
}
