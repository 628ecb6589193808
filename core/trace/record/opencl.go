package record

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"rankyoke/core/gpu/opencl"
	"rankyoke/core/trace"
)

// idleLimit is how long a queue of our own may keep alive a context that the program has stopped using.
const idleLimit = 10 * time.Second

type openCL struct {
	queues    map[opencl.Queue]*queue
	clocks    map[opencl.Device]*deviceClock
	pending   []command
	collectAt int
}

// deviceClock has its own queue, because NVIDIA's OpenCL dates a command that is behind a user event from that event's
// end.
type deviceClock struct {
	own    opencl.Queue
	latest *marker
	// offset turns the device's times into the host's, once it is known.
	offset time.Duration
	known  bool
}

type queue struct {
	name string
	tick time.Duration
	// lanes are several if the queue runs commands out of order, because spans on one track must nest.
	lanes []lane
}

type lane struct {
	trace.Track
	busyUntil time.Duration
}

// marker is a command of our own that was queued between two known times, which the device also notes on its clock.
type marker struct {
	event         opencl.Event
	clock         *deviceClock
	previous      *marker
	before, after time.Duration
	// offset is known once event is 0.
	offset time.Duration
}

type command struct {
	event  opencl.Event
	name   string
	queue  *queue
	marker *marker
}

// AddOpenCL records the time for which an event's command runs.
func (r *Recorder) AddOpenCL(name string, event opencl.Event) error {
	handle, err := event.Queue()
	if err != nil {
		return err
	}
	device, err := handle.Device()
	if err != nil {
		return err
	}
	if err := handle.CheckProfiling(); err != nil {
		return err
	}
	r.gate.progress()
	r.devices.Lock()
	defer r.devices.Unlock()
	cl := &r.devices.openCL
	m, err := r.markerOn(device)
	if err != nil {
		return err
	}
	if cl.queues[handle] == nil {
		tick, err := device.Tick()
		if err != nil {
			return err
		}
		cl.queues[handle] = &queue{name: fmt.Sprintf("OpenCL queue %d", len(cl.queues)+1), tick: max(tick, r.tick)}
	}
	event.Retain()
	added := command{event: event, name: strings.Clone(name), queue: cl.queues[handle], marker: m}
	cl.pending = append(cl.pending, added)
	if len(cl.pending) >= cl.collectAt {
		cl.collectAt = 2*r.collectOpenCL() + backlog
	}
	return nil
}

// markerOn gives a recent marker on a device, and queues a new one if need be.
func (r *Recorder) markerOn(device opencl.Device) (m *marker, err error) {
	cl := &r.devices.openCL
	if cl.clocks == nil {
		cl.queues = map[opencl.Queue]*queue{}
		cl.clocks = map[opencl.Device]*deviceClock{}
		finishAtExit()
	}
	clock := cl.clocks[device]
	if clock != nil {
		if r.now()-clock.latest.after < anchorEvery {
			return clock.latest, nil
		}
		over := clock.latest.settle()
		if !over {
			return clock.latest, nil
		}
	}
	// Each marker narrows the bounds, and the first use of a queue is slow.
	markers := 1
	if clock == nil {
		markers = 3
		clock = &deviceClock{}
		clock.own, err = device.NewQueue()
		if err != nil {
			return nil, err
		}
	}
	for range markers {
		m = &marker{clock: clock, previous: m, before: r.now()}
		m.event, err = clock.own.Mark()
		if err != nil {
			return nil, err
		}
		m.after = r.now()
	}
	clock.latest = m
	cl.clocks[device] = clock
	r.collectOpenCL()
	cl.releaseClocks(r.now() - idleLimit)
	return m, nil
}

// settle tells whether the marker is over, and then works out its offset.
func (m *marker) settle() bool {
	if m.event == 0 {
		return true
	}
	if !m.event.Over() {
		return false
	}
	if m.previous != nil {
		over := m.previous.settle()
		if !over {
			return false
		}
	}
	clock := m.clock
	if times, err := m.event.Times(); err == nil {
		if !clock.known {
			clock.offset = m.before - times.Queued
			clock.known = true
		}
		clock.offset = clamp(clock.offset, m.before-times.Queued, m.after-times.Queued)
	}
	m.event.Release()
	m.event = 0
	m.offset = clock.offset
	return true
}

func (cl *openCL) releaseClocks(unusedSince time.Duration) {
	for device, clock := range cl.clocks {
		if clock.latest.after > unusedSince {
			continue
		}
		over := clock.latest.settle()
		if over {
			clock.own.Release()
			delete(cl.clocks, device)
		}
	}
}

// HoldOpenCL makes what is queued from now on wait for the gate.
func (r *Recorder) HoldOpenCL(queue opencl.Queue) error {
	if _, closed := r.gate.progress(); !closed {
		return errGateOpen()
	}
	device, err := queue.Device()
	if err != nil {
		return err
	}
	release, err := device.Hold(queue)
	if err != nil {
		return err
	}
	added := r.gate.add(r, release)
	if !added {
		release()
	}
	return nil
}

func (r *Recorder) collectOpenCL() (pending int) {
	cl := &r.devices.openCL
	cl.pending = slices.DeleteFunc(cl.pending, func(c command) bool {
		if !c.event.Over() {
			return false
		}
		over := c.marker.settle()
		if !over {
			return false
		}
		defer c.event.Release()
		times, err := c.event.Times()
		switch {
		case err != nil:
			r.warn("the trace lacks OpenCL commands that failed, such as %.80q: %v", c.name, err)
		case !c.marker.clock.known:
			r.warn("the trace lacks OpenCL commands such as %.80q, because the platform does not time markers", c.name)
		default:
			r.place(c, times.Start+c.marker.offset, times.End+c.marker.offset)
		}
		return true
	})
	return len(cl.pending)
}

// place writes a command on the first of its queue's lanes that is free.
func (r *Recorder) place(c command, start, end time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	q := c.queue
	i := slices.IndexFunc(q.lanes, func(l lane) bool { return l.busyUntil <= start+q.tick })
	if i < 0 {
		name := q.name
		i = len(q.lanes)
		if i > 0 {
			name = fmt.Sprintf("%s, lane %d", name, i+1)
		}
		added := r.writer.NewTrack(name, q.tick)
		q.lanes = append(q.lanes, lane{Track: added, busyUntil: start})
	}
	l := &q.lanes[i]
	start = max(start, l.busyUntil)
	l.busyUntil = max(start, end)
	span := r.writer.Begin(l.Track, trace.OpenCL, c.name, func() time.Duration { return start })
	r.writer.End(span, end, 1)
}
