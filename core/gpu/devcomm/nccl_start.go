package devcomm

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/host"
	"rankyoke/core/engine"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/gpu/nccl"
)

// ncclStartPatience is how long each step of a start may take. NCCL needs several seconds on a node of eight GPUs.
const ncclStartPatience = time.Minute

// errOtherRank is a failure whose cause another rank reports.
var errOtherRank = errors.New("it failed on another rank")

// startNCCL gives nil on every rank, unless NCCL starts on every rank and then gives a known answer.
func (c *collective) startNCCL() *ncclComm {
	state := &c.buffers.nccl
	possible := len(state.comms) < ncclCommLimit && nccl.Load() && c.scratch() != 0
	if !c.allAgree(possible) {
		return nil
	}
	comm := &ncclComm{workspace: c.workspace}
	err := c.join(comm)
	if err == nil {
		err = c.testSum(comm)
	}
	if err == nil {
		return comm
	}
	state.failed = true
	endNCCL(comm)
	if !errors.Is(err, errOtherRank) {
		c.buffers.options.Warn(fmt.Sprintf("NCCL is installed but is not used: %v\n  remedy: %s", err, ncclRemedy))
	}
	return nil
}

// join fails on every rank or on none.
func (c *collective) join(comm *ncclComm) error {
	type invitation struct {
		id     nccl.ID
		serial int
	}
	shared := []invitation{{serial: 1 + rand.IntN(1<<62)}}
	queue, err := cuda.NewQueue(c.context)
	if err == nil {
		comm.queue = queue
	}
	if strings.TrimSpace(host.Env()["NCCL_COMM_BLOCKING"]) == "1" {
		err = errors.New("with NCCL_COMM_BLOCKING=1, a start that failed on one rank would hang the others")
	}
	if err == nil && c.comm.Rank() == 0 {
		shared[0].id, err = nccl.NewID()
	}
	err = c.everyRank(err, nothingPending)
	if err != nil {
		return err
	}
	err = engine.BcastSlice(c.comm, shared, 0)
	must(err)
	comm.serial = shared[0].serial
	comm.Comm, err = nccl.Join(shared[0].id, c.comm.Rank(), c.comm.Size(), comm.queue.Stream())
	return c.everyRank(err, comm.Poll)
}

// testSum adds up the nonces that are in the ranks' beacons. NCCL connects its ranks only now, so this too may fail
// on one while the others wait. It returns an error on every rank or on none.
func (c *collective) testSum(comm *ncclComm) error {
	var wanted uint64
	for rank := range c.proposals {
		wanted += c.proposals[rank].nonce
	}
	sum, _ := nccl.OperationOf(abi.OpSum, 'u', 8)
	result := c.exports.beaconAt + ncclResultOffset
	err := comm.Allreduce(c.exports.beaconAt, result, 1, sum)
	err = c.everyRank(err, comm.finished)
	if err != nil {
		return err
	}
	got, read := c.readWord(result)
	if !read || got != wanted {
		err = errors.New("a test sum gave a wrong answer")
	}
	return c.everyRank(err, nothingPending)
}

func nothingPending() (done bool, err error) { return true, nil }

// everyRank waits until a step is done on every rank, or has failed on any. began is the error, if any, with which it
// began on this rank. The ranks compare notes after each poll, so that none is left waiting for one that has failed.
func (c *collective) everyRank(began error, poll func() (done bool, err error)) error {
	// The least of the ranks' states is the state of the step.
	const (
		failed = iota
		pending
		finished
	)
	err := began
	deadline := time.Now().Add(ncclStartPatience)
	for {
		done := false
		if err == nil {
			done, err = poll()
		}
		if err == nil && !done && time.Now().After(deadline) {
			err = fmt.Errorf("it had not started after %v", ncclStartPatience)
		}
		own := pending
		if err != nil {
			own = failed
		} else if done {
			own = finished
		}
		state, _, broken := engine.Extremes(c.comm, own)
		must(broken)
		switch {
		case state == finished, err != nil:
			return err
		case state == failed:
			return errOtherRank
		}
		c.buffers.options.Lock.Without(func() { time.Sleep(time.Millisecond) })
	}
}
