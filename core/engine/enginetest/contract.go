// Package enginetest is the contract that every engine must keep.
//
//	contract.go       the list of clauses, and what they share
//	messages.go       sends and receives
//	collectives.go    every collective, at sizes on both sides of each algorithm's limits
//	communicators.go  making and freeing them
package enginetest

import (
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

var clauses = []struct {
	name  string
	check func(*rank)
}{
	{name: "messages do not overtake", check: messagesKeepTheirOrder},
	{name: "blocking messages come back whole", check: messagesComeBackWhole},
	{name: "the earliest posted receive matches", check: earliestReceiveMatches},
	{name: "a taken message is for one receive", check: takenMessagesAreKept},
	{name: "only what is unmatched is cancelled", check: unmatchedReceivesCancel},
	{name: "a synchronous send awaits its match", check: synchronousSendsWait},
	{name: "any two layouts of one size match", check: layoutsMatchBySize},
	{name: "every blocking collective is right", check: blockingCollectivesAreRight},
	{name: "every nonblocking collective is right", check: nonblockingCollectivesAreRight},
	{name: "rooted collectives may run ahead", check: rootedCollectivesRunAhead},
	{name: "communicators do not share messages", check: communicatorsAreSeparate},
	{name: "requests outlive their communicator", check: requestsOutliveTheirCommunicator},
	{name: "constructors know their members", check: constructorsKnowTheirMembers},
}

// Run checks an engine against the contract, in jobs from one rank to many.
func Run(t *testing.T, job Job) { RunOn(t, job, 1, 2, 3, 7, 40) }

// RunOn is Run for jobs of some sizes.
func RunOn(t *testing.T, job Job, sizes ...int) {
	for _, clause := range clauses {
		t.Run(clause.name, func(t *testing.T) {
			for _, ranks := range sizes {
				job(t, ranks, func(e engine.Engine) { checkOnRank(t, e, clause.check) })
			}
		})
	}
}

func checkOnRank(t *testing.T, e engine.Engine, check func(*rank)) {
	r := &rank{T: t, Comm: e.World(), engine: e}
	defer r.pin.Unpin()
	check(r)
	err := e.Finalize(func(_ []deadlock.Message, count int) { assert.Zero(t, count, "messages left over") })
	assert.NoError(t, err)
}

type rank struct {
	*testing.T
	engine.Comm
	engine engine.Engine
	pin    runtime.Pinner
	// calls counts those of run.
	calls int
}

func (r *rank) next() int     { return (r.Rank() + 1) % r.Size() }
func (r *rank) previous() int { return (r.Rank() + r.Size() - 1) % r.Size() }

func (r *rank) bytes(data []byte) datatype.Buffer { return datatype.Borrow(&r.pin, data) }
func (r *rank) whole(data []byte) datatype.Blocks { return datatype.Blocks{Buffer: r.bytes(data)} }

func (r *rank) wait(request engine.Request) engine.Status {
	status, err := request.Wait()
	assert.NoError(r, err)
	return status
}

func (r *rank) send(data []byte, dest, tag int) {
	err := r.Send(r.bytes(data), dest, tag)
	assert.NoError(r, err)
}

// receive posts a receive on a communicator, and waits for it.
func (r *rank) receive(on engine.Comm, into []byte, source, tag int) engine.Status {
	request := on.Irecv(r.bytes(into), source, tag)
	return r.wait(request)
}

// run does every third collective in its nonblocking form.
func (r *rank) run(call engine.Collective) {
	r.calls++
	if r.calls%3 == 0 {
		request := r.Start(&call)
		r.wait(request)
		return
	}
	err := r.Comm.Run(&call)
	assert.NoError(r, err)
}

func (r *rank) barrier() { r.run(engine.Collective{Kind: engine.Barrier}) }

// same compares data that may be too long to print.
func (r *rank) same(wanted, got []byte, what ...any) {
	assert.True(r, slices.Equal(wanted, got), what...)
}

func pattern(seed, size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(seed*(1+i>>3&48) + i + i>>8)
	}
	return data
}
