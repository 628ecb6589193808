package process

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local"
	"rankyoke/core/engine/site"
	"rankyoke/core/gpu/devcomm"
	"rankyoke/core/mpi"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/choice"
	"rankyoke/core/place/machine"
)

func (p *Process) Init() error { return p.InitThread(abi.ThreadSingle, 0) }

func (p *Process) InitThread(required int, provided abi.Ptr[int32]) error {
	if !slices.Contains([]int{abi.ThreadSingle, abi.ThreadFunneled, abi.ThreadSerialized, abi.ThreadMultiple}, required) {
		return fault.New(abi.ErrArg, "required is %d, which is not a thread level", required).Fix("pass a constant such as RYK_THREAD_FUNNELED")
	}
	if phase := p.answers.Phase.Load(); phase == abi.Finalized || p.initCalled {
		return fault.New(abi.ErrOther, "the library was %s already", [...]string{abi.Running: "initialized", abi.Finalized: "finalized"}[phase]).
			Fix("call ryk_init once; ryk_initialized tells whether it has been called")
	}
	if p.Messages == nil {
		if err := p.start(required); err != nil {
			return p.afterFirstRank(err)
		}
	}
	p.lock.Acquire()
	defer p.lock.Release()
	if p.site != nil {
		if err := p.openSiteWorld(); err != nil {
			fault.Raise(p.afterFirstRank(err))
		}
	}
	p.initCalled = true
	p.Messages.OpenWorld()
	provided.Set(int32(p.threadLevel))
	return nil
}

// start chooses the engine and makes the library usable, though without a world yet.
func (p *Process) start(level int) error {
	probe, err := p.probe()
	if err != nil {
		return err
	}
	facts, err := probe.Surroundings()
	if err != nil {
		return err
	}
	library, unusable := site.Loaded()
	if library != nil {
		facts.Loaded, facts.Initialized = library.Path, library.Initialized()
	}
	chosen, err := choice.Make(facts)
	devices := devcomm.New(devcomm.Options{
		IPC: probe.Settings.IPC, NCCL: probe.Settings.NCCL, Lock: &p.lock,
		Warn: func(warning string) { p.warnOnce(shm.AboutDeviceBuffers, warning) },
	})
	p.checks = &engine.Checks{Lenient: probe.Settings.Check == config.Lenient, Strict: probe.Settings.Check == config.Strict, Warn: p.warnOfCall}
	near := local.Options{SingleCopy: probe.Settings.SingleCopy, Lock: &p.lock, GPUPaths: devices, Checks: p.checks}
	near.Unaided = strings.Contains(probe.Env["LD_PRELOAD"], "vgpreload_memcheck")
	switch {
	case err != nil:
	case !chosen.Site:
		err = p.startEmbedded(probe, facts.Launch, near, level)
	case unusable != nil:
		err = unusable
	default:
		err = p.startSite(probe, facts, chosen, library, near, level)
	}
	if err != nil {
		return err
	}
	p.mainThread, p.lock.On = unix.Gettid(), p.threadLevel == abi.ThreadMultiple
	p.Devices.Prime(host.Env())
	p.Messages = mpi.New(p.engine, mpi.Host{
		Answers: p.answers, Lock: &p.lock, Tokens: &p.Tokens, Codes: &p.codes, GPUBuffers: devices, Checks: p.checks, Command: host.Arguments(),
		CallBack: func(function abi.Function, arguments *[7]uintptr) int {
			return host.Function(p.answers.CallBack).Call(int(function), int(abi.AddressOf(arguments)))
		},
		Warn: func(warning string) { p.warnOnce(shm.AboutFiles, warning) },
	})
	if err := p.startTrace(probe); err != nil {
		return err
	}
	p.answers.Phase.Store(abi.Running)
	return nil
}

func (p *Process) startEmbedded(probe machine.Probe, launch bind.Launch, options local.Options, level int) error {
	job, rank, err := p.findJob(probe.Env, launch)
	if err != nil {
		return err
	}
	options.Reporter, options.Stall = reporter{p}, probe.Settings.Stall
	options.Program, _ = strconv.Atoi(probe.Env[config.ProgramVar])
	joined, err := local.Join(job, rank, options)
	if err == nil {
		p.engine, p.threadLevel = joined, level
	}
	return err
}

// findJob gives the launcher's job, or else a new one for this process alone.
func (p *Process) findJob(env config.Env, launch bind.Launch) (job *shm.Job, rank int, err error) {
	if job, err = p.job(); err != nil {
		return nil, 0, err
	}
	if job == nil {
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
