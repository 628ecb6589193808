package local

import (
	"cmp"
	"runtime"
	"slices"

	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/board"
	"rankyoke/core/engine/local/transport"
)

// In each constructor the new rank 0 reserves a room, and tells the others which it is.

// room is where a communicator lives: the offset of its board, in units of shm.Alignment, above a serial number.
// A later communicator may get the same offset while this one's last messages are still under way.
type room uint64

func roomAt(offset uint64, serial uint32) room {
	return room(offset/shm.Alignment<<32 | uint64(serial))
}

func (r room) offset() uint64 { return uint64(r>>32) * shm.Alignment }

// context keeps the serial number, and enough of the offset to tell live communicators apart after that has wrapped.
func (r room) context() uint64 { return uint64(r) << transport.ContextShift }

func reserveRoom(job *shm.Job, ranks int) (room, error) {
	offset, err := job.Reserve(board.Size(ranks))
	return roomAt(offset, job.NextSerial()), err
}

// mustReserve raises its error, because the other ranks would wait for ever.
func (e *Engine) mustReserve(ranks int) room {
	reserved, err := reserveRoom(e.job, ranks)
	if err != nil {
		fault.Raise(err)
	}
	return reserved
}

func (e *Engine) reserveIfFirst(rank, ranks int) room {
	if rank != 0 {
		return 0
	}
	return e.mustReserve(ranks)
}

// Reserve finds room for a communicator of any of the job's ranks. It is followed by Assemble or by Unreserve.
func (e *Engine) Reserve() uint64 { return uint64(e.mustReserve(e.world.Size())) }

// Assemble makes a communicator with no collective of its own. Each member passes the same members and the same
// result of one rank's Reserve.
func (e *Engine) Assemble(members []int32, rank int, reserved uint64) engine.Comm {
	c := e.newUnplacedComm(members, rank)
	c.place(room(reserved), e.world.Size())
	return c
}

// Unreserve gives back a room in which no rank will assemble a communicator.
func (e *Engine) Unreserve(reserved uint64) {
	e.job.Release(room(reserved).offset(), board.Size(e.world.Size()))
}

// Dup implements engine.Comm.
func (c *comm) Dup() (engine.Comm, error) {
	reserved := c.engine.reserveIfFirst(c.Rank(), c.Size())
	rooms := share(c, reserved)
	return c.engine.newComm(c.Members(), c.Rank(), rooms[0]), nil
}

// StartDup implements engine.Comm.
func (c *comm) StartDup() (engine.Comm, engine.Request) {
	made := c.engine.newUnplacedComm(c.Members(), c.Rank())
	pin := new(runtime.Pinner)
	reserved := []room{c.engine.reserveIfFirst(c.Rank(), c.Size())}
	bcast := engine.Collective{Kind: engine.Bcast, Recv: datatype.Blocks{Buffer: datatype.Borrow(pin, reserved)}}
	told := c.Start(&bcast)
	return made, engine.After(told, func() {
		made.place(reserved[0], made.Size())
		pin.Unpin()
	})
}

// Subset implements engine.Comm.
func (c *comm) Subset(ranks []int32, tag int) (engine.Comm, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	newRank := slices.Index(ranks, int32(c.Rank()))
	reserved := []room{c.engine.reserveIfFirst(newRank, len(ranks))}
	err := c.collectives.BcastAmong(ranks, tag, datatype.Borrow(&pin, reserved))
	return c.engine.newComm(c.inWorld(ranks), newRank, reserved[0]), err
}

func (c *comm) inWorld(ranks []int32) []int32 {
	members := make([]int32, len(ranks))
	for i, rank := range ranks {
		members[i] = c.Members()[rank]
	}
	return members
}

// Split implements engine.Comm.
func (c *comm) Split(color, key int) (engine.Comm, error) {
	type choice struct{ color, key int }
	choices := share(c, choice{color: color, key: key})
	var ranks []int32
	for rank, other := range choices {
		if color >= 0 && other.color == color {
			ranks = append(ranks, int32(rank))
		}
	}
	slices.SortStableFunc(ranks, func(a, b int32) int { return cmp.Compare(choices[a].key, choices[b].key) })

	newRank := slices.Index(ranks, int32(c.Rank()))
	reserved := c.engine.reserveIfFirst(newRank, len(ranks))
	rooms := share(c, reserved)
	if color < 0 {
		return nil, nil
	}
	return c.engine.newComm(c.inWorld(ranks), newRank, rooms[ranks[0]]), nil
}

// SplitByNode implements engine.Comm. There is only one node.
func (c *comm) SplitByNode(takePart bool, key int) (engine.Comm, error) {
	if takePart {
		return c.Split(0, key)
	}
	return c.Split(-1, key)
}

// share gives every rank each rank's value, as a step of a constructor.
func share[T any](c *comm, value T) []T {
	var pin runtime.Pinner
	defer pin.Unpin()
	all := make([]T, c.Size())
	all[c.Rank()] = value
	blocks := datatype.Blocks{Buffer: datatype.Borrow(&pin, all)}
	blocks.Count /= c.Size()
	c.collectives.Enter(engine.Plainly(engine.Construct), nil)
	err := c.collectives.Run(&engine.Collective{Kind: engine.Allgather, Send: engine.InPlace, Recv: blocks})
	if err != nil {
		fault.Raise(err)
	}
	return all
}
