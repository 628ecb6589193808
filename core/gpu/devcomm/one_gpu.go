package devcomm

import (
	"slices"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
	"rankyoke/core/gpu/devcomm/ptx"
)

// byOneLauncher wins when the ranks share a GPU, where they take turns at 100 µs or more a switch.
// One rank maps every buffer and does all the work, and the others wait on the host for its word.
func (c *collective) byOneLauncher() bool {
	if len(c.proposals) > ptx.MaxInputs {
		return false
	}
	pushed := c.Enter()
	defer c.Leave(pushed)
	launcher := c.launcher()
	c.launched = c.comm.Rank() == launcher
	// Ranks that have launched before drop their mappings of what has been freed since.
	for rank := range c.proposals {
		if c.peers[c.proposals[rank].send.peerKey] != nil {
			c.peerOf(&c.proposals[rank].send.owner)
		}
	}
	done := []bool{false}
	if c.launched {
		done[0] = c.work()
	}
	err := engine.BcastSlice(c.comm, done, launcher)
	must(err)
	return done[0]
}

// launcher is the rank whose turn on the GPU it probably is: the last to come if it was late, as after a kernel, or
// else the last launcher.
func (c *collective) launcher() int {
	const late = 60 * time.Microsecond
	previous := max(0, slices.IndexFunc(c.proposals, func(p proposal) bool { return p.launched }))
	last := 0
	for rank := range c.proposals {
		if c.proposals[rank].arrival > c.proposals[last].arrival {
			last = rank
		}
	}
	if c.proposals[last].arrival-c.proposals[previous].arrival > late {
		return last
	}
	return previous
}

// work reports false, with nothing written, if some buffer cannot be mapped or a kernel cannot be loaded.
func (c *collective) work() bool {
	in, out := make([]abi.Addr, len(c.proposals)), make([]abi.Addr, len(c.proposals))
	for rank := range c.proposals {
		p := &c.proposals[rank]
		// The later ticket knows of more frees, and must be heard before the other is mapped.
		if p.recv.size > 0 {
			out[rank] = c.reach(&p.recv)
			if out[rank] == 0 {
				return false
			}
		}
		in[rank] = c.reach(&p.send)
		if in[rank] == 0 {
			return false
		}
	}
	var err error
	if c.reduces() {
		err = c.combine(in, out)
	} else {
		err = c.copyBlocks(in, out)
	}
	c.mustWait()
	return err == nil
}

func (c *collective) copyBlocks(in, out []abi.Addr) error {
	size := c.call.Recv.Size()
	block := func(base abi.Addr, rank int) abi.Addr { return base + abi.Addr(rank*size) }
	for to := range out {
		for from := range in {
			switch {
			case c.call.Kind == engine.Alltoall:
				c.addRun(block(out[to], from), block(in[from], to), size)
			case c.call.Kind == engine.Allgather && block(out[to], from) != in[from]:
				c.addRun(block(out[to], from), in[from], size)
			case c.call.Kind == engine.Bcast && from == c.call.Root && to != from:
				c.addRun(out[to], in[from], size)
			}
		}
	}
	return c.flushStrips()
}

func (c *collective) combine(in, out []abi.Addr) error {
	call := c.call
	switch call.Kind {
	case engine.Reduce:
		out = out[call.Root : call.Root+1]
	case engine.Exscan:
		in, out = in[:len(in)-1], out[1:]
	case engine.ReduceScatter:
		for rank := range out {
			block := call.Send.Block(rank)
			err := c.launchCombine(in, block.Addr-call.Send.Addr, out[rank:rank+1], block.Size())
			if err != nil {
				return err
			}
		}
		return nil
	}
	return c.launchCombine(in, 0, out, call.Send.Size())
}

// launchCombine reduces so many bytes, from an offset in each input.
func (c *collective) launchCombine(in []abi.Addr, offset abi.Addr, out []abi.Addr, bytes int) error {
	k := ptx.Combine{Scalar: c.proposals[0].scalar, Inputs: len(in), OutputCount: len(out), Scan: c.scans()}
	if bytes == 0 {
		return nil
	}
	parameters := slices.Grow([]uint64{uint64(bytes / k.Size)}, len(in)+len(out))
	for _, address := range in {
		parameters = append(parameters, uint64(address+offset))
	}
	for _, address := range out {
		parameters = append(parameters, uint64(address))
	}
	return c.launch(k, bytes/k.Size, 1, parameters)
}
