package record

import (
	"slices"
	"sync"
	"time"

	"rankyoke/core/base/fault"
)

const (
	// anchorEvery is how often a device's clock is compared with the host's, and its finished spans are collected.
	anchorEvery = 100 * time.Millisecond
	// drainPatience is how long the end of a trace waits for work that shows no progress.
	drainPatience = 10 * time.Second
	// backlog is how many times may pile up before the device is asked for them.
	backlog = 64
)

// devices holds the spans whose times are not known yet. Its lock may be held while a driver blocks.
type devices struct {
	sync.Mutex
	gpus    []*gpu
	streams int
	openCL  openCL
	// abandoned is how much was pending when patience last ran out.
	abandoned int
}

// collect writes what has finished, and counts what has not.
func (r *Recorder) collect() (pending int) {
	r.forgetDeadContexts()
	for _, g := range r.devices.gpus {
		_ = g.Within(func() error {
			pending += r.collectGPU(g)
			return nil
		})
	}
	return pending + r.collectOpenCL()
}

// drain waits for the devices, as long as they make progress.
func (r *Recorder) drain() {
	r.devices.Lock()
	defer r.devices.Unlock()
	for _, command := range r.devices.openCL.pending {
		command.event.Submit()
	}
	pending := r.collect()
	progressed := r.now()
	for ; pending > 0; time.Sleep(200 * time.Microsecond) {
		left := r.collect()
		switch {
		case left < pending:
			pending = left
			progressed = r.now()
		case left == r.devices.abandoned || r.now()-progressed > drainPatience:
			r.devices.abandoned = left
			r.warn("the trace lacks %s that a device had not finished after %v; "+
				"wait for the work before the trace ends",
				fault.Count(r.unfinished(), "span"), drainPatience)
			return
		}
	}
	r.devices.abandoned = 0
	r.devices.openCL.releaseClocks(r.now())
	for _, g := range r.devices.gpus {
		_ = g.Within(g.ReleaseLatch)
	}
}

func (r *Recorder) unfinished() int {
	spans := len(r.devices.openCL.pending)
	for _, g := range r.devices.gpus {
		spans += g.unfinished()
	}
	return spans
}

func (r *Recorder) forgetDeadContexts() {
	r.devices.gpus = slices.DeleteFunc(r.devices.gpus, func(g *gpu) bool {
		dead := !g.Alive()
		if lost := g.unfinished(); dead && lost > 0 {
			r.warn("the trace lacks %s whose CUDA context was destroyed or broke; "+
				"call ryk_trace_stop before cudaDeviceReset or acc_shutdown", fault.Count(lost, "span"))
		}
		return dead
	})
}

// clamp moves an estimate no further than new bounds demand, so that a device's clock follows the host's without
// jitter.
func clamp(estimate, earliest, latest time.Duration) time.Duration {
	return min(max(estimate, earliest), latest)
}
