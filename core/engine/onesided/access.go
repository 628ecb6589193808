package onesided

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// Access implements engine.Window. The transfer is complete when it returns.
func (w *window) Access(a *engine.Access) error {
	// Other threads may call during the wait, and reuse what a points to.
	if w.parts[a.Rank].mayBeUnposted {
		kept := *a
		w.awaitPost(a.Rank)
		*a = kept
	}
	target, err := w.locate(a.Rank, a.Target)
	if err != nil {
		return err
	}
	switch a.Kind {
	case engine.Put:
		w.copy(target, a.Origin)
	case engine.Get:
		w.copy(a.Result, target)
	case engine.Accumulate, engine.GetAccumulate:
		w.accumulate(a, target)
	case engine.CompareAndSwap:
		w.compareAndSwap(a, target)
	}
	return nil
}

// StartAccess implements engine.Window.
func (w *window) StartAccess(a *engine.Access) (engine.Request, error) {
	if err := w.Access(a); err != nil {
		return nil, err
	}
	return engine.Sent, w.Sync()
}

// locate gives a target's memory as a buffer that this process can pack and unpack.
func (w *window) locate(rank int, target datatype.Buffer) (datatype.Buffer, error) {
	p := &w.parts[rank]
	target.Device = p.device
	if w.flavor != abi.WinFlavorDynamic {
		target.Addr += p.base
		return target, nil
	}
	onDevice, err := w.checkAttached(rank, target)
	if onDevice {
		target.Device = w.throughAgent(rank)
	}
	return target, err
}

func (w *window) copy(dst, src datatype.Buffer) {
	if onGPU(dst) && onGPU(src) {
		w.gpus.Copy(dst, src)
		return
	}
	src.CopyTo(dst)
}

// onGPU tells whether a buffer lies in GPU memory that is mapped in this process.
func onGPU(buf datatype.Buffer) bool {
	if buf.Device == nil {
		return false
	}
	_, isRemote := buf.Device.Memory.(*remote)
	return !isRemote
}
