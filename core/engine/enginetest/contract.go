// Package enginetest is the contract that every engine must keep.
package enginetest

import (
	"maps"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
)

// Job runs a function on each of some ranks, and returns when all have finished.
type Job func(t *testing.T, ranks int, run func(engine.Engine))

// Run checks an engine against the contract.
func Run(t *testing.T, job Job) {
	clauses := map[string]func(*rank){
		"messages do not overtake":            messagesKeepTheirOrder,
		"the earliest posted receive matches": earliestReceiveMatches,
		"communicators do not share messages": communicatorsAreSeparate,
		"reductions combine in rank order":    reductionsKeepRankOrder,
		"rooted collectives may run ahead":    rootedCollectivesRunAhead,
		"requests outlive their communicator": requestsOutliveTheirCommunicator,
		"a taken message is for one receive":  takenMessagesAreKept,
		"only what is unmatched is cancelled": unmatchedReceivesCancel,
		"a synchronous send awaits its match": synchronousSendsWait,
		"any two layouts of one size match":   layoutsMatchBySize,
		"constructors know their members":     constructorsKnowTheirMembers,
	}
	// Ranks in separate processes must take the clauses in one order.
	for _, name := range slices.Sorted(maps.Keys(clauses)) {
		t.Run(name, func(t *testing.T) {
			for _, ranks := range []int{1, 2, 3, 7, 40} {
				job(t, ranks, func(e engine.Engine) {
					r := &rank{T: t, Comm: e.World(), engine: e}
					defer r.pin.Unpin()
					clauses[name](r)
					assert.NoError(t, e.Finalize(func(_ []deadlock.Message, count int) { assert.Zero(t, count) }))
				})
			}
		})
	}
}

type rank struct {
	*testing.T
	engine.Comm
	engine engine.Engine
	pin    runtime.Pinner
	// calls counts the collectives, of which every third is nonblocking.
	calls int
}

func (r *rank) bytes(data []byte) datatype.Buffer { return datatype.Borrow(&r.pin, data) }
func (r *rank) next() int                         { return (r.Rank() + 1) % r.Size() }
func (r *rank) previous() int                     { return (r.Rank() + r.Size() - 1) % r.Size() }

func (r *rank) wait(request engine.Request) engine.Status {
	status, err := request.Wait()
	assert.NoError(r, err)
	return status
}

func (r *rank) whole(data []byte) datatype.Blocks { return datatype.Blocks{Buffer: r.bytes(data)} }

func (r *rank) run(call engine.Collective) {
	if r.calls++; r.calls%3 == 0 {
		r.wait(r.Start(&call))
	} else {
		assert.NoError(r, r.Comm.Run(&call))
	}
}

func pattern(seed, size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(seed*(1+i>>3&48) + i + i>>8)
	}
	return data
}
