// Package core is a process's state: it picks the engine, wires the parts together and shuts down.
// Each exported method of Process that takes a caller's arguments is one row of the API table.
package core

import (
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"rankyoke/core/abi"
	"rankyoke/core/acc"
	"rankyoke/core/bind"
	"rankyoke/core/comm"
	"rankyoke/core/config"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local"
	"rankyoke/core/fault"
	"rankyoke/core/host"
	"rankyoke/core/machine"
	"rankyoke/core/shm"
)

// Process is the library inside one program.
type Process struct {
	// Messages is nil except between init and finalize.
	Messages *comm.Calls
	Devices  *acc.Devices
	Tokens   comm.Tokens

	answers                 *abi.Answers
	command                 string
	engine                  engine.Engine
	lock                    engine.Lock
	codes                   comm.Codes
	threadLevel, mainThread int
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
	defer p.mu.Unlock()
	p.options[variable] = value.String()
	return nil
}

func (p *Process) Init() error { return p.InitThread(abi.ThreadSingle, 0) }

func (p *Process) InitThread(required int, provided abi.Ptr[int32]) error {
	if required != abi.ThreadSingle && required != abi.ThreadFunneled && required != abi.ThreadSerialized && required != abi.ThreadMultiple {
		return fault.New(abi.ErrArg, "required is %d, which is not a thread level", required).Fix("pass a constant such as RYK_THREAD_FUNNELED")
	}
	if phase := p.answers.Phase.Load(); phase != abi.BeforeInit {
		return fault.New(abi.ErrOther, "the library was %s already", [...]string{abi.Running: "initialized", abi.Finalized: "finalized"}[phase]).
			Fix("call ryk_init once; ryk_initialized tells whether it has been called")
	}
	probe, err := p.probe()
	if err != nil {
		return err
	}
	job, rank, err := p.findJob(probe.Env)
	if err != nil {
		return err
	}
	joined, err := local.Join(job, rank, local.Options{SingleCopy: probe.Settings.SingleCopy, Lock: &p.lock})
	if err != nil {
		return err
	}
	p.engine = joined
	p.Devices.Prime(probe.Env)
	p.threadLevel, p.mainThread, p.lock.On = required, unix.Gettid(), required == abi.ThreadMultiple
	program, _ := strconv.Atoi(probe.Env[config.ProgramVar])
	p.Messages = comm.New(p.engine, comm.Host{
		Answers: p.answers, Lock: &p.lock, Tokens: &p.Tokens, Codes: &p.codes, Program: program, Command: host.Arguments(),
		CallBack: func(function abi.Function, arguments *[7]uintptr) int {
			return host.Function(p.answers.CallBack).Call(int(function), int(abi.AddressOf(arguments)))
		},
		Warn: func(warning string) { p.warnOnce(shm.AboutFiles, warning) },
	})
	provided.Set(int32(required))
	p.answers.Phase.Store(abi.Running)
	return nil
}

// findJob gives the launcher's job, or else a new one for this process alone.
func (p *Process) findJob(env config.Env) (job *shm.Job, rank int, err error) {
	launch, err := bind.Launched(env)
	if err != nil {
		return nil, 0, err
	}
	if job, err = p.job(); err != nil {
		return nil, 0, err
	}
	if job == nil {
		// Variables of our own without a job are a parent's: a rank has started this program.
		if launch.Several() && launch.Launcher != bind.OwnLauncher {
			return nil, 0, fault.New(abi.ErrOther, "another launcher started this process as one of several, and each would be a world of one").
				Fix("start the program with rankyoke run -n N; beside another MPI, call ryk_bind_early and not ryk_init")
		}
		job, err = local.NewJob(1)
		return job, 0, err
	}
	if launch.Rank < 0 || launch.Rank >= int(job.Size) {
		return nil, 0, fault.New(abi.ErrOther, "%s is %q, but the job has %s", config.RankVar, env[config.RankVar], fault.Count(int(job.Size), "rank")).
			Fix("leave the launcher's variables as they are")
	}
	job.DieWithLauncher()
	host.Unsetenv(config.JobVar)
	host.BufferLines()
	job.StandardNames.Or(p.answers.StandardNames.Load())
	return job, launch.Rank, nil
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
	if err := p.engine.Finalize(); err != nil {
		return err
	}
	p.Messages = nil
	p.answers.Phase.Store(abi.Finalized)
	return nil
}
