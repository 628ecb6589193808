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
func (m *meeting) byOneLauncher() bool {
	if len(m.all) > ptx.MaxInputs {
		return false
	}
	defer m.Leave(m.Enter())
	launcher := m.launcher()
	m.launched = m.comm.Rank() == launcher
	for rank := range m.all {
		if m.peers[m.all[rank].send.peerKey] != nil {
			m.peerOf(&m.all[rank].send.origin)
		}
	}
	done := []bool{m.launched && m.work()}
	must(engine.BcastSlice(m.comm, done, launcher))
	return done[0]
}

// launcher is the rank whose turn on the GPU it probably is: the last to come if it was late, as after a kernel, or else the last launcher.
func (m *meeting) launcher() int {
	const late = 60 * time.Microsecond
	previous, last := max(0, slices.IndexFunc(m.all, func(p proposal) bool { return p.launched })), 0
	for rank := range m.all {
		if m.all[rank].arrival > m.all[last].arrival {
			last = rank
		}
	}
	if m.all[last].arrival-m.all[previous].arrival > late {
		return last
	}
	return previous
}

// work reports false, with nothing written, if some buffer cannot be mapped or a kernel cannot be loaded.
func (m *meeting) work() bool {
	in, out := make([]abi.Addr, len(m.all)), make([]abi.Addr, len(m.all))
	for rank := range m.all {
		p := &m.all[rank]
		// The later ticket knows of more frees, and must be heard before the other is mapped.
		if p.recv.size > 0 {
			if out[rank] = m.reach(&p.recv); out[rank] == 0 {
				return false
			}
		}
		if in[rank] = m.reach(&p.send); in[rank] == 0 {
			return false
		}
	}
	var err error
	if m.call.Op.Handle == 0 {
		err = m.copyBlocks(in, out)
	} else {
		err = m.combine(in, out)
	}
	m.wait()
	return err == nil
}

func (m *meeting) copyBlocks(in, out []abi.Addr) error {
	size := m.call.Recv.Size()
	block := func(base abi.Addr, rank int) abi.Addr { return base + abi.Addr(rank*size) }
	for to := range out {
		for from := range in {
			switch {
			case m.call.Kind == engine.Alltoall:
				m.addRun(block(out[to], from), block(in[from], to), size)
			case m.call.Kind == engine.Allgather && block(out[to], from) != in[from]:
				m.addRun(block(out[to], from), in[from], size)
			case m.call.Kind == engine.Bcast && from == m.call.Root && to != from:
				m.addRun(out[to], in[from], size)
			}
		}
	}
	return m.flushStrips()
}

func (m *meeting) combine(in, out []abi.Addr) error {
	call := m.call
	switch call.Kind {
	case engine.Reduce:
		out = out[call.Root : call.Root+1]
	case engine.Exscan:
		in, out = in[:len(in)-1], out[1:]
	case engine.ReduceScatter:
		for rank := range out {
			block := call.Send.Block(rank)
			if err := m.launchCombine(in, block.Addr-call.Send.Addr, out[rank:rank+1], block.Size()); err != nil {
				return err
			}
		}
		return nil
	}
	return m.launchCombine(in, 0, out, call.Send.Size())
}

func (m *meeting) launchCombine(in []abi.Addr, offset abi.Addr, out []abi.Addr, bytes int) error {
	k := ptx.Combine{Scalar: m.all[0].scalar, Inputs: len(in), OutputCount: len(out), Scan: m.call.Kind == engine.Scan || m.call.Kind == engine.Exscan}
	if bytes == 0 {
		return nil
	}
	words := slices.Grow([]uint64{uint64(bytes / k.Size)}, len(in)+len(out))
	for _, address := range in {
		words = append(words, uint64(address+offset))
	}
	for _, address := range out {
		words = append(words, uint64(address))
	}
	return m.launch(k, bytes/k.Size, 1, words)
}
