package record

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"rankyoke/core/gpu/cuda"
	"rankyoke/core/trace"
)

// eventTick is about what an event adds to a stream. NVIDIA gives half of it as their resolution.
const eventTick = time.Microsecond

// gpu is one of the program's contexts.
type gpu struct {
	*cuda.Timer
	streams  []*stream
	byKey    map[streamKey]*stream
	anchor   *anchor
	anchored time.Duration
}

// anchor is an event whose time on the host is known. The driver gives intervals as 32-bit floats, so it must be a
// recent one.
type anchor struct {
	stamp cuda.Stamp
	at    time.Duration
	users int
}

type streamKey struct{ handle, thread uintptr }

type stream struct {
	track
	pending []mark
	// depth counts the spans that the program has begun and not ended. The track's are those that the GPU has.
	depth  int
	latest time.Duration
	// held is the closing of the gate at which the stream last waited.
	held uint32
}

// mark is the beginning of a span or, with no kind, its end.
type mark struct {
	stamp  cuda.Stamp
	anchor *anchor
	kind   trace.Category
	name   string
}

// Stream is a CUDA stream, which may be serving an OpenACC queue.
type Stream struct {
	Handle uintptr
	Kind   trace.Category
	Async  int
}

// BeginOnStream starts a span after the work that is on the stream now.
func (r *Recorder) BeginOnStream(name string, on Stream) error {
	name = strings.Clone(name)
	return r.onStream(on, func(g *gpu, s *stream) error {
		if s.depth >= maxDepth {
			return tooDeep(name)
		}
		if err := r.hold(g, s, on.Handle); err != nil {
			return err
		}
		return g.mark(s, on.Handle, mark{kind: on.Kind, name: name}, +1)
	})
}

// EndOnStream ends the stream's latest span after the work that is on it now.
func (r *Recorder) EndOnStream(on Stream) error {
	return r.onStream(on, func(g *gpu, s *stream) error {
		switch {
		case s.depth > 0:
			err := g.mark(s, on.Handle, mark{}, -1)
			// This is not done at a span's beginning, where its time would be inside the span.
			if len(s.pending) >= backlog {
				r.collectStream(g, s)
			}
			return err
		case on.Kind == trace.OpenACC:
			return noneOpen(queueName(on.Async))
		}
		return noneOpen(fmt.Sprintf("stream %#x", on.Handle))
	})
}

func (r *Recorder) onStream(on Stream, action func(*gpu, *stream) error) error {
	if cuda.Capturing(on.Handle) {
		r.warn("spans on a stream that is being captured into a CUDA graph are left out; " +
			"put one round the graph's launch")
		return nil
	}
	owner, err := cuda.OwnerOf(on.Handle)
	if err != nil {
		return err
	}
	r.devices.Lock()
	defer r.devices.Unlock()
	g := r.gpuOf(owner)
	return g.Within(func() error {
		if g.anchor == nil {
			if err := r.firstAnchor(g); err != nil {
				return err
			}
		}
		return action(g, r.streamOf(g, on))
	})
}

func (r *Recorder) gpuOf(owner cuda.Owner) *gpu {
	if i := slices.IndexFunc(r.devices.gpus, func(g *gpu) bool { return g.Owner == owner }); i >= 0 {
		return r.devices.gpus[i]
	}
	r.forgetDeadContexts()
	finishAtExit()
	g := &gpu{Timer: &cuda.Timer{Owner: owner}, byKey: map[streamKey]*stream{}}
	r.devices.gpus = append(r.devices.gpus, g)
	return g
}

func (r *Recorder) streamOf(g *gpu, on Stream) *stream {
	key := streamKey{handle: on.Handle}
	switch on.Handle {
	case cuda.LegacyStream:
		key.handle = 0
	case cuda.ThreadStream:
		key.thread = thisThread()
	}
	if s := g.byKey[key]; s != nil {
		return s
	}
	name := "CUDA default stream"
	if on.Kind == trace.OpenACC {
		name = queueName(on.Async)
	} else if key.handle != 0 {
		r.devices.streams++
		name = fmt.Sprintf("CUDA stream %d", r.devices.streams)
	}
	named := r.newTrack(name, eventTick)
	s := &stream{track: track{Track: named}, latest: r.now()}
	g.byKey[key] = s
	g.streams = append(g.streams, s)
	return s
}

