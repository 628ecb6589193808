// Package process is a process's state: it picks the engine, wires the parts together and shuts down.
// Each exported method of Process that takes a caller's arguments is one row of the API table.
package process

import (
	"sync"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/site"
	"rankyoke/core/gpu/acc"
	"rankyoke/core/mpi"
	"rankyoke/core/place/machine"
	"rankyoke/core/trace"
)

// Process is the library inside one program.
type Process struct {
	// Messages is nil except between init and finalize.
	Messages *mpi.Calls
	Devices  *acc.Devices
	Tokens   mpi.Tokens

	answers *abi.Answers
	command string
	engine  engine.Engine
	// site is the engine, if that is the site's MPI.
	site                    *site.Engine
	starting                sync.Mutex
	initCalled              bool
	lock                    engine.Lock
	checks                  *engine.Checks
	codes                   mpi.Codes
	threadLevel, mainThread int
	trace                   tracing
	// job is the launcher's job, if there is one. It is there before init and after finalize, so that it can end with one report.
	job func() (*shm.Job, error)

	mu        sync.Mutex
	options   config.Env
	allocated map[abi.Addr]bool
	warned    uint32
}

// New starts nothing. command is the rankyoke executable of the same installation.
func New(answers *abi.Answers, command string) *Process {
	p := &Process{answers: answers, command: command, options: config.Env{}, allocated: map[abi.Addr]bool{}}
	p.Devices = acc.New(answers, p.probe)
	p.job = sync.OnceValues(func() (*shm.Job, error) {
		if address := host.Env()[config.JobVar]; address != "" {
			return shm.Attach(address)
		}
		return nil, nil
	})
	return p
}

// probe reads the settings as they are now.
func (p *Process) probe() (machine.Probe, error) {
	p.mu.Lock()
	env := host.Env().With(p.options)
	p.mu.Unlock()
	p.warnOnce(shm.AboutSettings, config.Misspelt(env)...)
	settings, err := config.Parse(env)
	return machine.Probe{Env: env, Settings: settings, Command: p.command}, err
}

func (p *Process) SetOption(name, value abi.Text) error {
	variable, err := config.Find(name.String())
	if err != nil {
		return err
	}
	if _, err := config.Parse(config.Env{variable: value.String()}); err != nil {
		return err
	}
	p.mu.Lock()
	p.options[variable] = value.String()
	p.mu.Unlock()
	if variable == trace.Variable {
		return p.traceAsSet(p.traceSetting())
	}
	return nil
}

// Enter starts a call that is valid only between init and finalize. Leave, deferred before it, ends the call.
func (p *Process) Enter() {
	if p.Messages == nil {
		p.notRunning()
	}
	p.lock.Acquire()
}

func (p *Process) notRunning() {
	if p.answers.Phase.Load() == abi.BeforeInit {
		fault.Raise(fault.New(abi.ErrOther, "the call comes before ryk_init").Fix("call ryk_init first"))
	}
	fault.Raise(fault.New(abi.ErrOther, "the call comes after ryk_finalize").Fix("make ryk_finalize the last call, and call it once"))
}

func (p *Process) Finalize() error {
	p.Enter()
	defer p.lock.Release()
	if err := p.Messages.BeforeFinalize(); err != nil {
		return err
	}
	// A driver that has broken since binding is no reason to fail a job that has done its work.
	_, _ = p.reportStrays()
	// This comes first, so that no rank can end the job while another is still writing.
	_ = p.TraceFinish()
	if err := p.engine.Finalize(p.Messages.Leftovers); err != nil {
		return err
	}
	p.Messages = nil
	p.answers.Phase.Store(abi.Finalized)
	return nil
}
