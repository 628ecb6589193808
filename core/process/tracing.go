package process

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/gpu/acc"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/gpu/opencl"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/machine"
	"rankyoke/core/trace"
	"rankyoke/core/trace/record"
)

// tracing is whether a process records, and where.
type tracing struct {
	// idle says that the setting has been read and nothing is being recorded. It is all that a call tests.
	idle     atomic.Bool
	recorder atomic.Pointer[record.Recorder]

	mu sync.Mutex
	// latest keeps its file after ryk_trace_stop, for a slower rank to join and for a later start to add to.
	latest *record.Recorder
	// setting is the value of RYK_TRACE that is in force.
	setting string
}

// Tracing tells an export to call TraceCall.
func (p *Process) Tracing() bool { return !p.trace.idle.Load() }

// TraceCall starts the span of one of the library's calls.
func (p *Process) TraceCall(call string, kind trace.Category) record.Call {
	if r := p.recorder(); r != nil {
		return r.BeginCall(call, kind)
	}
	return record.Call{}
}

// recorder is nil if nothing is being recorded. The first call of any kind reads the setting.
func (p *Process) recorder() *record.Recorder {
	if r := p.trace.recorder.Load(); r != nil || p.trace.idle.Load() {
		return r
	}
	err := p.traceAsSet(p.traceSetting())
	if err != nil {
		fault.Raise(p.afterFirstRank(err))
	}
	return p.trace.recorder.Load()
}

// traceSetting leaves mistakes in the other settings to the calls that use them.
func (p *Process) traceSetting() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	settings, _ := config.Parse(config.Env{trace.Variable: host.Env().With(p.options)[trace.Variable]})
	return settings.Trace
}

// traceAsSet starts or stops recording, if the value of RYK_TRACE has changed.
func (p *Process) traceAsSet(path string) error {
	t := &p.trace
	t.mu.Lock()
	defer t.mu.Unlock()
	defer func() { t.idle.Store(t.recorder.Load() == nil) }()
	if path == t.setting {
		return nil
	}
	t.setting = path
	if path == "" {
		p.stopRecording()
		return nil
	}
	return p.startRecording(path)
}

// startTrace comes when the engine has started.
func (p *Process) startTrace(probe machine.Probe) error {
	err := p.traceAsSet(probe.Settings.Trace)
	if r := p.trace.recorder.Load(); r != nil {
		r.Identify(p.engine.World().Rank(), p.engine.World().Size())
	}
	return err
}

func (p *Process) startRecording(path string) error {
	t := &p.trace
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if t.latest != nil && t.latest.Path == path {
		t.latest.Resume()
	} else {
		fresh, err := record.Start(path, p.describeForTrace())
		if err != nil {
			return err
		}
		p.stopRecording()
		if t.latest != nil {
			t.latest.Close()
		}
		t.latest = fresh
	}
	t.recorder.Store(t.latest)
	t.idle.Store(false)
	return nil
}

// describeForTrace takes the launcher's word for the rank until the engine has started.
func (p *Process) describeForTrace() record.Program {
	launch, _ := bind.Launched(host.Env())
	program := record.Program{
		Rank:  max(launch.Rank, 0),
		Size:  launch.Size,
		Named: p.named,
		Warn:  func(warning string) { host.Complain(fault.Warnings(warning)) },
	}
	if p.engine != nil {
		program.Rank = p.engine.World().Rank()
		program.Size = p.engine.World().Size()
	}
	return program
}

func (p *Process) stopRecording() {
	if r := p.trace.recorder.Load(); r != nil {
		p.trace.idle.Store(true)
		p.trace.recorder.Store(nil)
		r.Finish()
	}
}

// TraceStart records into a file, unless RYK_TRACE names one.
func (p *Process) TraceStart(file abi.Text) error {
	path := strings.TrimSpace(file.String())
	if path == "" {
		return fault.New(abi.ErrArg, "file is empty").Fix("name a file, such as run.json")
	}
	p.recorder() // This reads the setting.
	p.trace.mu.Lock()
	defer p.trace.mu.Unlock()
	if p.trace.setting != "" {
		return nil
	}
	return p.startRecording(path)
}

