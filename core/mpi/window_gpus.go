package mpi

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/gpu/devcomm"
)

// windowGPUs implements engine.WindowGPUs.
type windowGPUs struct{ buffers *devcomm.Buffers }

func (g windowGPUs) Export(memory datatype.Buffer) []byte {
	shared, ok := g.buffers.Share(memory)
	if !ok {
		return nil
	}
	return shared[:]
}

func (g windowGPUs) Open(ticket []byte) (datatype.Buffer, func(), bool) {
	mapping := g.buffers.Open(devcomm.Shared(ticket))
	if mapping == nil {
		return datatype.Buffer{}, nil, false
	}
	return mapping.Buffer(0, mapping.Size, datatype.Byte), mapping.Close, true
}

func (windowGPUs) Copy(dst, src datatype.Buffer) { devcomm.Copy(dst, src) }

// NewLocator has streams and pinned pages of its own, so it shares nothing with the rank's calls.
func (windowGPUs) NewLocator() func(datatype.Buffer) (datatype.Buffer, error) {
	own := devcomm.New(devcomm.Options{Lock: new(engine.Lock), Warn: func(string) {}})
	return func(memory datatype.Buffer) (datatype.Buffer, error) { return own.Locate("the window", memory) }
}
