package onesided

import (
	"runtime/debug"
	"sync/atomic"
	"time"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
)

// An agent is a thread that copies between its rank's memory and a channel in shared memory, for one origin at a time.
// It sleeps between requests, and runs only while its rank has a window that needs it.

// The states of a channel.
const (
	idle uint32 = iota
	requested
	served
	failed
	closing
)

// channel carries one request at a time.
type channel struct {
	// inUse is held by the origin from before its request until it has read the answer.
	inUse mutex
	state atomic.Uint32
	way   direction
	count int
	// sleeper is what the agent sleeps on.
	sleeper shm.Mailbox
	strips  [batchLimit]datatype.Strip
	data    [pieceSize]byte
}

// locator gives a buffer its Device, if it is in GPU memory.
type locator func(datatype.Buffer) (datatype.Buffer, error)

type agent struct {
	// channel lasts as long as the job, because other ranks keep it mapped.
	channel *channel
	offset  uint64
	// locate is the agent's own way to GPU memory.
	locate locator
	// windows counts those that need the thread.
	windows int
}

func (ws *Windows) mapChannel(offset uint64) *channel {
	if c := ws.channels[offset]; c != nil {
		return c
	}
	memory, err := ws.job.Map(offset, int(unsafe.Sizeof(channel{})))
	if err != nil {
		fault.Raise(err)
	}
	ws.channels[offset] = (*channel)(memory)
	return ws.channels[offset]
}

// useAgent keeps this rank's agent running until the window is freed.
func (w *window) useAgent() {
	if w.usesAgent {
		return
	}
	a := &w.agent
	if a.channel == nil {
		offset, err := w.job.Reserve(int(unsafe.Sizeof(channel{})))
		if err != nil {
			fault.Raise(err)
		}
		a.offset = offset
		a.channel = w.mapChannel(offset)
		a.locate = w.gpus.NewLocator()
	}
	if a.windows == 0 {
		go a.channel.serve(a.locate)
	}
	a.windows++
	w.usesAgent = true
	w.slots[w.rank].agent.Store(a.offset)
}

func (a *agent) release() {
	a.windows--
	if a.windows == 0 {
		a.channel.ask(closing)
	}
}

// ask hands the channel to the agent, and gives the state in which it comes back.
func (c *channel) ask(request uint32) uint32 {
	c.state.Store(request)
	c.sleeper.Wake()
	for tries := 0; c.state.Load() == request; tries++ {
		pause(tries)
	}
	return c.state.Load()
}

func (c *channel) serve(locate locator) {
	debug.SetPanicOnFault(true)
	for {
		// The announcement comes before the look, so a request that the look misses will end the sleep.
		c.sleeper.Asleep.Store(1)
		switch c.state.Load() {
		case requested:
			answer := c.copyStrips(locate)
			c.state.Store(answer)
		case closing:
			c.state.Store(idle)
			return
		default:
			c.sleeper.Sleep(1, time.Hour)
		}
	}
}

func (c *channel) copyStrips(locate locator) (answer uint32) {
	// The origin reports a bad address, since only it knows the call.
	defer func() {
		if recover() != nil {
			answer = failed
		}
	}()
	data := c.data[:]
	for _, s := range c.strips[:c.count] {
		memory := locateStrip(s, locate)
		if c.way == writing {
			memory.Unpack(data[:s.Bytes()], 0)
		} else {
			memory.Pack(data[:s.Bytes()], 0)
		}
		data = data[s.Bytes():]
	}
	return served
}

// locateStrip gives a strip as a buffer, which may be in GPU memory.
func locateStrip(s datatype.Strip, locate locator) datatype.Buffer {
	memory := datatype.Buffer{Addr: abi.Addr(s.At), Count: s.Size, Type: datatype.Byte}
	if s.Count > 1 {
		// The origin's type spans this strip, so this one is not too large.
		runs, _ := datatype.Hvector(s.Count, s.Size, s.Stride, datatype.Byte)
		memory.Count = 1
		memory.Type = runs
	}
	memory, err := locate(memory)
	if err != nil {
		fault.Raise(err)
	}
	return memory
}

// agentCarrier asks one rank's agent.
type agentCarrier struct {
	window *window
	rank   int
}

func (w *window) throughAgent(rank int) *datatype.Device {
	p := &w.parts[rank]
	if p.agent == nil {
		p.agent = w.remoteDevice(rank, &agentCarrier{window: w, rank: rank})
	}
	return p.agent
}

func (a *agentCarrier) most() int { return pieceSize }

func (a *agentCarrier) carry(way direction, data []byte, strips []datatype.Strip) bool {
	// The target may still be in the call that makes the window.
	offset := &a.window.slots[a.rank].agent
	for tries := 0; offset.Load() == 0; tries++ {
		pause(tries)
	}
	c := a.window.mapChannel(offset.Load())
	c.inUse.lock()
	defer c.inUse.unlock()
	c.way = way
	c.count = copy(c.strips[:], strips)
	if way == writing {
		copy(c.data[:], data)
	}
	if c.ask(requested) == failed {
		return false
	}
	if way == reading {
		copy(data, c.data[:])
	}
	return true
}