// TraceStop completes the file. Recording goes on if RYK_TRACE asks for the whole run.
func (p *Process) TraceStop() error {
	r := p.recorder()
	p.trace.mu.Lock()
	defer p.trace.mu.Unlock()
	if r != nil && p.trace.setting != "" {
		r.Finish()
		r.Resume()
	} else {
		p.stopRecording()
	}
	return nil
}

// TraceFinish completes the file, at finalize and at exit.
func (p *Process) TraceFinish() error {
	if r := p.trace.recorder.Load(); r != nil {
		r.Finish()
	}
	return nil
}

// traced does nothing unless a trace is being recorded.
func (p *Process) traced(action func(*record.Recorder) error) error {
	if r := p.recorder(); r != nil {
		return action(r)
	}
	return nil
}

// spanName views the caller's text for the length of the call.
func spanName(name abi.Text) string {
	text := abi.Ptr[byte](name)
	n := 0
	for n < trace.MaxName && *text.At(n).Ref() != 0 {
		n++
	}
	return unsafe.String(text.Ref(), n)
}

// TraceBegin begins a span on this thread.
func (p *Process) TraceBegin(name abi.Text) error {
	return p.traced(func(r *record.Recorder) error { return r.Begin(spanName(name)) })
}

// TraceEnd ends this thread's latest span.
func (p *Process) TraceEnd() error { return p.traced((*record.Recorder).End) }

// TraceGateClose makes each stream wait at its next span.
func (p *Process) TraceGateClose() error { return p.traced((*record.Recorder).CloseGate) }

// TraceGateOpen lets the work at the gate go.
func (p *Process) TraceGateOpen() error { return p.traced((*record.Recorder).OpenGate) }

// TraceCudaBegin begins a span on a CUDA stream.
func (p *Process) TraceCudaBegin(name abi.Text, stream uintptr) error {
	return p.onStream(stream, func(r *record.Recorder, on record.Stream) error {
		return r.BeginOnStream(spanName(name), on)
	})
}

// TraceCudaEnd ends a CUDA stream's latest span.
func (p *Process) TraceCudaEnd(stream uintptr) error {
	return p.onStream(stream, (*record.Recorder).EndOnStream)
}

func (p *Process) onStream(stream uintptr, action func(*record.Recorder, record.Stream) error) error {
	return p.traced(func(r *record.Recorder) error {
		if stream > cuda.ThreadStream && abi.Addr(stream) < abi.FirstValid {
			return fault.New(abi.ErrArg, "stream is %d, which is not a CUDA stream", stream).
				Fix("pass a cudaStream_t, a CUstream or 0; the number of an OpenACC queue goes to ryk_trace_acc_begin")
		}
		on := record.Stream{Handle: stream, Kind: trace.CUDA}
		err := action(r, on)
		if errors.Is(err, cuda.ErrNoContext) {
			err = p.Devices.EnterContext()
			if err == nil {
				err = action(r, on)
			}
		}
		return err
	})
}

// TraceAccBegin begins a span on an OpenACC queue.
func (p *Process) TraceAccBegin(name abi.Text, async int) error {
	return p.traced(func(r *record.Recorder) error {
		stream, onGPU, err := acc.QueueStream(async)
		switch {
		case err != nil:
			return err
		case !onGPU:
			return r.BeginOnHost(spanName(name), async)
		}
		return r.BeginOnStream(spanName(name), record.Stream{Handle: stream, Kind: trace.OpenACC, Async: async})
	})
}

// TraceAccEnd ends an OpenACC queue's latest span.
func (p *Process) TraceAccEnd(async int) error {
	return p.traced(func(r *record.Recorder) error {
		stream, onGPU, err := acc.QueueStream(async)
		switch {
		case err != nil:
			return err
		case !onGPU:
			return r.EndOnHost(async)
		}
		return r.EndOnStream(record.Stream{Handle: stream, Kind: trace.OpenACC, Async: async})
	})
}

// TraceOpenclEvent records the command of an OpenCL event.
func (p *Process) TraceOpenclEvent(name abi.Text, event uintptr) error {
	return p.traced(func(r *record.Recorder) error { return r.AddOpenCL(spanName(name), opencl.Event(event)) })
}

// TraceOpenclHold makes an OpenCL queue wait at the gate.
func (p *Process) TraceOpenclHold(queue uintptr) error {
	return p.traced(func(r *record.Recorder) error { return r.HoldOpenCL(opencl.Queue(queue)) })
}