// hold makes a stream wait, if the gate is closed. It compares the clocks first, because our own stream may share a
// hardware queue with one that waits.
func (r *Recorder) hold(g *gpu, s *stream, handle uintptr) error {
	if r.now()-g.anchored > anchorEvery && !r.gate.holding() {
		r.collectGPU(g)
		if err := r.newAnchor(g, 50*time.Microsecond); err != nil {
			return err
		}
	}
	closing, closed := r.gate.progress()
	if !closed || s.held == closing {
		return nil
	}
	s.held = closing
	latch, err := g.Latch()
	if err != nil {
		return err
	}
	turn := latch.Next()
	added := r.gate.add(r, func() { latch.Raise(turn) })
	if !added {
		return nil
	}
	return latch.Hold(handle, turn)
}

// mark records an event on the stream. step is the change in the depth of nesting.
func (g *gpu) mark(s *stream, handle uintptr, m mark, step int) error {
	stamp, err := g.Stamp(handle)
	if err != nil {
		return err
	}
	m.stamp = stamp
	m.anchor = g.anchor
	m.anchor.users++
	s.pending = append(s.pending, m)
	s.depth += step
	return nil
}

// firstAnchor tries more than once, since the first use of a stream is slow.
func (r *Recorder) firstAnchor(g *gpu) error {
	for _, patience := range []time.Duration{time.Second, time.Millisecond, time.Millisecond} {
		if err := r.newAnchor(g, patience); err != nil {
			return err
		}
	}
	return nil
}

// newAnchor keeps the old one if the GPU does not answer in time.
func (r *Recorder) newAnchor(g *gpu, patience time.Duration) error {
	own, err := g.OwnStream()
	if err != nil {
		return err
	}
	before := r.now()
	stamp, err := g.Stamp(own)
	if err != nil {
		return err
	}
	done := stamp.Done()
	for !done && r.now()-before < patience {
		done = stamp.Done()
	}
	g.anchored = r.now()
	fresh := &anchor{stamp: stamp, at: max(before, g.anchored-eventTick), users: 1}
	switch {
	case g.anchor != nil && !done:
		g.Recycle(stamp)
		return nil
	case g.anchor != nil:
		if since, ok := stamp.Since(g.anchor.stamp); ok {
			fresh.at = clamp(g.anchor.at+since, before, g.anchored)
		}
		g.dropAnchor(g.anchor)
	case !done:
		r.warn("the GPU was too busy to compare its clock with the host's, " +
			"so its first spans may be drawn too early")
	}
	g.anchor = fresh
	return nil
}

func (g *gpu) dropAnchor(a *anchor) {
	a.users--
	if a.users == 0 {
		g.Recycle(a.stamp)
	}
}

func (r *Recorder) collectGPU(g *gpu) (pending int) {
	for _, s := range g.streams {
		r.collectStream(g, s)
		pending += len(s.pending)
	}
	return pending
}

func (r *Recorder) collectStream(g *gpu, s *stream) {
	for ; len(s.pending) > 0; s.pending = s.pending[1:] {
		m := s.pending[0]
		since, ok := m.stamp.Since(m.anchor.stamp)
		if !ok {
			return
		}
		// Rounding must not undo the stream's order.
		s.latest = max(s.latest, m.anchor.at+since)
		r.mu.Lock()
		if m.kind == "" {
			r.end(&s.track, s.latest)
		} else {
			// The depth was checked when the program began the span.
			_ = r.begin(&s.track, m.kind, m.name, func() time.Duration { return s.latest })
		}
		r.mu.Unlock()
		g.Recycle(m.stamp)
		g.dropAnchor(m.anchor)
	}
}

// unfinished counts the spans whose ends the GPU owes.
func (g *gpu) unfinished() (spans int) {
	for _, s := range g.streams {
		for _, m := range s.pending {
			if m.kind == "" {
				spans++
			}
		}
	}
	return spans
}
